#include "effects/colour.h"
#include "effects/effect.h"
#include "effects/gaussian.h"

#include <math.h>

enum {
    SIGMA,
    SATURATION,
    CONTRAST,
    BRIGHTNESS,
    TINT,
    NOISE,
    STRENGTH
};

/* Three quarters of an 8-bit level: it breaks up bands, and rounds away where the colour is flat,
 * even after the errors of linear light. */
#define DITHER 0.003

#define FACTOR(key, text)                                                                \
    {                                                                                    \
        .name = (key), .type = PARAMETER_NUMBER, .max = 4, .fallback = 1, .help = (text) \
    }

static const struct parameter parameters[] = {
    [SIGMA] = {.name = "sigma",
               .type = PARAMETER_NUMBER,
               .unit = "pixels",
               .max = 2048,
               .useful = 60,
               .fallback = 20,
               .help = "The gaussian blur."},
    [SATURATION] = FACTOR("saturation", "As in the saturate() of CSS."),
    [CONTRAST] = FACTOR("contrast", "As in the contrast() of CSS."),
    [BRIGHTNESS] = FACTOR("brightness", "As in the brightness() of CSS."),
    [TINT] = {.name = "tint",
              .type = PARAMETER_COLOUR,
              .optional = true,
              .help = "Laid over the colour by its alpha. The picture's own alpha stays."},
    [NOISE] =
        {.name = "noise",
         .type = PARAMETER_NUMBER,
         .max = 1,
         .useful = 0.1,
         .fallback = DITHER,
         .help = "The range of a grain that is the same in every frame. The default only prevents "
                 "banding, and fades out below sigma 1."},
    [STRENGTH] = {.name = "strength",
                  .type = PARAMETER_NUMBER,
                  .max = 1,
                  .fallback = 1,
                  .help = "Scales all of the above together, to animate them. 0 changes nothing."},
};

static double factor(const struct call *call, int key)
{
    return 1 + call_number(call, STRENGTH) * (call_number(call, key) - 1);
}

static double softness(const struct call *call)
{
    return call_number(call, STRENGTH) * call_number(call, SIGMA);
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double strength = call_number(call, STRENGTH), sigma = softness(call);
    double saturation = factor(call, SATURATION), contrast = factor(call, CONTRAST),
           brightness = factor(call, BRIGHTNESS);
    double noise =
        call_count(call, NOISE) ? strength * call_number(call, NOISE) : DITHER * fmin(sigma, 1);
    double tint[4];
    call_colour(plan, call, TINT, tint);
    double cover = strength * tint[3];

    struct pass *blurred = gaussian_blur(plan, input, sigma);
    if (saturation == 1 && contrast == 1 && brightness == 1 && cover == 0 && noise == 0)
        return blurred;
    struct pass *pass = plan_pass(plan, PASS_COLOUR, blurred);
    if (!pass)
        return NULL;
    plan->reach.amplified |= fmax(2 * saturation - 1, 1) * contrast * brightness > 4;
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

static double grain(const struct call *call)
{
    return gaussian_grain(call_number(call, SIGMA));
}

const struct effect effect_frost = {
    .name = "frost",
    .summary = "Frosted glass: a blur, then the other keys in their order.",
    .example = "frost:sigma=20,saturation=1.6,tint=ffffff30,region=40/40/300/200,corner=16",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .grain = grain,
    .softness = softness,
    .is_stationary = true,
    .lower = lower,
};
