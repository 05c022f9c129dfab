#include "plan/filter.h"

#include <math.h>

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
static struct span fill_row(float *weights, const struct kernel *kernel, double centre,
                            const struct span *frame, enum edge edge)
{
    struct span reach = {(int)floor(centre - kernel->radius) + 1,
                         (int)ceil(centre + kernel->radius)};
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
    for (int i = reach.start; i < reach.end; i++)
        total += kernel->weight(i - centre, kernel->parameter);
    for (int i = reach.start; i < reach.end; i++) {
        int shown = fold ? edge_fold(edge, *frame, i) : i;
        if (shown == i || edge != EDGE_TRANSPARENT)
            weights[shown - window.start] +=
                (float)(kernel->weight(i - centre, kernel->parameter) / total);
    }
    return window;
}

static bool build_axis(struct plan *plan, struct filter_axis *axis, const struct filter_spec *spec,
                       struct span frame, enum edge edge)
{
    if (!spec->kernel.weight)
        return identity_axis(plan, axis, frame);

    int longest = (int)ceil(2 * spec->kernel.radius) + 1;
    bool uniform = spec->ratio == 1 && longest < min_int(span_length(frame), PASS_MAX_TAPS);
    if (!allocate_axis(plan, axis, spec->outputs, uniform, min_int(longest, span_length(frame))))
        return false;
    if (uniform) {
        axis->windows[0] = fill_row(axis->weights, &spec->kernel, 0, NULL, edge);
        return true;
    }
    for (int row = 0; row < span_length(spec->outputs); row++) {
        double centre = (spec->outputs.start + row + 0.5) * spec->ratio - 0.5;
        axis->windows[row] = fill_row(axis->weights + (ptrdiff_t)row * axis->stride, &spec->kernel,
                                      centre, &frame, edge);
    }
    return true;
}

struct pass *plan_filter(struct plan *plan, struct pass *input, const struct filter_spec specs[2],
                         enum edge edge)
{
    struct pass *pass = plan_pass(plan, PASS_FILTER, input);
    if (!pass || !build_axis(plan, &pass->filter[AXIS_X], &specs[AXIS_X], input->frame.x, edge) ||
        !build_axis(plan, &pass->filter[AXIS_Y], &specs[AXIS_Y], input->frame.y, edge))
        return NULL;
    pass->edge = edge;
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
