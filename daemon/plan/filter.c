/* Computes the weight tables of separable filters, and caches recent ones. */
#include "plan/filter.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* A gaussian is cut off at this many sigmas, which loses 0.003% of its weight on each side. */
#define TAIL_SIGMAS 4.0

static double bell(double distance, double sigma)
{
    double z = distance / sigma;
    return exp(-0.5 * z * z);
}

struct kernel bell_kernel(double sigma)
{
    /* A far smaller sigma would overflow, and this one already leaves its neighbours nothing. */
    sigma = fmax(sigma, 0.01);
    return (struct kernel){bell, sigma, fmax(TAIL_SIGMAS * sigma + 0.5, 1.5), false};
}

static double tent(double distance, double radius)
{
    return 1 - fabs(distance) / radius;
}

struct kernel tent_kernel(double radius)
{
    return (struct kernel){tent, radius, radius, false};
}

static bool allocate_axis(struct plan *plan, struct filter_axis *axis, struct span outputs,
                          bool uniform, int stride)
{
    int rows = uniform ? 1 : span_length(outputs);
    *axis = (struct filter_axis){
        .outputs = outputs,
        .uniform = uniform,
        .stride = stride,
        .windows = plan_allocate(plan, rows, sizeof *axis->windows),
        .weights = plan_allocate(plan, rows * stride, sizeof *axis->weights),
    };
    return axis->windows && axis->weights;
}

static bool identity_axis(struct plan *plan, struct filter_axis *axis, struct span outputs)
{
    if (!allocate_axis(plan, axis, outputs, true, 1))
        return false;
    axis->windows[0] = (struct span){0, 1};
    axis->weights[0] = 1;
    return true;
}

/* Fills the row of weights for the output pixel centred on input pixel `centre`, which may be
 * fractional. `frame` is NULL for a row that is not to be folded. */
static struct span fill_row(float *weights, const struct filter_spec *spec, double centre,
                            const struct span *frame, enum edge edge)
{
    const struct kernel *kernel = &spec->kernel;
    struct span reach = {(int)floor(centre - kernel->radius) + 1,
                         (int)ceil(centre + kernel->radius)};
    if (frame && spec->clips)
        reach = (struct span){max_int(reach.start, frame->start), min_int(reach.end, frame->end)};
    /* Folding a short wrapped window would stretch it over the whole frame. */
    bool fold = frame && !span_contains(*frame, reach) &&
                (edge != EDGE_WRAP || span_length(reach) >= span_length(*frame));
    struct span window = reach;
    if (fold) {
        window = (struct span){frame->end, frame->start};
        for (int i = reach.start; i < reach.end; i++) {
            int shown = edge_fold(edge, *frame, i);
            window = span_union(window, (struct span){shown, shown + 1});
        }
    }

    double total = 0;
    for (int i = reach.start; i < reach.end; i++) {
        int shown = fold ? edge_fold(edge, *frame, i) : i;
        double weight = kernel->weight(i - centre, kernel->parameter);
        total += weight;
        if (shown == i || edge != EDGE_TRANSPARENT)
            weights[shown - window.start] += (float)weight;
    }
    for (int i = 0; i < span_length(window); i++)
        weights[i] *= (float)(1 / total);
    return window;
}

/* How many recent tables are cached, and the size of the largest. Every frame, and every rectangle
 * of a frame, asks for the same tables. */
#define CACHED_TABLES 12
#define MAX_CACHED_WEIGHTS 16384

static pthread_mutex_t memo_lock = PTHREAD_MUTEX_INITIALIZER;
static struct memo {
    struct filter_spec spec;
    struct span frame;
    enum edge edge;
    struct span windows[MAX_CACHED_WEIGHTS / 4];
    float weights[MAX_CACHED_WEIGHTS];
} memos[CACHED_TABLES];

static bool is_memo_of(const struct memo *memo, const struct filter_spec *spec, struct span frame,
                       enum edge edge)
{
    const struct filter_spec *own = &memo->spec;
    return own->kernel.weight == spec->kernel.weight &&
           own->kernel.parameter == spec->kernel.parameter &&
           own->kernel.radius == spec->kernel.radius && own->ratio == spec->ratio &&
           own->offset == spec->offset && own->clips == spec->clips && memo->edge == edge &&
           !memcmp(&own->outputs, &spec->outputs, sizeof frame) &&
           !memcmp(&memo->frame, &frame, sizeof frame);
}

/* Fills `axis` from the cache, and returns whether it was there. With `saves`, a table that was not
 * there replaces the oldest. */
