/* The gaussian effect. A small sigma is filtered directly. For a large one the picture is shrunk,
 * blurred and enlarged, at a cost that does not depend on sigma. */
#include "effects/gaussian.h"

#include "effects/ramp.h"
#include "effects/region.h"
#include "plan/filter.h"

#include <math.h>

enum {
    SIGMA,
    STRENGTH_MAP,
    RAMP
};

static const struct parameter parameters[] = {
    [SIGMA] = {.name = "sigma",
               .type = PARAMETER_NUMBER,
               .unit = "pixels",
               .max = 2048,
               .useful = 60,
               .required = true,
               .help = "Sigma is the standard deviation, as in the blur() of CSS."},
    [STRENGTH_MAP] =
        {.name = "strength-map",
         .type = PARAMETER_IMAGE,
         .data = true,
         .help = "The map's grey times its alpha scales sigma at each pixel, for a progressive "
                 "blur."},
    RAMP_PARAMETERS(RAMP),
};

/* Sigma in the pixels of the shrunk picture. Any less, and their grid starts to show. */
#define REDUCED_SIGMA 1.5
/* Shrinking by less than this saves nothing. */
#define MIN_RATIO 1.9
/* In sigmas. The blur's weight beyond REACH_SIGMAS is faint, and beyond SUPPORT_SIGMAS it is zero,
 * even with shrinking. */
#define REACH_SIGMAS 3.4
#define SUPPORT_SIGMAS 6.5

/* The quadratic B-spline's radius and variance, in shrunk pixels. */
#define SPLINE_RADIUS 1.5
#define SPLINE_VARIANCE 0.25
/* Shrunk pixels kept beyond each edge. The outer one lies wholly outside the picture. */
#define MARGIN 2

/* The quadratic B-spline: smooth enough to leave no creases, and never negative, so no halos. */
static double spline(double distance, double scale)
{
    double x = fabs(distance) / scale;
    return x < 0.5 ? 0.75 - x * x : 0.5 * (SPLINE_RADIUS - x) * (SPLINE_RADIUS - x);
}

enum {
    SHRINK,
    BLUR,
    ENLARGE,
    STEP_COUNT
};

/* Fills in one axis of each step, and returns whether that axis is shrunk. The shrunk pixels divide
 * the side evenly, so that mirrored and wrapped edges repeat in them exactly as in the picture. */
static bool specify_axis(struct filter_spec steps[STEP_COUNT][2], enum axis axis, int side,
                         double sigma, bool repeats)
{
    /* The ratio is rounded to thirds of an octave, so that an animated blur reuses its textures. */
    double wanted = exp2(floor(3 * log2(sigma / REDUCED_SIGMA)) / 3);
    int reduced = (int)fmin(ceil(side / fmax(wanted, 1)), side);
    double ratio = (double)side / reduced;
    if (ratio < MIN_RATIO) {
        steps[BLUR][axis] = (struct filter_spec){bell_kernel(sigma), 1, .outputs = {0, side}};
        return false;
    }

    int margin = repeats ? 0 : MARGIN;
    double remaining = sqrt(sigma * sigma / (ratio * ratio) - 2 * SPLINE_VARIANCE);
    steps[SHRINK][axis] = (struct filter_spec){{spline, ratio, SPLINE_RADIUS * ratio, false},
                                               ratio,
                                               .outputs = {-margin, reduced + margin}};
    steps[BLUR][axis] =
        (struct filter_spec){bell_kernel(remaining), 1, .outputs = {-1, reduced + 1}};
    steps[ENLARGE][axis] =
        (struct filter_spec){{spline, 1, SPLINE_RADIUS, false}, 1 / ratio, .outputs = {0, side}};
    return true;
}

struct pass *gaussian_blur_toned(struct plan *plan, struct pass *input, double sigma,
                                 const struct toning *toning)
{
    if (sigma == 0)
        return plan_tone(plan, input, toning);
    plan_reach(plan, REACH_SIGMAS * sigma + 1, REACH_SIGMAS * sigma + 1);
    plan->reach.faint += (SUPPORT_SIGMAS - REACH_SIGMAS) * sigma;

    enum edge edge = plan->edge;
    bool repeats = edge == EDGE_MIRROR || edge == EDGE_WRAP;
    struct filter_spec steps[STEP_COUNT][2] = {0};
    bool shrink_x = specify_axis(steps, AXIS_X, rect_width(input->frame), sigma, repeats);
    bool shrink_y = specify_axis(steps, AXIS_Y, rect_height(input->frame), sigma, repeats);
    if (!shrink_x && !shrink_y)
        return plan_tone(plan, plan_filter(plan, input, steps[BLUR], edge), toning);

    input = plan_filter(plan, plan_filter(plan, input, steps[SHRINK], edge), steps[BLUR], edge);
    return plan_filter(plan, plan_tone(plan, input, toning), steps[ENLARGE], edge);
}

struct pass *gaussian_blur(struct plan *plan, struct pass *input, double sigma)
{
    return gaussian_blur_toned(plan, input, sigma, &(struct toning){0});
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double sigma = call_number(call, SIGMA);
    struct strength strength = call_ramp(call, RAMP, input);
    strength.map = call_map(plan, input, call, STRENGTH_MAP, TYPE_MASK);
    return strength.map || strength.ramp.shape ? progressive_blur(plan, input, sigma, &strength)
                                               : gaussian_blur(plan, input, sigma);
}

static bool check(const struct call *call, struct error *error)
{
    for (int key = RAMP; key < RAMP + RAMP_KEYS; key++) {
        if (call_count(call, key) && call_count(call, STRENGTH_MAP))
            return fail(error, ERROR_INVALID, "gaussian: give a ramp or a strength-map, not both");
    }
    return call_check_ramp(call, RAMP, error);
}

static double softness(const struct call *call)
{
    return call_count(call, STRENGTH_MAP) || call_integer(call, RAMP) ? 0
                                                                      : call_number(call, SIGMA);
}

static double grain(const struct call *call)
{
    return gaussian_grain(call_number(call, SIGMA));
}

const struct effect effect_gaussian = {
    .name = "gaussian",
    .alias = "blur",
    .grain = grain,
    .summary = "Blurs evenly in every direction.",
    .example = "gaussian:sigma=8",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .check = check,
    .softness = softness,
    .is_stationary = true,
    .lower = lower,
};
