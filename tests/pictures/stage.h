/* Scenes of flat, textured cut-outs in motion, rendered with their true velocity and true blur. */
#pragma once

#include "pictures/picture.h"

#define STAGE_MAX_ACTORS 200

enum outline {
    OUTLINE_NONE,
    OUTLINE_DISC,
    OUTLINE_BOX,
    OUTLINE_FENCE,
    OUTLINE_FLOOR /* all that lies below it */
};

/* Positions are at time 0, and rates are per frame. */
struct actor {
    enum outline outline;
    double half_width, half_height; /* a fence has bars of this half width, this far apart */
    double x, y, across, down;
    double turn, growth; /* radians, and the logarithm of the scale */
    double parallax;     /* how much faster each lower row goes across, as on a floor */
    double fall;         /* how much `down` grows each frame */
};

struct stage {
    int width, height;
    bool blends; /* a silhouette's vectors are a mean of both sides, as a path tracer's are */
    int count;
    struct actor actors[STAGE_MAX_ACTORS]; /* back to front */
};

/* ball, fence, pan, swarm, dart, crossing, approach, sprite, throw, glide, and street, which is as
 * a camera that tracks a car sees it. */
struct stage stage_named(const char *name, int width, int height);

struct picture stage_frame(const struct stage *stage, double time);
struct picture stage_exposure(const struct stage *stage, double open, double close);
/* Opaque: the motion since the frame before in red and green, or the depth in red. */
struct picture stage_velocity(const struct stage *stage, double time);
struct picture stage_depth(const struct stage *stage, double time);

/* Adds noise of that deviation to a map, and replaces that share of its vectors by random ones. */
void stage_spoil(struct picture map, double deviation, double wrong_share);
