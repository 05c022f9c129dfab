/* The zoom effect: a blur toward a centre. */
#include "effects/centre.h"
#include "plan/cascade.h"

enum {
    AMOUNT,
    X,
    Y,
    ALPHA
};
enum {
    ALPHA_BLUR,
    ALPHA_KEEP
};

static const char *const alpha_choices[] = {[ALPHA_BLUR] = "blur", [ALPHA_KEEP] = "keep", NULL};

static const struct parameter parameters[] = {
    [AMOUNT] = {.name = "amount",
                .type = PARAMETER_NUMBER,
                .min = -1,
                .max = 0.9,
                .useful = 0.5,
                .required = true,
                .help = "Each pixel averages over this share of the way to the centre. A "
                        "negative amount samples outward."},
    [X] = CENTRE_PARAMETER("x", "width"),
    [Y] = CENTRE_PARAMETER("y", "height"),
    [ALPHA] = {.name = "alpha",
               .type = PARAMETER_CHOICE,
               .choices = alpha_choices,
               .help = "Alpha is blurred too, or with keep stays as in the input."},
};

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double amount = call_number(call, AMOUNT);
    if (amount == 0)
        return input;

    /* The samples lie at scales from 1 to 1 - amount about the centre. */
    struct path path = {
        .centre = centre_of(input, call_number(call, X), call_number(call, Y)),
        .growth = log1p(-amount),
    };
    double length = fabs(path.growth) * centre_reach(input, path.centre);
    double reach = fabs(amount) * centre_reach(input, path.centre) + CASCADE_REACH_MARGIN;
    plan_reach(plan, reach, reach);
    struct pass *blurred = cascade_sweep(plan, input, &path, length, 0, 1);

    if (blurred && call_integer(call, ALPHA) == ALPHA_KEEP && !blurred->opaque)
        return plan_mix(plan, MIX_KEEP_ALPHA, input, blurred);
    return blurred;
}

const struct effect effect_zoom = {
    .name = "zoom",
    .summary = "Blurs toward a centre, as if the camera zoomed during the exposure.",
    .example = "zoom:amount=0.06",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .lower = lower,
};
