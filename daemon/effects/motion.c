/* The motion effect: a blur along a straight line. */
#include "effects/effect.h"

#include <math.h>

/* A long streak's ends are rounded, over up to this fraction of its length. */
#define END_ROUNDING 0.125
/* In pixels: how much further than the streak its resampling may spread a change. */
#define REACH_MARGIN 4

enum {
    LENGTH,
    ANGLE,
    PHASE,
    SAMPLES
};

static const struct parameter parameters[] = {
    [LENGTH] = {.name = "length",
                .type = PARAMETER_NUMBER,
                .unit = "pixels",
                .max = 4096,
                .useful = 200,
                .required = true,
                .help = "The picture moves this far during the exposure."},
    [ANGLE] = {.name = "angle",
               .type = PARAMETER_NUMBER,
               .unit = "degrees",
               .min = -36000,
               .max = 36000,
               .useful = 180,
               .help = "The picture moves in this direction: 0 is right, 90 is down."},
    [PHASE] = {.name = "phase",
               .type = PARAMETER_NUMBER,
               .min = -1,
               .max = 0,
               .fallback = -0.5,
               .help = "Phase places the streak: -0.5 is centred, 0 smears ahead, -1 trails."},
    [SAMPLES] = {.name = "samples",
                 .type = PARAMETER_INTEGER,
                 .max = PASS_MAX_TAPS,
                 .useful = 32,
                 .help = "0 is a continuous streak. 2 or more takes exactly that many equal taps, "
                         "both ends included."},
};

static bool check(const struct call *call, struct error *error)
{
    if (call_integer(call, SAMPLES) == 1)
        return fail(error, ERROR_INVALID,
                    "motion: samples=1 cannot include both ends (use 0, or 2 to %d)",
                    PASS_MAX_TAPS);
    return true;
}

/* A unit vector, exact at multiples of 90 degrees, where a stray 1e-16 would cost a second row of
 * samples. */
static struct point direction(double degrees)
{
    double radians = degrees * M_PI / 180;
    if (fmod(degrees, 90) == 0)
        return (struct point){round(cos(radians)), round(sin(radians))};
    return (struct point){cos(radians), sin(radians)};
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double length = call_number(call, LENGTH), phase = call_number(call, PHASE);
    if (length == 0)
        return input;
    struct point unit = direction(call_number(call, ANGLE));

    double furthest = length * (fmax(-phase, 1 + phase) + END_ROUNDING);
    plan_reach(plan, furthest * fabs(unit.x) + REACH_MARGIN,
               furthest * fabs(unit.y) + REACH_MARGIN);

    int samples = call_integer(call, SAMPLES);
    if (samples) {
        struct tap taps[PASS_MAX_TAPS];
        for (int i = 0; i < samples; i++) {
            double along = phase * length + i * length / (samples - 1);
            taps[i] = (struct tap){.transform = affine_shift(-along * unit.x, -along * unit.y),
                                   .weight = 1.0F / (float)samples};
        }
        return plan_taps(plan, input, taps, samples);
    }

    struct pass *pass = plan_pass(plan, PASS_LINE, input);
    if (pass) {
        pass->line.shift = (struct point){-length * unit.x, -length * unit.y};
        pass->line.from = phase;
        pass->line.to = phase + 1;
    }
    return pass;
}

const struct effect effect_motion = {
    .name = "motion",
    .summary = "Blurs along a straight line, as if the picture moved during the exposure.",
    .example = "motion:length=40,angle=30",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .check = check,
    .is_stationary = true,
    .lower = lower,
};
