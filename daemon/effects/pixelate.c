/* The pixelate effect: replaces square blocks by their means. */
#include "effects/effect.h"
#include "plan/filter.h"

enum {
    SIZE
};

static const struct parameter parameters[] = {
    [SIZE] = {.name = "size",
              .type = PARAMETER_INTEGER,
              .unit = "pixels",
              .max = 4096,
              .useful = 100,
              .required = true,
              .help = "Each block has this side. Blocks start at the picture's top left corner."},
};

static double even(double distance, double unused)
{
    (void)distance, (void)unused;
    return 1;
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    int size = call_integer(call, SIZE);
    if (size <= 1)
        return input;
    plan_reach(plan, size, size);
    struct filter_spec average[2], repeat[2];
    for (int axis = AXIS_X; axis <= AXIS_Y; axis++) {
        int side = axis == AXIS_X ? rect_width(input->frame) : rect_height(input->frame);
        average[axis] = (struct filter_spec){
            {even, 0, size / 2.0, false}, size, {0, divide_up(side, size)}, .clips = true};
        repeat[axis] =
            (struct filter_spec){{even, 0, 0.5, false}, 1.0 / size, {0, side}, .clips = true};
    }
    return plan_filter(plan, plan_filter(plan, input, average, EDGE_CLAMP), repeat, EDGE_CLAMP);
}

static double grain(const struct call *call)
{
    return call_number(call, SIZE);
}

const struct effect effect_pixelate = {
    .name = "pixelate",
    .summary = "Replaces each square block by its mean.",
    .example = "pixelate:size=24,region=120/80/200/240",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .grain = grain,
    .lower = lower,
};
