/* Blur along a velocity map: what both executors work from.
 *
 * A smear averages each pixel along its own vector. An exposure rebuilds the scene at many instants
 * and averages those, in these steps:
 *
 *   order   Without a depth map, work out which surfaces are in front.
 *   grade   Rank the pixels on a silhouette's fringe last, as they hold some of its colour, and
 *           measure how each surface stretches.
 *   land    Move the current frame back to time -1. What that leaves unexplained in the previous
 *           frame has since been hidden. If too little matches, there was a cut.
 *   guess   Give each hidden pixel the motion of a neighbour under which it would be hidden.
 *   expose  At each instant, scatter both frames' vectors to where their pixels then are, nearest
 *           first, and gather colour through the winners.
 *   fill    Paint in from the background what neither frame shows. */
#pragma once

#include "plan/pass.h"
#include "shaders/exposure/tuning.glsl"

/* The range of the vectors of the moving pixels in some part of a frame. */
struct bounds {
    float low[2], high[2];
};

#define BOUNDS_EMPTY \
    ((struct bounds){{LONGEST_VECTOR, LONGEST_VECTOR}, {-LONGEST_VECTOR, -LONGEST_VECTOR}})

static inline bool bounds_is_empty(const struct bounds *bounds)
{
    return bounds->low[0] > bounds->high[0];
}

static inline bool bounds_is_uniform(const struct bounds *bounds)
{
    return bounds->low[0] == bounds->high[0] && bounds->low[1] == bounds->high[1];
}

static inline void bounds_include(struct bounds *bounds, const struct bounds *other)
{
    for (int axis = 0; axis < 2; axis++) {
        bounds->low[axis] =
            other->low[axis] < bounds->low[axis] ? other->low[axis] : bounds->low[axis];
        bounds->high[axis] =
            other->high[axis] > bounds->high[axis] ? other->high[axis] : bounds->high[axis];
    }
}

/* Every pixel that those of `rect` can touch between two times. The bounds are not empty. */
struct rect bounds_sweep(const struct bounds *bounds, struct rect rect, float from, float to);

int exposure_instants(const struct exposure *exposure, const struct bounds *bounds);

static inline float exposure_time(const struct exposure *exposure, int instant, int instants)
{
    return (float)(exposure->open +
                   (exposure->close - exposure->open) * (instant + 0.5) / instants);
}

/* How much of a moving pixel's colour is taken from the previous frame, where that shows it too.
 * Only a single instant is sharp enough to gain from it. */
float exposure_previous_share(const struct exposure *exposure);

/* A row of a map, in pixels. Vectors that are not finite, or unknown, come as 0. */
void exposure_read_vectors(const struct exposure *exposure, const struct image *map, int x, int y,
                           int count, float *across, float *down);

/* What is taken for the background's motion: the median vector, if much of the frame shares it.
 * Otherwise the scene is taken for one of parallax, where the furthest things stand still. */
struct point exposure_common_motion(const struct exposure *exposure);

/* Pixels that landed in the previous frame, and those of them that did not match: still, moving. */
struct match_counts {
    int64_t landed[2], differing[2];
};

bool exposure_is_cut(const struct match_counts *counts);
