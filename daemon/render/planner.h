/* Finds a thread for making a job's plans. Nearly all take microseconds, and are made at once. One
 * that takes longer is begun again on another thread, and if it is very long, on a third, so that
 * nothing waits behind a plan far longer than itself. Every function here is called, and `done` is
 * called back, on the event loop's thread. */
#pragma once

#include "plan/allowance.h"

#include <sys/queue.h>
#include <uv.h>

/* One client's place in the lanes. Initialise it to zero. */
struct planner_share {
    uint64_t turn; /* the value of planner->turns when the client was last served */
};

struct planning {
    struct planner_share *owner;
    struct allowance allowance;
    /* Makes the plans. It may be called on any thread, and again after the allowance has timed
     * out. */
    bool (*plan)(struct planning *planning, struct error *error);
    void (*done)(struct planning *planning);
    struct error error; /* its code is 0 after success */

    TAILQ_ENTRY(planning) link;
    struct planner_lane *lane;
};

struct planner_lane {
    struct planner *planner;
    uint64_t nanoseconds; /* the CPU time that a plan gets in this lane; 0 for no limit */
    TAILQ_HEAD(, planning) waiting;
    struct planning *running;
    uv_work_t work;
};

struct planner {
    uv_loop_t *loop;
    uint64_t turns;
    uint64_t busy_until; /* when the loop will have made up for its own time spent planning */
    struct planner_lane lanes[2];
};

void planner_init(struct planner *planner, uv_loop_t *loop);

/* Both return whether the planning is still under way. If it is, `done` will be called once. */
bool planner_start(struct planner *planner, struct planning *planning);
bool planner_cancel(struct planning *planning);
