/* The timers for systemd's watchdog and for trimming idle memory. */
#include "server/upkeep.h"

#include <systemd/sd-daemon.h>

static void on_watchdog(uv_timer_t *timer)
{
    struct upkeep *upkeep = container_of(timer, struct upkeep, watchdog);
    if (runner_stalled_ms(upkeep->renderer->runner) < upkeep->watchdog_ms / 2)
        sd_notify(0, "WATCHDOG=1");
}

static void on_rest(uv_timer_t *timer)
{
    struct upkeep *upkeep = container_of(timer, struct upkeep, rest);
    codec_pool_trim(upkeep->renderer->codecs);
    runner_trim(upkeep->renderer->runner);
}

void upkeep_start(struct upkeep *upkeep, struct renderer *renderer, bool notifies)
{
    upkeep->renderer = renderer;
    uv_timer_init(renderer->loop, &upkeep->watchdog);
    uv_timer_init(renderer->loop, &upkeep->rest);
    /* Each round frees what has not been used since the one before. */
    uint64_t period = (uint64_t)limit_of(LIMIT_IDLE), microseconds;
    uv_timer_start(&upkeep->rest, on_rest, period, period);
    if (notifies && sd_watchdog_enabled(1, &microseconds) > 0) {
        upkeep->watchdog_ms = microseconds / 1000;
        uv_timer_start(&upkeep->watchdog, on_watchdog, 0, upkeep->watchdog_ms / 4 + 1);
    }
}

void upkeep_close(struct upkeep *upkeep)
{
    if (!upkeep->renderer)
        return;
    uv_close((uv_handle_t *)&upkeep->watchdog, NULL);
    uv_close((uv_handle_t *)&upkeep->rest, NULL);
}
