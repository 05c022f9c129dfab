#include "plan/trace.h"

#include <math.h>

#define MOST_POSES 2048
#define PROBES 64
/* In pixels: the longest stretch that is one pass, the distance between its taps, the length that
 * blocks aim for, and how far a block's ends may lie from those of the shared blur. */
#define DIRECT_LENGTH 13.0
#define TAP_SPACING 1.5
#define BLOCK_LENGTH 6.0
#define MOST_MISFIT 1.1
#define MOST_BLOCKS 8
/* Few sizes, so that an animated blur reuses its textures. */
#define MARGIN_STEP 128

/* Poses at equal steps of time. */
struct stretch {
    const struct affine *poses;
    const double *travelled; /* up to each pose, by the fastest corner */
    int count;
    struct rect frame;
};

static struct affine combine(double a, const struct affine *s, double b, const struct affine *t)
{
    return (struct affine){a * s->xx + b * t->xx, a * s->xy + b * t->xy, a * s->x0 + b * t->x0,
                           a * s->yx + b * t->yx, a * s->yy + b * t->yy, a * s->y0 + b * t->y0};
}

/* How far apart two transforms put the frame's corners at most, along each axis. */
static struct point apart(const struct affine *s, const struct affine *t, struct rect frame)
{
    struct affine difference = combine(1, s, -1, t);
    struct point most = {0};
    for (int i = 0; i < 4; i++) {
        struct point move = affine_apply(&difference, i & 1 ? frame.x.end : frame.x.start,
                                         i & 2 ? frame.y.end : frame.y.start);
        most = (struct point){fmax(most.x, fabs(move.x)), fmax(most.y, fabs(move.y))};
    }
    return most;
}

static double distance(const struct affine *s, const struct affine *t, struct rect frame)
{
    struct point most = apart(s, t, frame);
    return sqrt(most.x * most.x + most.y * most.y);
}

static struct stretch part_of(struct stretch whole, int first, int end)
{
    return (struct stretch){whole.poses + first, whole.travelled + first, end - first, whole.frame};
}

static double length_of(struct stretch stretch)
{
    return stretch.travelled[stretch.count - 1] - stretch.travelled[0];
}

/* Cuts it into at most `most` blocks of equal length, each with a tap at its mean. */
static int cut(struct stretch whole, int most, struct stretch *blocks, struct tap *taps)
{
    int count = 0;
    for (int i = 1, first = 0; i <= most; i++) {
        double limit = whole.travelled[0] + length_of(whole) * i / most;
        struct affine sum = {0};
        int end = first;
        for (; end < whole.count && (i == most || whole.travelled[end] < limit); end++)
            sum = combine(1, &sum, 1, &whole.poses[end]);
        if (end == first)
            continue;
        blocks[count] = part_of(whole, first, end);
        taps[count++] = (struct tap){combine(1.0 / (end - first), &sum, 0, &sum),
                                     (float)(end - first) / (float)whole.count, 0};
        first = end;
    }
    return count;
}

/* From a block's start to its end, half a step past its poses on each side. */
static struct affine span_of(struct stretch block)
{
    double scale = block.count > 1 ? block.count / (block.count - 1.0) : 0;
    return combine(scale, &block.poses[block.count - 1], -scale, &block.poses[0]);
}

/* The shared blur moves each input position q from q - span(q)/2 to q + span(q)/2. */
static bool find_shared_span(const struct stretch *blocks, const struct tap *taps, int count,
                             bool fades, struct affine *span)
{
    *span = (struct affine){0};
    for (int i = 0; i < count; i++) {
        const struct affine *mean = &taps[i].transform;
        /* Where the picture shrinks much, the shared blur would be far larger than the output,
         * unless it ends near the picture. */
        double area = mean->xx * mean->yy - mean->xy * mean->yx;
        if (area < 1e-4 || (area > 4 && !fades))
            return false;
        struct affine own = affine_then(affine_inverse(mean), span_of(blocks[i]));
        *span = combine(1, span, 1.0 / count, &own);
    }
    for (int i = 0; i < count; i++) {
        struct stretch block = blocks[i];
        struct affine shared = affine_then(taps[i].transform, *span), own = span_of(block);
        /* A long block of uneven speed, or with a bend, has its mean off its middle. */
        struct affine middle = combine(0.5, &block.poses[0], 0.5, &block.poses[block.count - 1]);
        if (distance(&shared, &own, block.frame) > MOST_MISFIT + 0.02 * length_of(block) ||
            distance(&middle, &taps[i].transform, block.frame) > MOST_MISFIT / 2)
            return false;
    }
    return true;
}

static struct affine along_span(const void *context, double time)
{
    return combine(1, &(struct affine){.xx = 1, .yy = 1}, time - 0.5, context);
}

