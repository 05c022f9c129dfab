/* Pictures made with motion that is estimated from the frames. estimate.h finds the motion,
 * shaders/flow/ has the steps, and docs/estimation.md the method. */
#pragma once

#include "plan/plan.h"

struct footage {
    struct pass *previous, *current, *next; /* one of the neighbours may be NULL */
    /* What plan_pair made of the current frame and each of those, or NULL to estimate it. */
    struct pass *previous_pair, *next_pair;
    /* The same for the two frames beyond an in-between: the neighbour that it lies toward, and that
     * one's other neighbour. With all three pairs its paths bend. */
    struct pass *outer_pair;
    double most_pixels; /* of the finest level that is searched */
    bool finds_overlays;
    bool is_exposed;   /* plan_flow_blur sets it */
    struct pass *mask; /* black at an overlay, or NULL */
};

/* The way since the previous frame: as numbers in an opaque picture, or on a colour wheel. */
struct pass *plan_flow(struct plan *plan, struct footage footage, bool as_wheel);

/* Both flows between the current frame and the previous one, or else the next, at the size of the
 * finest level. */
struct pass *plan_pair(struct plan *plan, struct footage footage);
/* How many times smaller than a frame such a pair is, or 0 if it cannot be of that frame. */
int pair_scale(struct rect pair, struct rect frame);

/* The exposure between two times, in frames. */
struct pass *plan_flow_blur(struct plan *plan, struct footage footage, double open, double close);

/* The frame at a time between -1 and 1, on the side of a neighbour that it has. */
struct pass *plan_in_between(struct plan *plan, struct footage footage, double time);
