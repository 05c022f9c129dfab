/* Repeats a request, and takes the median and the 99th percentile of its times. */
#include "cli/timing.h"

#include <math.h>
#include <poll.h>
#include <stdlib.h>

struct outcome {
    bool done;
    double gpu_ms;
    struct blurd_error error;
};

static void on_frame(void *user, const struct blurd_result *result)
{
    struct outcome *outcome = user;
    *outcome = (struct outcome){true, (double)result->gpu_nanoseconds / 1e6,
                                result->error ? *result->error : (struct blurd_error){0}};
}

static bool render_frame(struct blurd *blurd, const struct blurd_request *request, int timeout_ms,
                         double *gpu_ms, struct blurd_error *error)
{
    /* Static, since after a timeout the callback comes only when the connection is closed. */
    static struct outcome outcome;
    outcome = (struct outcome){.error = {BLURD_ERROR_TIMEOUT, "the daemon did not answer in time"}};
    if (!blurd_submit(blurd, request, on_frame, &outcome, error))
        return false;
    while (!outcome.done && poll(&(struct pollfd){blurd_fd(blurd), POLLIN, 0}, 1, timeout_ms))
        blurd_dispatch(blurd, NULL);
    *gpu_ms = outcome.gpu_ms;
    *error = outcome.error;
    return !error->code;
}

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

bool time_request(struct blurd *blurd, const struct blurd_request *request, int min_frames,
                  double run_ms, int timeout_ms, struct timing *timing, struct blurd_error *error)
{
    double times[TIMING_MAX_FRAMES], gpu_times[TIMING_MAX_FRAMES], total = 0;
    int frames = 0;
    do {
        double start = cli_now_ms();
        if (!render_frame(blurd, request, timeout_ms, &gpu_times[frames], error))
            return false;
        total += times[frames++] = cli_now_ms() - start;
    } while (frames < TIMING_MAX_FRAMES && (frames < min_frames || total < run_ms));
    qsort(times, (size_t)frames, sizeof *times, by_value);
    qsort(gpu_times, (size_t)frames, sizeof *gpu_times, by_value);
    *timing = (struct timing){frames, times[frames / 2], times[(int)ceil(0.99 * frames) - 1],
                              gpu_times[frames / 2]};
    return true;
}
