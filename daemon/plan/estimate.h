/* The passes that estimate the flows between two or three frames. flow.c makes pictures of them. */
#pragma once

#include "plan/flow.h"
#include "shaders/flow/layout.h"

#define MOST_LEVELS 12

/* One frame's luma. */
struct pyramid {
    struct pass *octaves[SOFT_BANDS]; /* at the frame's own size, and at each half of that */
    int count;
    struct pass *levels[MOST_LEVELS]; /* those that are searched, finest first */
};

struct estimate {
    struct plan *plan;
    Flow settings; /* of the next step; those of the finest level, once estimate_flows returns */
    bool finds_overlays;
    struct pyramid frames[3]; /* the current one, its neighbour, and with two of those the next */
    struct pass *bounds;
    /* With three frames, from the current one to each of the others. With two, there and back. */
    struct pass *flows[2];
    struct pass *verdict;
};

/* `inputs` goes by role. A step that fails makes the plan fail, so later ones need no care. */
struct pass *estimate_step(struct estimate *estimate, int step, struct rect frame,
                           struct pass *const inputs[FLOW_INPUTS]);

#define STEP(step, frame, ...) \
    estimate_step(estimate, step, frame, (struct pass *[FLOW_INPUTS]){__VA_ARGS__})

static inline struct rect shrunk(struct rect frame, int ratio)
{
    return rect_of_size(divide_up(rect_width(frame), ratio), divide_up(rect_height(frame), ratio));
}

/* Fills in all of `estimate`. Returns false if the plan has failed. */
bool estimate_flows(struct estimate *estimate, struct plan *plan, struct footage footage);

/* The mask of overlays, or NULL if none are looked for. `motion` is the first flow, or a map. */
struct pass *estimate_overlays(struct estimate *estimate, struct pass *motion);
