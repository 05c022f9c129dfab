/* Times the round trips of one request. */
#pragma once

#include "cli/cli.h"

#define TIMING_MAX_FRAMES 2000

struct timing {
    int frames;
    double median_ms, p99_ms;
    double gpu_ms; /* the median of the GPU's own timer, or 0 if it has none */
};

/* Repeats the request, which must have an output, at least `min_frames` times and for at least
 * `run_ms`, but no more than TIMING_MAX_FRAMES times. */
bool time_request(struct blurd *blurd, const struct blurd_request *request, int min_frames,
                  double run_ms, int timeout_ms, struct timing *timing, struct blurd_error *error);
