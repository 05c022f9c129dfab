/* Questions about a request that render nothing. */
#include "lib/render.h"

/* Half of them are evenly spread. The others close in on `from`, since algorithms change with a
 * strength's order of magnitude. */
#define STEPS 96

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

bool blurd_warm_up(struct blurd *blurd, const struct blurd_request *request,
                   struct blurd_chain *chain, size_t effect, const char *key, double from,
                   double to, struct blurd_error *error)
{
    struct blurd_request step;
    if (!read_sized(&step, sizeof step, request, "blurd_request", error))
        return false;
    step.size = sizeof step;
    step.chain = chain;
    struct blurd_result result;
    double share = 1;
    for (int i = 0; i <= 2 * STEPS; i++) {
        share = i > STEPS ? share : 1;
        double value =
            i <= STEPS ? to + (from - to) * i / STEPS : from + (to - from) * (share *= 0.93);
        if (!blurd_chain_set_number(chain, effect, key, i == STEPS ? from : value, error) ||
            !render_and_wait(blurd, &step, BLURD__MODE__MODE_WARM_UP, &result, error))
            return false;
    }
    return blurd_chain_set_number(chain, effect, key, from, error);
}
