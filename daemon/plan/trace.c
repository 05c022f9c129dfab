/* Samples a path of transforms, and cuts it into shared blurs, taps and pyramid levels. */
#include "plan/trace.h"

#include "plan/pyramid.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A path is sampled at up to MAX_POSES poses, once PROBES poses have given its length. */
#define MAX_POSES 2048
#define PROBES 64
/* In pixels: the longest stretch that is one pass, the distance between its taps, the length that
 * blocks aim for, and how far a block's ends may lie from those of the shared blur. */
#define DIRECT_LENGTH 13.0
#define TAP_SPACING 1.5
#define BLOCK_LENGTH 6.0
#define MAX_MISFIT 1.1
#define MAX_BLOCKS 8
/* In pixels: a shared blur's margin is a multiple of this, so that an animation reuses its
 * textures. */
#define MARGIN_STEP 32

/* The largest factor by which the scale changes while one level of the pyramid is used. */
#define LEVEL_SPAN 1.5
/* The maximum of a shared blur's pixels per output pixel, unless the blur fades out near the
 * picture. */
#define MAX_SHARED_AREA 6

/* In pixels: a mean streak of this length hides the softness of a second interpolation. */
#define SOFTNESS_HIDDEN 11.0
/* About a millisecond of samples. Saving fewer is not worth a second interpolation's softness. */
#define FEW_SAMPLES 2e6
/* The limits of a PASS_TRACE: how far its scale may stray from the mean, its longest path in
 * pixels, and the largest ratio of areas between its input and its output. */
#define STEADY_SCALE 0.002
#define SHORT_LENGTH 96.0
#define SHORT_AREA 1.7

struct stretch {
    struct moment *moments;
    int count;
};

/* A mean that is being added up, one stretch at a time, so that few images exist at once. */
struct trace {
    struct plan *plan;
    struct pass *input;
    struct rect frame; /* the output's frame */
    bool inner;        /* this is a shared blur, which further taps will read */
    float gain;        /* the share of the time in which anything shows */
    struct pass *mean;
    int count; /* how many moments `mean` holds */
};

