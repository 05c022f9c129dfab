/* The sharpen effect: an unsharp mask. */
#include "effects/effect.h"
#include "effects/gaussian.h"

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

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double amount = call_number(call, AMOUNT), sigma = call_number(call, SIGMA);
    if (amount == 0 || sigma == 0)
        return input;
    plan->overshoots = plan->reach.amplified = true;
    struct pass *pass = plan_mix(plan, MIX_BLEND, input, gaussian_blur(plan, input, sigma));
    if (pass)
        pass->mix.share = (float)-amount;
    return plan_clamp(plan, pass);
}

const struct effect effect_sharpen = {
    .name = "sharpen",
    .summary = "Sharpens with an unsharp mask.",
    .example = "sharpen:amount=1.5,sigma=1",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .is_stationary = true,
    .lower = lower,
};
