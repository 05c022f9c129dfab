/* The accumulate effect: a weighted mean of the input and its sub-frames. */
#include "effects/effect.h"

#include <stdio.h>

#define MAX_FRAMES 64

enum {
    FRAME,
    WEIGHT
};

static const struct parameter parameters[] = {
    [FRAME] = {.name = "frame",
               .type = PARAMETER_IMAGE,
               .required = true,
               .repeats = MAX_FRAMES,
               .help = "Each frame is a sub-frame of the exposure, and has the input's size."},
    [WEIGHT] = {.name = "weight",
                .type = PARAMETER_NUMBER,
                .max = 1e6,
                .useful = 4,
                .fallback = 1,
                .repeats = MAX_FRAMES + 1,
                .help = "Give no weight, or one for the input and then one for each frame. The "
                        "weights are normalised."},
};

static bool check(const struct call *call, struct error *error)
{
    int frames = call_count(call, FRAME), weights = call_count(call, WEIGHT);
    if (weights && weights != frames + 1)
        return fail(error, ERROR_INVALID,
                    "accumulate: give no weight, or %d: the input's and then each frame's, not %d",
                    frames + 1, weights);
    double total = weights ? 0 : 1;
    for (int i = 0; i < weights; i++)
        total += call_argument(call, WEIGHT, i)->number;
    return total > 0 || fail(error, ERROR_INVALID, "accumulate: every weight is 0");
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    struct pass *passes[MAX_FRAMES + 1] = {input};
    double weights[MAX_FRAMES + 1];
    int count = call_count(call, FRAME) + 1;
    for (int i = 0; i < count; i++) {
        const struct argument *weight = call_argument(call, WEIGHT, i);
        weights[i] = weight ? weight->number : 1;
        if (i == 0)
            continue;
        const struct image *frame = call_argument(call, FRAME, i - 1)->image;
        char name[32];
        snprintf(name, sizeof name, "frame %d", i);
        if (!call_check_size(call, name, frame, input, &plan->error))
            return NULL;
        passes[i] = plan_source(plan, frame);
    }
    return plan_mean(plan, passes, weights, count);
}

const struct effect effect_accumulate = {
    .name = "accumulate",
    .summary = "Averages the input with sub-frames of the same exposure.",
    .example = "accumulate:frame=b.png,frame=c.png,weight=2,weight=1,weight=1",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .check = check,
    .draws = true,
    .is_stationary = true,
    .lower = lower,
};
