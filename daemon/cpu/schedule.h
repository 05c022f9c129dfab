/* Decides which passes the CPU executor stores whole, and how each is cut into tiles.
 *
 * A pass is recomputed inside its reader's tiles unless their overlap makes that dearer than a trip
 * through memory. Nothing here depends on the number of threads, so neither do the pixels. */
#pragma once

#include "plan/plan.h"

/* Writes one rectangle, tile by tile: a stored pass, or an output. */
struct stage {
    const struct pass *pass;
    const struct plan_output *output; /* NULL for a stored pass */
    struct rect rect;
    int tile_width, tile_height;

    int last_stage; /* that reads the stored pass */
};

struct schedule {
    int stage_count;
    struct stage *stages; /* in the order to run them; they live in the plan */
};

bool schedule_build(struct schedule *schedule, struct plan *plan, struct error *error);

int stage_tile_count(const struct stage *stage);
struct rect stage_tile(const struct stage *stage, int index);
