/* What the daemon has done since it started. It is for the event loop's thread alone. */
#pragma once

#include "base/error.h"
#include "proto/channel.h"

#include <stdint.h>

#define STATS_WINDOW 1024

struct stats {
    uint64_t started; /* as uv_hrtime gives it */
    int64_t clients, in_flight;
    uint64_t connections, renders, errors[ERROR_DEADLINE + 1];
    uint64_t missed_frames; /* as clients report them */
    uint64_t timed;
    float latencies[STATS_WINDOW]; /* the latest successful renders' times, in milliseconds */
};

static inline void stats_time_render(struct stats *stats, uint64_t nanoseconds)
{
    stats->latencies[stats->timed++ % STATS_WINDOW] = (float)nanoseconds / 1e6F;
}

/* Sends the figures. Returns what channel_send does. */
int reply_stats(struct channel *channel, uint64_t id, const struct stats *stats);
