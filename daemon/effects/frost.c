/* The frost effect: a gaussian blur, and then changes of tone and colour. */
#include "effects/frost.h"

#include "effects/colour.h"
#include "effects/gaussian.h"

#include <math.h>

/* The colour keys may magnify a change this many times before the blur's faint tail counts: that
 * is under a tenth of an 8-bit level, and so still under half of one. */
#define MAX_HARMLESS_GAIN 4

static const char *const looks[] = {FROST_LOOK_NAMES, NULL};
static const struct choice_default look_defaults[] = {FROST_LOOK_DEFAULTS};
static const struct parameter parameters[] = {FROST_PARAMETERS(looks)};

static double scaled(const struct call *call, int key)
{
    return call_number(call, FROST_STRENGTH) * call_number(call, key);
}

static double factor(const struct call *call, int key)
{
    return 1 + call_number(call, FROST_STRENGTH) * (call_number(call, key) - 1);
}

static struct toning toning_of(const struct plan *plan, const struct call *call)
{
    double tint[4];
    call_colour(plan, call, FROST_TINT, tint);
    return (struct toning){(float)scaled(call, FROST_VIBRANCY),
                           (float)call_number(call, FROST_VIBRANCY_DARKNESS),
                           (float)scaled(call, FROST_LUMINOSITY),
                           (float)(0.3 * tint[0] + 0.59 * tint[1] + 0.11 * tint[2])};
}

static struct pass *colour(struct plan *plan, struct pass *blurred, const struct call *call)
{
    double saturation = factor(call, FROST_SATURATION), contrast = factor(call, FROST_CONTRAST),
           brightness = factor(call, FROST_BRIGHTNESS);
    double noise = call_sets(call, FROST_NOISE) ? scaled(call, FROST_NOISE)
                                                : FROST_DITHER * fmin(scaled(call, FROST_SIGMA), 1);
    double tint[4];
    call_colour(plan, call, FROST_TINT, tint);
    double cover = call_number(call, FROST_STRENGTH) * tint[3];
    if (saturation == 1 && contrast == 1 && brightness == 1 && cover == 0 && noise == 0)
        return blurred;
    struct pass *pass = plan_pass(plan, PASS_COLOUR, blurred);
    if (!pass)
        return NULL;
    plan->reach.amplified |=
        fmax(2 * saturation - 1, 1) * contrast * brightness > MAX_HARMLESS_GAIN;
    pass->opaque = blurred->opaque;
    pass->colour = (struct colouring){
        .saturation = (float)saturation,
        .contrast = (float)contrast,
        .brightness = (float)brightness,
        .bright = plan->bright,
        .kept = (float)(1 - cover),
        .noise = (float)noise,
        .linear = plan->linear,
    };
    for (int c = 0; c < 3; c++)
        pass->colour.tint[c] = (float)(cover * tint[c]);
    return pass;
}

struct pass *frost_lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double sigma = scaled(call, FROST_SIGMA);
    struct toning toning = toning_of(plan, call);
    struct strength strength = call_ramp(call, FROST_RAMP, input);
    if (!strength.ramp.shape)
        return colour(plan, gaussian_blur_toned(plan, input, sigma, &toning), call);
    struct pass *blurred = progressive_blur(plan, input, sigma, &strength);
    return fade_by_strength(plan, blurred, colour(plan, plan_tone(plan, blurred, &toning), call),
                            &strength);
}

bool frost_check(const struct call *call, struct error *error)
{
    return call_check_ramp(call, FROST_RAMP, error);
}

double frost_grain(const struct call *call)
{
    /* A preset look is decoration, and no attempt to hide anything. */
    bool is_decoration = call_integer(call, FROST_LOOK) && !call_count(call, FROST_SIGMA);
    return is_decoration ? INFINITY : gaussian_grain(call_number(call, FROST_SIGMA));
}

static double softness(const struct call *call)
{
    return call_integer(call, FROST_RAMP) ? 0 : scaled(call, FROST_SIGMA);
}

const struct effect effect_frost = {
    .name = "frost",
    .summary =
        "Frosted glass: a blur, then vibrancy, luminosity and the other colour keys in order.",
    .example = "frost:sigma=20,saturation=1.6,tint=ffffff30,region=40/40/300/200,corner=16",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .defaults = {FROST_LOOK, look_defaults, COUNT_OF(look_defaults)},
    .check = frost_check,
    .grain = frost_grain,
    .softness = softness,
    .is_stationary = true,
    .lower = frost_lower,
};