/* The largest distance between where two transforms put a corner of the frame, along each axis. */
static struct point apart(const struct affine *s, const struct affine *t, struct rect frame)
{
    struct affine difference = affine_combine(1, s, -1, t);
    struct point most = {0};
    for (int i = 0; i < 4; i++) {
        struct point move = affine_apply(&difference, i & 1 ? frame.x.end : frame.x.start,
                                         i & 2 ? frame.y.end : frame.y.start);
        most.x = fabs(move.x) > most.x ? fabs(move.x) : most.x;
        most.y = fabs(move.y) > most.y ? fabs(move.y) : most.y;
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
    return (struct stretch){whole.moments + first, end - first};
}

static const struct moment *last_of(struct stretch stretch)
{
    return &stretch.moments[stretch.count - 1];
}

static double length_of(struct stretch stretch)
{
    return last_of(stretch)->travelled - stretch.moments->travelled;
}

static struct rect shown_in(struct stretch stretch)
{
    struct rect shown = {0};
    for (int i = 0; i < stretch.count; i++)
        shown = rect_union(shown, stretch.moments[i].shown);
    return shown;
}

static bool fades_out(const struct trace *trace)
{
    return trace->plan->edge == EDGE_TRANSPARENT && trace->input->bounded;
}

/* Cuts a stretch into at most `most` blocks of equal length, each with a tap at its mean pose.
 * Returns how many. */
static int cut(struct stretch whole, int most, struct stretch *blocks, struct tap *taps)
{
    int count = 0;
    for (int i = 1, first = 0; i <= most; i++) {
        double limit = whole.moments->travelled + length_of(whole) * i / most;
        struct affine sum = {0};
        int end = first;
        for (; end < whole.count && (i == most || whole.moments[end].travelled < limit); end++)
            sum = affine_combine(1, &sum, 1, &whole.moments[end].pose);
        if (end == first)
            continue;
        blocks[count] = part_of(whole, first, end);
        taps[count++] = (struct tap){affine_combine(1.0 / (end - first), &sum, 0, &sum),
                                     (float)(end - first) / (float)whole.count, 0};
        first = end;
    }
    return count;
}

/* The change of pose from a block's start to its end, half a step past its poses on each side. */
static struct affine span_of(struct stretch block)
{
    double scale = block.count > 1 ? block.count / (block.count - 1.0) : 0;
    return affine_combine(scale, &last_of(block)->pose, -scale, &block.moments->pose);
}

/* Finds one blur that fits all the blocks, or returns false. That shared blur moves each input
 * position q from q - span(q)/2 to q + span(q)/2. */
static bool find_shared_span(const struct stretch *blocks, const struct tap *taps, int count,
                             bool fades, struct affine *span)
{
    *span = (struct affine){0};
    for (int i = 0; i < count; i++) {
        const struct affine *mean = &taps[i].transform;
        double area = mean->xx * mean->yy - mean->xy * mean->yx;
        if (area < 1e-4 || (area > MAX_SHARED_AREA && !fades))
            return false;
        struct affine own = affine_then(affine_inverse(mean), span_of(blocks[i]));
        *span = affine_combine(1, span, 1.0 / count, &own);
    }
    for (int i = 0; i < count; i++) {
        struct stretch block = blocks[i];
        struct affine shared = affine_then(taps[i].transform, *span), own = span_of(block);
        /* A long block of uneven speed, or with a bend, has its mean off its middle. */
        struct affine middle =
            affine_combine(0.5, &block.moments->pose, 0.5, &last_of(block)->pose);
        struct rect shown = shown_in(block);
        if (distance(&shared, &own, shown) > MAX_MISFIT + 0.02 * length_of(block) ||
            distance(&middle, &taps[i].transform, shown) > MAX_MISFIT / 2)
            return false;
    }
    return true;
}

static struct affine along_span(const void *context, double time)
{
    return affine_combine(1, &(struct affine){.xx = 1, .yy = 1}, time - 0.5, context);
}

/* Samples the path's poses. The caller frees the moments. On failure their count is 0. */
static struct stretch sample_path(struct plan *plan, struct rect frame, trace_fn *path,
                                  const void *context)
{
    double length = 0;
    struct affine from = path(context, 0);
    for (int i = 1; i <= PROBES; i++) {
        struct affine to = path(context, (double)i / PROBES);
        length += distance(&from, &to, frame);
        from = to;
    }
    int count = length > 0 ? (int)fmin(PROBES + 6 * length, MAX_POSES) : 1;
    struct moment *moments = malloc((size_t)count * sizeof *moments);
    if (!moments) {
        error_set_memory(&plan->error);
        count = 0;
    }
    for (int i = 0; i < count; i++) {
        moments[i] = (struct moment){path(context, (i + 0.5) / count), frame, 0};
        if (i % PROBES == 0 && !plan_may_go_on(plan))
            count = 0;
    }
    return (struct stretch){moments, count};
}

static void add_stretch(struct trace *trace, struct stretch whole);

static void measure(struct stretch whole)
{
    whole.moments->travelled = 0;
    for (struct moment *at = whole.moments + 1; at <= last_of(whole); at++)
        at->travelled = at[-1].travelled + distance(&at->pose, &at[-1].pose, at->shown);
}

/* The blur that the blocks of a stretch share. */
static struct pass *shared_blur(const struct trace *outer, const struct affine *span,
                                const struct tap *taps, int count)
{
    struct trace trace = {outer->plan, outer->input, outer->input->frame, true, 1, NULL, 0};
    struct rect read = fades_out(outer) ? trace.frame : (struct rect){0};
    for (int i = 0; !fades_out(outer) && i < count; i++)
        read = rect_union(read, tap_reads(&taps[i], outer->frame));
    struct stretch whole = sample_path(trace.plan, read, along_span, span);
    if (whole.count) {
        measure(whole);
        add_stretch(&trace, whole);
    }
    free(whole.moments);
    if (trace.mean && fades_out(outer)) {
        struct point length = apart(span, &(struct affine){0}, read);
        int margin = MARGIN_STEP * (int)ceil((fmax(length.x, length.y) / 2 + 4) / MARGIN_STEP);
        trace.mean->frame = rect_grow(read, margin, margin);
        trace.mean->bounded = true;
    }
    return trace.mean;
}

static void add_pass(struct trace *trace, struct pass *pass, int moments)
{
    if (pass) {
        pass->frame = trace->frame;
        pass->bounded = !trace->inner;
    }
    trace->mean = plan_mean(trace->plan, (struct pass *[]){trace->mean, pass},
                            (const double[]){trace->count, moments}, 2);
    trace->count += moments;
    if (trace->inner)
        pass_unbounded(trace->mean);
}

static void add_taps(struct trace *trace, struct pass *input, struct tap *taps, int count,
                     int moments)
{
    for (int i = 0; i < count; i++)
        taps[i].weight *= trace->gain;
    add_pass(trace, plan_taps(trace->plan, input, taps, count), moments);
}

static void add_stretch(struct trace *trace, struct stretch whole)
{
    struct stretch blocks[PASS_MAX_TAPS / 4];
    struct tap taps[PASS_MAX_TAPS / 4];
    double length = length_of(whole);
    if (!plan_may_go_on(trace->plan))
        return;
    if (length <= DIRECT_LENGTH || whole.count <= 2 * MAX_BLOCKS) {
        /* An inner blur is blurred again, which hides wider gaps between its taps. */
        int most = (int)fmin(ceil(length / TAP_SPACING) + (trace->inner ? 0 : 2), COUNT_OF(taps));
        add_taps(trace, trace->input, taps,
                 cut(whole, length > 0 ? max_int(most, 2) : 1, blocks, taps), whole.count);
        return;
    }

    int count = cut(whole, (int)fmin(ceil(length / BLOCK_LENGTH), MAX_BLOCKS), blocks, taps);
    struct affine span;
    if (count > 1 && find_shared_span(blocks, taps, count, fades_out(trace), &span)) {
        add_taps(trace, shared_blur(trace, &span, taps, count), taps, count, whole.count);
        return;
    }

    /* Each half keeps enough of the moments that the recursion stays shallow. */
    int half = whole.count / 16 + 1;
    while (half < whole.count - whole.count / 16 - 1 &&
           whole.moments[half].travelled < whole.moments->travelled + length / 2)
        half++;
    add_stretch(trace, part_of(whole, 0, half));
    add_stretch(trace, part_of(whole, half, whole.count));
}

struct pass *trace_by_blocks(struct plan *plan, const struct pass *pass)
{
    struct trace trace = {plan, pass->inputs[0], pass->frame, false, pass->trace.gain, NULL, 0};
    add_stretch(&trace, (struct stretch){pass->trace.moments, pass->trace.count});
    return trace.mean;
}

static struct affine mean_pose(struct stretch whole)
{
    struct stretch block;
    struct tap mean;
    cut(whole, 1, &block, &mean);
    return mean.transform;
}

/* The mean length of the taps' streak, over a grid of points where the picture shows. */
static double mean_streak(const struct tap *taps, int count, struct rect shown)
{
    double sum = 0;
    for (int row = 0; row < 4; row++) {
        for (int column = 0; column < 4; column++)
            sum +=
                taps_length(taps, count,
                            (struct point){shown.x.start + (column + 0.5) * rect_width(shown) / 4,
                                           shown.y.start + (row + 0.5) * rect_height(shown) / 4});
    }
    return sum / 16;
}

static struct pass *taps_with_liberty(struct plan *plan, struct pass *input, const struct tap *taps,
                                      int count, enum taps_liberty liberty)
{
    struct pass *pass = plan_taps(plan, input, taps, count);
    if (pass)
        pass->taps.liberty = liberty;
    return pass;
}

struct pass *trace_by_cells(struct plan *plan, const struct pass *pass)
{
    struct stretch whole = {pass->trace.moments, pass->trace.count}, blocks[TRACE_MAX_TAPS];
    struct tap taps[TRACE_MAX_TAPS], warp = {mean_pose(whole), pass->trace.gain, 0};
    int count = cut(whole, (int)fmin(3 * length_of(whole) + 4, TRACE_MAX_TAPS), blocks, taps);
    double streak = mean_streak(taps, count, shown_in(whole));
    bool hides_softness =
        streak >= SOFTNESS_HIDDEN && streak * (double)rect_area(pass->frame) > FEW_SAMPLES;
    if (hides_softness)
        count = cut(whole, (int)fmin(1.5 * length_of(whole), TRACE_MAX_TAPS), blocks, taps);
    for (int i = 0; i < count; i++) {
        if (hides_softness)
            taps[i].transform = affine_then(affine_inverse(&warp.transform), taps[i].transform);
        else
            taps[i].weight *= warp.weight;
    }
    struct pass *input = pass->inputs[0];
    if (!hides_softness)
        return taps_with_liberty(plan, input, taps, count, TAPS_MERGED);
    input = pass_unbounded(taps_with_liberty(plan, input, taps, count, TAPS_AS_SHIFTS));
    return taps_with_liberty(plan, input, &warp, 1, TAPS_MERGED);
}

static bool is_short_and_steady(struct stretch whole)
{
    struct affine mean = mean_pose(whole);
    double area = mean.xx * mean.yy - mean.xy * mean.yx, length = length_of(whole);
    if (length == 0 || length > SHORT_LENGTH || area < 1 / SHORT_AREA || area > SHORT_AREA)
        return false;
    for (int i = 0; i < whole.count; i++) {
        struct affine rest = affine_then(affine_inverse(&mean), whole.moments[i].pose);
        if (affine_drift(&rest) > TRACE_MAX_DRIFT ||
            fmax(fabs(rest.xx - 1), fabs(rest.yy - 1)) > STEADY_SCALE)
            return false;
    }
    return true;
}

/* Adds a stretch as a PASS_TRACE, which leaves the choice of method to the executor. */
static void add_trace(struct trace *trace, struct stretch whole)
{
    struct moment *moments = plan_allocate(trace->plan, whole.count, sizeof *moments);
    struct pass *pass = plan_pass(trace->plan, PASS_TRACE, trace->input);
    if (!pass || !moments)
        return;
    pass->trace.count = whole.count;
    pass->trace.moments = memcpy(moments, whole.moments, (size_t)whole.count * sizeof *moments);
    pass->trace.gain = trace->gain;
    add_pass(trace, pass, whole.count);
}

static double change_of_scale(const struct moment *moment)
{
    struct point a = pyramid_minification(&moment[-1].pose),
                 b = pyramid_minification(&moment->pose);
    double x = a.x > b.x ? a.x / b.x : b.x / a.x, y = a.y > b.y ? a.y / b.y : b.y / a.y;
    return x == 1 && y == 1 ? 0 : log(fmax(x, y));
}

/* Samples a stretch from the level for its mean scale. Returns that level's reach. */
static struct point add_at_level(struct trace *trace, struct pass *picture, struct stretch whole)
{
    struct point squares = {0};
    for (int i = 0; i < whole.count; i++) {
        struct point one = pyramid_minification(&whole.moments[i].pose);
        squares = (struct point){squares.x + one.x * one.x, squares.y + one.y * one.y};
    }
    struct point mean = {sqrt(squares.x / whole.count), sqrt(squares.y / whole.count)};
    measure(whole);
    struct level level =
        pyramid_level(trace->plan, picture, mean, length_of(whole) / fmax(mean.x, mean.y));
    trace->input = level.pass;
    if (level.pass != picture) {
        for (int i = 0; i < whole.count; i++)
            whole.moments[i].pose = affine_then(whole.moments[i].pose, level.from_picture);
        measure(whole);
    }
    if (level.pass)
        (is_short_and_steady(whole) ? add_trace : add_stretch)(trace, whole);
    return level.reach;
}

/* Splits a stretch among pyramid levels, by equal changes of scale. Returns their greatest
 * reach. */
static double add_at_levels(struct trace *trace, struct pass *picture, struct stretch whole)
{
    double change = 0, reach = 0;
    for (int i = 1; i < whole.count; i++)
        change += change_of_scale(&whole.moments[i]);
    double each = change / fmax(ceil(change / log(LEVEL_SPAN)), 1) + 1e-9;
    for (int first = 0, end; first < whole.count; first = end) {
        change = 0;
        for (end = first + 1;
             end < whole.count && (change += change_of_scale(&whole.moments[end])) <= each;)
            end++;
        struct point own = add_at_level(trace, picture, part_of(whole, first, end));
        reach = fmax(reach, fmax(own.x, own.y));
    }
    return reach;
}

/* Narrows each moment's `shown` to where the picture shows. Returns how many moments show any of
 * it. */
static int find_shown(struct stretch whole, struct rect frame)
{
    int count = 0;
    for (struct moment *at = whole.moments; at <= last_of(whole); at++) {
        /* A sample reaches a few of the output's pixels, or one of the picture's if that is more.
         */
        struct point pixel = pyramid_minification(&at->pose);
        struct rect lit = rect_grow(frame, (int)(2 * pixel.x), (int)(2 * pixel.y));
        struct tap back = {.transform = affine_inverse(&at->pose)};
        at->shown = rect_intersection(tap_reads(&back, lit), frame);
        count += !rect_is_empty(at->shown);
    }
    return count;
}

struct pass *plan_trace(struct plan *plan, struct pass *input, trace_fn *path, const void *context)
{
    struct trace trace = {plan, input, input->frame, false, 1, NULL, 0};
    struct stretch whole = sample_path(plan, input->frame, path, context);
    struct point moved = {0};
    for (int i = 0; i < whole.count; i++) {
        struct point own =
            apart(&whole.moments[i].pose, &(struct affine){.xx = 1, .yy = 1}, trace.frame);
        moved = (struct point){fmax(moved.x, own.x), fmax(moved.y, own.y)};
    }
    if (moved.x == 0 && moved.y == 0) {
        free(whole.moments);
        return whole.count ? input : NULL;
    }

    if (fades_out(&trace))
        trace.gain = (float)find_shown(whole, trace.frame) / (float)whole.count;
    double reach = 0;
    for (int first = 0, end; first < whole.count; first = end + 1) {
        for (end = first; end < whole.count && !rect_is_empty(whole.moments[end].shown);)
            end++;
        if (end > first)
            reach = fmax(reach, add_at_levels(&trace, input, part_of(whole, first, end)));
    }
    /* If nothing ever shows, the gain is 0. */
    if (!trace.count)
        add_taps(&trace, input, &(struct tap){affine_shift(0, 0), 1, 0}, 1, 1);
    free(whole.moments);
    plan_reach(plan, 1.02 * moved.x + reach + 6, 1.02 * moved.y + reach + 6);
    return plan->error.code ? NULL : trace.mean;
}
