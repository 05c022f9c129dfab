/* The sharpen effect: an unsharp mask. */
#include "effects/gaussian.h"
#include "effects/region.h"

enum {
    AMOUNT,
    SIGMA
};

static const struct parameter parameters[] = {
    [AMOUNT] = {.name = "amount",
                .type = PARAMETER_NUMBER,
                .max = 10,
                .useful = 4,
                .fallback = 1,
                .help = "This much of the picture's difference from its gaussian blur is added."},
    [SIGMA] = {.name = "sigma",
               .type = PARAMETER_NUMBER,
               .unit = "pixels",
               .max = 256,
               .useful = 8,
               .fallback = 1,
               .help = "The gaussian blur has this standard deviation."},
};

/* Makes only the blur. With bleed=no this is divided by its effect on the mask, which the negative
 * weights of the whole unsharp mask could bring to zero. */
static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    return call_number(call, AMOUNT) == 0 ? input
                                          : gaussian_blur(plan, input, call_number(call, SIGMA));
}

static struct pass *compose(struct plan *plan, struct pass *input, struct pass *blurred,
                            const struct call *call, const struct shape *shape)
{
    if (blurred == input)
        return input;
    plan->overshoots = plan->reach.amplified = true;
    struct pass *pass = plan_mix(plan, MIX_BLEND, input, blurred);
    if (pass)
        pass->mix.share = (float)-call_number(call, AMOUNT);
    pass = plan_clamp(plan, pass);
    return pass && call_is_confined(call) ? lay_shape(plan, input, pass, shape) : pass;
}

const struct effect effect_sharpen = {
    .name = "sharpen",
    .summary = "Sharpens with an unsharp mask.",
    .example = "sharpen:amount=1.5,sigma=1",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .is_stationary = true,
    .lower = lower,
    .compose = compose,
};
