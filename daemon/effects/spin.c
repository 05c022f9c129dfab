/* The spin effect: a blur around a centre. */
#include "effects/centre.h"
#include "plan/cascade.h"

enum {
    ANGLE,
    X,
    Y
};

static const struct parameter parameters[] = {
    [ANGLE] = {.name = "angle",
               .type = PARAMETER_NUMBER,
               .unit = "degrees",
               .min = -360,
               .max = 360,
               .useful = 45,
               .required = true,
               .help = "The picture turns this far in all, half of it to each side."},
    [X] = CENTRE_PARAMETER("x", "width"),
    [Y] = CENTRE_PARAMETER("y", "height"),
};

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double angle = call_number(call, ANGLE);
    if (angle == 0)
        return input;

    struct path path = {
        .centre = centre_of(input, call_number(call, X), call_number(call, Y)),
        .turn = fabs(angle) * M_PI / 180,
    };
    double reach = fmin(path.turn / 2, 2) * centre_reach(input, path.centre) + CASCADE_REACH_MARGIN;
    plan_reach(plan, reach, reach);
    return cascade_sweep(plan, input, &path, path.turn * centre_reach(input, path.centre), -0.5,
                         0.5);
}

const struct effect effect_spin = {
    .name = "spin",
    .summary = "Blurs around a centre, as if the picture turned during the exposure.",
    .example = "spin:angle=8",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .lower = lower,
};
