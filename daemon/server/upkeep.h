/* What the daemon does by the clock: it tells systemd that it is alive, and gives back the memory
 * that no request has used for a while. */
#pragma once

#include "render/job.h"

struct upkeep {
    uv_timer_t watchdog, rest;
    struct renderer *renderer;
    uint64_t watchdog_ms;
};

/* `notifies` is false where systemd's variables are meant for another process. */
void upkeep_start(struct upkeep *upkeep, struct renderer *renderer, bool notifies);
/* Accepts a zeroed struct. */
void upkeep_close(struct upkeep *upkeep);
