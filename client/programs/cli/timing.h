/* Times whole round trips of one request. */
#pragma once

#include "cli/cli.h"

#define TIMING_MOST_FRAMES 2000

struct timing {
    int frames;
    double median_ms, p99_ms;
    double gpu_ms; /* the median of the GPU's own timer, or 0 if it has none */
};

/* Repeats the request, which has an output, at least `least` times and for at least `run_ms`. */
bool time_request(struct blurd *blurd, const struct blurd_request *request, int least,
                  double run_ms, int timeout_ms, struct timing *timing, struct blurd_error *error);
