/* Pictures made with motion that is estimated from the frames. estimate.h finds the motion,
 * shaders/flow/ has the steps, and docs/estimation.md the method. */
#pragma once

#include "plan/plan.h"

/* The frames that motion is estimated from, and the options for that. */
struct footage {
    struct pass *previous, *current, *next; /* one of the neighbours may be NULL */
    /* plan_pair's results for the current frame and each neighbour, or NULL to estimate the
     * motion. */
    struct pass *previous_pair, *next_pair;
    /* For an in-between frame: the pair of the neighbour that it lies toward and the frame beyond
     * that neighbour. With all three pairs, paths are curved. */
    struct pass *outer_pair;
    double max_pixels; /* the maximum area of the finest level that is searched */
    bool finds_overlays;
    bool is_exposed;   /* the flows are for a motion blur; plan_flow_blur sets it */
    struct pass *mask; /* black where there is an overlay, or NULL */
};

/* Each pixel's motion since the previous frame: as numbers in an opaque picture, or on a colour
 * wheel. */
struct pass *plan_flow(struct plan *plan, struct footage footage, bool as_wheel);

/* Makes a pair: the flows in both directions between the current frame and the previous one, or
 * else the next, at the size of the finest level. */
struct pass *plan_pair(struct plan *plan, struct footage footage);
/* How many times smaller than `frame` a pair of this size is, or 0 if it cannot belong to that
 * frame. */
int pair_scale(struct rect pair, struct rect frame);

/* Motion blur with the shutter open from `open` to `close`, in frames from the current one. */
struct pass *plan_flow_blur(struct plan *plan, struct footage footage, double open, double close);

/* Interpolates the frame at a time from -1 to 1. The neighbour on that side must be given. */
struct pass *plan_in_between(struct plan *plan, struct footage footage, double time);