static struct pass *trace_path(struct plan *plan, struct pass *input, trace_fn *path,
                               const void *context, bool inner);

static bool fades_out(const struct plan *plan, const struct pass *input)
{
    return plan->edge == EDGE_TRANSPARENT && input->bounded;
}

static struct pass *place_shared(struct plan *plan, struct pass *input, const struct affine *span,
                                 const struct tap *taps, int count)
{
    struct pass *shared = trace_path(plan, input, along_span, span, true);
    if (shared && shared != input && fades_out(plan, input)) {
        struct point length = apart(span, &(struct affine){0}, input->frame);
        int margin = MARGIN_STEP * (int)ceil((fmax(length.x, length.y) + 4) / MARGIN_STEP);
        shared->frame = rect_grow(input->frame, margin, margin);
        shared->bounded = true;
    }
    struct pass *pass = plan_taps(plan, shared, taps, count);
    if (pass)
        pass->frame = input->frame;
    return pass;
}

/* An inner blur lies on another, which hides wider gaps between its taps. */
static struct pass *trace_stretch(struct plan *plan, struct pass *input, struct stretch whole,
                                  bool inner)
{
    struct stretch blocks[PASS_MAX_TAPS / 4];
    struct tap taps[PASS_MAX_TAPS / 4];
    double length = length_of(whole);
    if (length <= DIRECT_LENGTH || whole.count <= 2 * MOST_BLOCKS) {
        int most = (int)fmin(ceil(length / TAP_SPACING) + (inner ? 0 : 2), COUNT_OF(taps));
        return plan_taps(plan, input, taps,
                         cut(whole, length > 0 ? max_int(most, 2) : 1, blocks, taps));
    }

    int count = cut(whole, (int)fmin(ceil(length / BLOCK_LENGTH), MOST_BLOCKS), blocks, taps);
    struct affine span;
    if (count > 1 && find_shared_span(blocks, taps, count, fades_out(plan, input), &span))
        return place_shared(plan, input, &span, taps, count);

    int half = 1;
    while (half < whole.count - 1 && whole.travelled[half] < whole.travelled[0] + length / 2)
        half++;
    struct pass *halves[] = {trace_stretch(plan, input, part_of(whole, 0, half), inner),
                             trace_stretch(plan, input, part_of(whole, half, whole.count), inner)};
    if (inner) {
        pass_unbounded(halves[0]);
        pass_unbounded(halves[1]);
    }
    return plan_mean(plan, halves, (const double[]){half, whole.count - half}, 2);
}

/* The part of the frame where the picture shows at some time. */
static struct rect swept_by(struct rect frame, trace_fn *path, const void *context)
{
    struct rect swept = {0};
    for (int i = 0; i <= PROBES; i++) {
        struct affine pose = path(context, (double)i / PROBES);
        swept =
            rect_union(swept, tap_reads(&(struct tap){.transform = affine_inverse(&pose)}, frame));
    }
    swept = rect_intersection(swept, frame);
    return rect_is_empty(swept) ? frame : swept;
}

static struct pass *trace_path(struct plan *plan, struct pass *input, trace_fn *path,
                               const void *context, bool inner)
{
    if (!input)
        return NULL;
    struct rect frame =
        !inner && fades_out(plan, input) ? swept_by(input->frame, path, context) : input->frame;
    double length = 0;
    for (int i = 0; i < PROBES; i++) {
        struct affine from = path(context, (double)i / PROBES),
                      to = path(context, (i + 1.0) / PROBES);
        length += distance(&from, &to, frame);
    }
    int count = length > 0 ? (int)fmin(PROBES + 6 * length, MOST_POSES) : 1;
    struct affine *poses = plan_allocate(plan, count, sizeof *poses);
    double *travelled = plan_allocate(plan, count, sizeof *travelled);
    if (!poses || !travelled)
        return NULL;

    struct point reach = {0};
    for (int i = 0; i < count; i++) {
        poses[i] = path(context, (i + 0.5) / count);
        travelled[i] = i ? travelled[i - 1] + distance(&poses[i], &poses[i - 1], frame) : 0;
        struct point moved = apart(&poses[i], &(struct affine){.xx = 1, .yy = 1}, input->frame);
        reach = (struct point){fmax(reach.x, moved.x), fmax(reach.y, moved.y)};
    }
    if (length == 0 && reach.x == 0 && reach.y == 0)
        return input;
    struct pass *pass =
        trace_stretch(plan, input, (struct stretch){poses, travelled, count, frame}, inner);
    if (inner)
        return pass_unbounded(pass);
    plan_reach(plan, 1.02 * reach.x + 6, 1.02 * reach.y + 6);
    return pass;
}

struct pass *plan_trace(struct plan *plan, struct pass *input, trace_fn *path, const void *context)
{
    return trace_path(plan, input, path, context, false);
}
