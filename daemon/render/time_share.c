/* Fair queueing of the render thread's time. */
#include "render/time_share.h"

#include <stddef.h>

/* How far ahead of the others a client may come back from a rest: enough for a whole frame. */
#define CREDIT_NANOSECONDS 30000000
/* How far a short task may go ahead of longer ones. */
#define LEAD_NANOSECONDS 5000000

static int64_t min_int64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Time spent resting or queueing earns only a little credit, and the less the longer the client's
 * last task took. So frames go before bursts of larger work. */
static void catch_up(struct time_share *share)
{
    int64_t earliest =
        share->parent->clock - CREDIT_NANOSECONDS + min_int64(share->last_took, CREDIT_NANOSECONDS);
    share->used = share->used > earliest ? share->used : earliest;
}

void time_share_add_task(struct time_share *leaf)
{
    for (struct time_share *share = leaf; share->parent; share = share->parent) {
        if (share->tasks++ > 0)
            continue;
        /* A newcomer has had no time yet, whatever the clock says. */
        share->used = share->last_took ? share->used : INT64_MIN;
        catch_up(share);
        LIST_INSERT_HEAD(&share->parent->active, share, link);
    }
}

void time_share_remove_task(struct time_share *leaf, int64_t took)
{
    for (struct time_share *share = leaf; share->parent; share = share->parent) {
        share->last_took = took ? took : share->last_took;
        catch_up(share);
        if (--share->tasks > 0)
            continue;
        LIST_REMOVE(share, link);
        /* What a client used while nobody waited is no debt. */
        if (LIST_EMPTY(&share->parent->active) && share->used > share->parent->clock)
            share->parent->clock = share->used;
    }
}

void time_share_spend(struct time_share *leaf, int64_t took)
{
    for (struct time_share *share = leaf; share->parent; share = share->parent)
        share->used += took;
}

static int64_t due(const struct time_share *share)
{
    return share->used + min_int64(share->expected, LEAD_NANOSECONDS);
}

struct time_share *time_share_next(struct time_share *root)
{
    struct time_share *chosen = root;
    while (!LIST_EMPTY(&chosen->active)) {
        struct time_share *share, *best = LIST_FIRST(&chosen->active);
        LIST_FOREACH (share, &chosen->active, link)
            best = due(share) <= due(best) ? share : best;
        chosen->clock = best->used > chosen->clock ? best->used : chosen->clock;
        chosen = best;
    }
    return chosen == root ? NULL : chosen;
}
