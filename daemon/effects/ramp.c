/* Reads the ramp keys, and builds a progressive blur from a ladder of gaussians. */
#include "effects/ramp.h"

#include "effects/gaussian.h"
#include "effects/region.h"

#include <math.h>

/* Each sigma of a progressive blur's ladder is RUNG_RATIO times the one below. Below LOWEST_RUNG
 * pixels, a gaussian hardly leaves its pixel. */
#define RUNG_RATIO 1.3
#define LOWEST_RUNG 0.27
/* In pixels: a ramp whose ends lie closer than this is replaced by a downward one of this
 * length. */
#define SHORTEST_RAMP 0.01F

enum {
    OVER_REGIONS,
    OVER_PICTURE
};

const char *const ramp_shapes[] = {
    [RAMP_NONE] = "none", [RAMP_LINEAR] = "linear", [RAMP_RADIAL] = "radial", NULL};
const char *const ramp_covers[] = {[OVER_REGIONS] = "region", [OVER_PICTURE] = "picture", NULL};

/* A key's point within `box`, in the picture's pixels. `shares` is the default, as fractions of the
 * box. */
static vec2 point_in(const struct call *call, int key, struct region box, vec2 shares)
{
    const struct argument *given = call_argument(call, key, 0);
    vec2 corner = vec2(box.left, box.top), size = vec2(box.right, box.bottom) - corner;
    return given ? corner + vec2(given->region.left, given->region.top) +
                       size * vec2(given->shares.left, given->shares.top)
                 : corner + size * shares;
}

struct strength call_ramp(const struct call *call, int first, const struct pass *input)
{
    enum ramp_shape shape = (enum ramp_shape)call_integer(call, first + RAMP_SHAPE);
    struct region box = call_box_of_regions(call, input->frame);
    if (box.left > box.right || call_integer(call, first + RAMP_COVERS) == OVER_PICTURE)
        box = region_of(call_shown(call, input));
    bool is_radial = shape == RAMP_RADIAL;
    vec2 from = point_in(call, first + RAMP_FROM, box, vec2(0.5, is_radial ? 0.5 : 0));
    vec2 way = point_in(call, first + RAMP_TO, box, vec2(is_radial ? 1 : 0.5, 1)) - from;
    if (dot2(way, way) < SHORTEST_RAMP * SHORTEST_RAMP)
        way = vec2(0, SHORTEST_RAMP);
    vec2 rise = is_radial ? vec2(1, 1) / sqrtf(dot2(way, way)) : way / dot2(way, way);
    return (struct strength){.ramp = {shape, from[0], from[1], rise[0], rise[1]},
                             .start = (float)call_number(call, first + RAMP_START)};
}

bool call_check_ramp(const struct call *call, int first, struct error *error)
{
    for (int key = first + RAMP_FROM; key < first + RAMP_KEYS; key++) {
        if (call_count(call, key) && !call_count(call, first + RAMP_SHAPE) &&
            !call_integer(call, first + RAMP_SHAPE))
            return fail(error, ERROR_INVALID, "%s: %s needs ramp=linear or ramp=radial",
                        call->effect->name, effect_parameter_at(call->effect, key)->name);
    }
    return true;
}

/* The pixels of `span` at which a linear ramp can lie from `low` to `high`. It is 0 at `origin`,
 * and rises by `rise`. The other axis adds between `other[0]` and `other[1]`. */
static struct span span_of_band(struct span span, float origin, float rise, vec2 other, float low,
                                float high)
{
    float first = low - fmaxf(other[0], other[1]), last = high - fminf(other[0], other[1]);
    if (rise == 0)
        return first <= 0 && last >= 0 ? span : (struct span){0};
    vec2 ends = origin + vec2(first, last) / rise;
    float start = (float)span.start, end = (float)span.end;
    return (struct span){(int)fminf(fmaxf(fminf(ends[0], ends[1]) - 1, start), end),
                         (int)fmaxf(fminf(fmaxf(ends[0], ends[1]) + 2, end), start)};
}

/* A box around the pixels at which the ramp lies from `low` to `high`. */
static struct rect bounds_of_band(const struct ramp *ramp, struct rect frame, float low, float high)
{
    vec2 across = (vec2(frame.x.start, frame.x.end) - ramp->x) * ramp->per_x;
    vec2 down = (vec2(frame.y.start, frame.y.end) - ramp->y) * ramp->per_y;
    if (ramp->shape == RAMP_RADIAL) {
        across = down = vec2(0, 0);
        low = -high;
    }
    return (struct rect){span_of_band(frame.x, ramp->x, ramp->per_x, down, low, high),
                         span_of_band(frame.y, ramp->y, ramp->per_y, across, low, high)};
}

/* Fades to `strong` as the strength goes from `low` to `high`. Where the strength is past `last`,
 * the result is not used. */
static struct pass *fade(struct plan *plan, struct pass *weak, struct pass *strong,
                         const struct strength *strength, double low, double high, double last)
{
    struct region *band = plan_allocate(plan, 1, sizeof *band);
    struct pass *pass = plan_mix(plan, MIX_WITHIN, weak, strong);
    if (!band || !pass)
        return NULL;
    double start = strength->start, rest = 1 - start;
    pass->mix = (struct mix){MIX_WITHIN,
                             .regions = band,
                             .region_count = 1,
                             .ramp = strength->ramp,
                             .mask_low = (float)(start + rest * low),
                             .mask_high = (float)(start + rest * high)};
    struct rect bounds = weak->frame;
    if (strength->map)
        pass->inputs[pass->input_count++] = strength->map;
    else
        bounds = bounds_of_band(&strength->ramp, bounds, pass->mix.mask_low,
                                (float)(start + rest * last));
    *band = region_of(bounds);
    return rect_is_empty(bounds) ? weak : pass;
}

struct pass *fade_by_strength(struct plan *plan, struct pass *weak, struct pass *strong,
                              const struct strength *strength)
{
    return weak == strong ? weak : fade(plan, weak, strong, strength, 0, 1, INFINITY);
}

/* Each pixel fades between the two nearest of a ladder of blurs. */
struct pass *progressive_blur(struct plan *plan, struct pass *input, double sigma,
                              const struct strength *strength)
{
    struct reach reach = plan->reach;
    struct pass *result = input;
    double below = 0;
    for (int rung = (int)ceil(log(fmax(sigma / LOWEST_RUNG, 1)) / log(RUNG_RATIO));
         result && sigma > 0 && rung >= 0; rung--) {
        double share = pow(RUNG_RATIO, -rung);
        plan->reach = reach;
        result = fade(plan, result, gaussian_blur(plan, input, share * sigma), strength, below,
                      share, rung ? share * RUNG_RATIO : INFINITY);
        below = share;
    }
    return result;
}
