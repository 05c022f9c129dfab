/* Makes plans on the event loop, or in a short and a long lane of libuv's thread pool. */
#include "render/planner.h"

#include "base/util.h"

/* How long a plan may hold up the event loop before it moves to a lane. */
#define LOOP_NANOSECONDS 1000000
/* In a flood of plans, once the loop is this far behind, it gives each only FLOODED_NANOSECONDS. */
#define MAX_BEHIND_NANOSECONDS 8000000
#define FLOODED_NANOSECONDS 30000
/* A plan that takes longer than this starts again in the lane with no limit. */
#define SHORT_LANE_NANOSECONDS 30000000
/* Planning counts this many times over, so a loop that spends over a quarter of its time on it
 * falls behind. */
#define BUSY_FACTOR 4

void planner_init(struct planner *planner, uv_loop_t *loop)
{
    *planner = (struct planner){.loop = loop, .lanes[0].nanoseconds = SHORT_LANE_NANOSECONDS};
    for (int i = 0; i < COUNT_OF(planner->lanes); i++) {
        planner->lanes[i].planner = planner;
        TAILQ_INIT(&planner->lanes[i].waiting);
    }
}

static void attempt(struct planning *planning, uint64_t nanoseconds)
{
    allowance_start(&planning->allowance, nanoseconds);
    if (planning->plan(planning, &planning->error))
        planning->error.code = ERROR_NONE;
}

static void work(uv_work_t *request)
{
    struct planner_lane *lane = container_of(request, struct planner_lane, work);
    attempt(lane->running, lane->nanoseconds);
}

static void after_work(uv_work_t *request, int status);

/* If the lane is free, starts the first planning of the client that was served longest ago. */
static void dispatch(struct planner_lane *lane)
{
    if (lane->running)
        return;
    struct planning *planning;
    TAILQ_FOREACH (planning, &lane->waiting, link) {
        if (!lane->running || planning->owner->turn < lane->running->owner->turn)
            lane->running = planning;
    }
    if (!lane->running)
        return;
    TAILQ_REMOVE(&lane->waiting, lane->running, link);
    lane->running->owner->turn = ++lane->planner->turns;
    uv_queue_work(lane->planner->loop, &lane->work, work, after_work);
}

static void enqueue(struct planner_lane *lane, struct planning *planning)
{
    planning->lane = lane;
    TAILQ_INSERT_TAIL(&lane->waiting, planning, link);
    dispatch(lane);
}

static void after_work(uv_work_t *request, int status)
{
    (void)status;
    struct planner_lane *lane = container_of(request, struct planner_lane, work);
    struct planning *planning = lane->running;
    lane->running = NULL;
    if (planning->allowance.timed_out && !planning->allowance.cancelled)
        enqueue(lane + 1, planning);
    else
        planning->done(planning);
    dispatch(lane);
}

bool planner_start(struct planner *planner, struct planning *planning)
{
    uint64_t start = uv_hrtime();
    bool flooded = planner->busy_until > start + MAX_BEHIND_NANOSECONDS;
    attempt(planning, flooded ? FLOODED_NANOSECONDS : LOOP_NANOSECONDS);
    if (!flooded)
        planner->busy_until = (planner->busy_until > start ? planner->busy_until : start) +
                              BUSY_FACTOR * (uv_hrtime() - start);
    if (!planning->allowance.timed_out)
        return false;
    enqueue(planner->lanes, planning);
    return true;
}

bool planner_cancel(struct planning *planning)
{
    struct planner_lane *lane = planning->lane;
    planning->allowance.cancelled = true;
    if (lane->running != planning)
        TAILQ_REMOVE(&lane->waiting, planning, link);
    return lane->running == planning;
}
