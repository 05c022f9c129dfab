/* The passes that estimate optical flow between two or three frames. flow.c makes pictures from the
 * flows. */
#pragma once

#include "plan/flow.h"
#include "shaders/flow/layout.h"

#define MAX_PYRAMID_LEVELS 12

/* One frame's luma at several resolutions. */
struct pyramid {
    struct pass *octaves[SOFT_BANDS];        /* at full size, and then halved each time */
    int count;                               /* the number of `levels` */
    struct pass *levels[MAX_PYRAMID_LEVELS]; /* the levels that are searched, finest first */
};

/* The state of one estimation while its passes are being added. */
struct estimate {
    struct plan *plan;
    Flow settings; /* for the next step; after estimate_flows, those of the finest level */
    bool finds_overlays;
    struct pyramid frames[3]; /* current and neighbour, or current, previous, next */
    struct pass *bounds;      /* where the picture lies inside any black bars */
    /* With three frames, from the current one to each of the others. With two, there and back. */
    struct pass *flows[2];
    struct pass *verdict; /* says which neighbours lie beyond a cut or a flash */
};

/* Adds a step with the current settings. `inputs` is indexed by role. A failure makes the plan
 * fail, so later steps need no checks. */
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
