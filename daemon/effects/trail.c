/* The trail effect: the mean of a stream's latest frames. */
#include "effects/effect.h"

#include <math.h>

enum {
    FRAMES
};

static const struct parameter parameters[] = {
    [FRAMES] = {.name = "frames",
                .type = PARAMETER_INTEGER,
                .min = 1,
                .max = HISTORY_MAX_FRAMES,
                .required = true,
                .help = "This many frames are averaged, the current one included. A stream's "
                        "first frames have fewer."},
};

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    int frames = call_integer(call, FRAMES);
    if (frames == 1 && !call->history)
        return input;
    if (!call->history) {
        error_set(&plan->error, ERROR_INVALID,
                  "trail: earlier frames are kept only in a stream (blurctl stream, or "
                  "blurd_stream_create); for separate images use accumulate");
        return NULL;
    }
    struct pass *passes[HISTORY_MAX_FRAMES] = {input};
    double weights[HISTORY_MAX_FRAMES];
    int count = min_int(
        frames, 1 + history_recall(call->history, plan, input, max_int(frames - 1, 1), passes + 1));
    plan_reach(plan, INFINITY, INFINITY);
    for (int i = 0; i < count; i++)
        weights[i] = 1;
    return plan_mean(plan, passes, weights, count);
}

const struct effect effect_trail = {
    .name = "trail",
    .summary = "Averages this frame with the ones before it in its stream.",
    .example = "trail:frames=4",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .frames_before = HISTORY_MAX_FRAMES - 1,
    .is_stationary = true,
    .lower = lower,
};