static bool use_memo(const struct filter_axis *axis, const struct filter_spec *spec,
                     struct span frame, enum edge edge, bool saves)
{
    static int oldest;
    size_t rows = (size_t)span_length(spec->outputs), windows = rows * sizeof *axis->windows;
    size_t weights = rows * (size_t)axis->stride * sizeof *axis->weights;
    if (windows > sizeof memos->windows || weights > sizeof memos->weights)
        return false;
    pthread_mutex_lock(&memo_lock);
    struct memo *memo = memos;
    while (memo < memos + CACHED_TABLES && !is_memo_of(memo, spec, frame, edge))
        memo++;
    bool found = memo < memos + CACHED_TABLES;
    if (found) {
        memcpy(axis->windows, memo->windows, windows);
        memcpy(axis->weights, memo->weights, weights);
    } else if (saves) {
        memo = &memos[oldest];
        oldest = (oldest + 1) % CACHED_TABLES;
        memo->spec = *spec;
        memo->frame = frame;
        memo->edge = edge;
        memcpy(memo->windows, axis->windows, windows);
        memcpy(memo->weights, axis->weights, weights);
    }
    pthread_mutex_unlock(&memo_lock);
    return found;
}

static bool fill_rows(struct plan *plan, struct filter_axis *axis, const struct filter_spec *spec,
                      struct span frame, enum edge edge)
{
    if (use_memo(axis, spec, frame, edge, false))
        return true;
    for (int row = 0; row < span_length(spec->outputs); row++) {
        if (!plan_may_go_on(plan))
            return false;
        double centre = (spec->outputs.start + row + 0.5) * spec->ratio + spec->offset - 0.5;
        axis->windows[row] =
            fill_row(axis->weights + (ptrdiff_t)row * axis->stride, spec, centre, &frame, edge);
    }
    use_memo(axis, spec, frame, edge, true);
    return true;
}

static bool build_axis(struct plan *plan, struct filter_axis *axis, const struct filter_spec *spec,
                       struct span frame, enum edge edge)
{
    if (!spec->kernel.weight)
        return identity_axis(plan, axis, frame);

    int longest = (int)ceil(2 * spec->kernel.radius) + 1;
    bool uniform = spec->ratio == 1 && spec->offset == 0 && !spec->kernel.has_lobes &&
                   longest < min_int(span_length(frame), PASS_MAX_TAPS);
    if (!allocate_axis(plan, axis, spec->outputs, uniform, min_int(longest, span_length(frame))))
        return false;
    if (uniform) {
        axis->windows[0] = fill_row(axis->weights, spec, 0, NULL, edge);
        return true;
    }
    axis->has_lobes = spec->kernel.has_lobes;
    return fill_rows(plan, axis, spec, frame, edge);
}

struct pass *plan_filter(struct plan *plan, struct pass *input, const struct filter_spec specs[2],
                         enum edge edge)
{
    struct pass *pass = plan_pass(plan, PASS_FILTER, input);
    if (!pass || !build_axis(plan, &pass->filter[AXIS_X], &specs[AXIS_X], input->frame.x, edge) ||
        !build_axis(plan, &pass->filter[AXIS_Y], &specs[AXIS_Y], input->frame.y, edge))
        return NULL;
    pass->edge = edge;
    pass->opaque = input->opaque && edge != EDGE_TRANSPARENT;
    pass->frame = (struct rect){pass->filter[AXIS_X].outputs, pass->filter[AXIS_Y].outputs};
    return pass;
}

struct pass *plan_filter_axis(struct plan *plan, struct pass *input, const struct pass *filter,
                              enum axis axis)
{
    static const struct filter_spec untouched[2];
    struct pass *pass = plan_filter(plan, input, untouched, filter->edge);
    if (!pass)
        return NULL;
    pass->filter[axis] = filter->filter[axis];
    pass->frame = (struct rect){pass->filter[AXIS_X].outputs, pass->filter[AXIS_Y].outputs};
    return pass;
}

double filter_ratio(const struct pass *pass, enum axis axis)
{
    const struct filter_axis *filter = &pass->filter[axis];
    struct span input = axis == AXIS_X ? pass->inputs[0]->frame.x : pass->inputs[0]->frame.y;
    return filter->uniform ? 1 : (double)span_length(input) / span_length(filter->outputs);
}

double pass_density(const struct pass *pass)
{
    return pass->kind == PASS_FILTER ? filter_ratio(pass, AXIS_X) * filter_ratio(pass, AXIS_Y) : 1;
}
