/* The box effect: the mean over a square. */
#include "effects/effect.h"

/* In pixels: a box with a larger radius sums its columns first. */
#define COLUMNS_FIRST_RADIUS 16

enum {
    RADIUS
};

static const struct parameter parameters[] = {
    [RADIUS] = {.name = "radius",
                .type = PARAMETER_NUMBER,
                .unit = "pixels",
                .max = 2048,
                .useful = 60,
                .required = true,
                .help = "The square's side is twice the radius, plus 1. The radius may be "
                        "fractional."},
};

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double radius = call_number(call, RADIUS);
    if (radius == 0)
        return input;
    plan_reach(plan, radius + 1, radius + 1);
    /* Long columns are quickest to sum straight from the input, so a large box does y first. */
    enum axis first = radius > COLUMNS_FIRST_RADIUS ? AXIS_Y : AXIS_X,
              second = first == AXIS_X ? AXIS_Y : AXIS_X;
    return plan_box(plan, plan_box(plan, input, first, radius), second, radius);
}

static double grain(const struct call *call)
{
    return 2 * call_number(call, RADIUS) + 1;
}

const struct effect effect_box = {
    .name = "box",
    .summary = "Averages a square around each pixel.",
    .example = "box:radius=6",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .grain = grain,
    .is_stationary = true,
    .lower = lower,
};
