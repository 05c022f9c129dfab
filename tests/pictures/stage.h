/* Scenes of flat, textured cut-outs in motion, rendered with their true velocity and true blur. */
#pragma once

#include "pictures/picture.h"

#define STAGE_MOST_ACTORS 200

enum outline {
    OUTLINE_NONE,
    OUTLINE_DISC,
    OUTLINE_BOX,
    OUTLINE_FENCE
};

/* Positions are at time 0, and rates are per frame. */
struct actor {
    enum outline outline;
    double half_width, half_height; /* a fence has bars of this half width, this far apart */
    double x, y, across, down;
    double turn, growth; /* radians, and the logarithm of the scale */
};

struct stage {
    int width, height;
    int count;
    struct actor actors[STAGE_MOST_ACTORS]; /* back to front */
};

/* ball, fence, pan, swarm, dart, crossing, approach, sprite, and for benchmarks, busy. */
struct stage stage_named(const char *name, int width, int height);

struct picture stage_frame(const struct stage *stage, double time);
struct picture stage_exposure(const struct stage *stage, double open, double close);
/* Opaque: the motion since the frame before in red and green, or the depth in red. */
struct picture stage_velocity(const struct stage *stage, double time);
struct picture stage_depth(const struct stage *stage, double time);
