/* The calls that send a render request but write no pixels: reach, size and warm-up. */
#include "lib/chain.h"
#include "lib/render.h"

#include <math.h>
#include <string.h>

/* A warm-up tries STEPS evenly spread values, then `from`, then STEPS more that close in on `from`
 * geometrically, since algorithms change with a strength's order of magnitude. */
#define STEPS 96
/* The ratio of those geometric steps: together they span three orders of magnitude. */
#define STEP_RATIO 0.93
/* Seconds that the clock advances each step, since what a shake needs depends on the stretch of its
 * path. */
#define CLOCK_STEP 0.618

bool blurd_get_reach(struct blurd *blurd, const struct blurd_request *request, uint32_t *x,
                     uint32_t *y, struct blurd_error *error)
{
    struct blurd_result result;
    if (!render_and_wait(blurd, request, BLURD__MODE__MODE_MEASURE, &result, error))
        return false;
    *x = result.reach_x;
    *y = result.reach_y;
    return true;
}

bool blurd_get_size(struct blurd *blurd, const struct blurd_request *request, uint32_t *width,
                    uint32_t *height, struct blurd_error *error)
{
    struct blurd_result result;
    if (!render_and_wait(blurd, request, BLURD__MODE__MODE_MEASURE, &result, error))
        return false;
    *width = result.width;
    *height = result.height;
    return true;
}

static bool takes_integers(const struct blurd_effect *effect, const char *key)
{
    for (size_t i = 0; effect && effect->parameters[i]; i++) {
        if (*key ? strcmp(effect->parameters[i]->name, key) == 0 : i == 0)
            return effect->parameters[i]->type == BLURD_TYPE_INTEGER;
    }
    return false;
}

bool blurd_warm_up(struct blurd *blurd, const struct blurd_request *request,
                   struct blurd_chain *chain, size_t effect, const char *key, double from,
                   double to, struct blurd_error *error)
{
    struct blurd_request step;
    const struct blurd_effect *const *effects;
    if (!read_sized(&step, sizeof step, request, "blurd_request", error) ||
        !blurd_chain_set_number(chain, effect, key, from, error) ||
        !(effects = blurd_describe(blurd, error)))
        return false;
    bool is_integer = takes_integers(description_of(effects, chain->effects[effect]), key);
    step.size = sizeof step;
    step.chain = chain;
    struct blurd_result result;
    double share = 1;
    for (int i = 0; i <= 2 * STEPS; i++, step.clock += CLOCK_STEP) {
        double value = i < STEPS    ? to + (from - to) * i / STEPS
                       : i == STEPS ? from
                                    : from + (to - from) * (share *= STEP_RATIO);
        if (is_integer && fabs(value) < 0x1p62)
            value = (double)(int64_t)value;
        if (!blurd_chain_set_number(chain, effect, key, value, error) ||
            !render_and_wait(blurd, &step, BLURD__MODE__MODE_WARM_UP, &result, error))
            return false;
    }
    return blurd_chain_set_number(chain, effect, key, from, error);
}
