/* Where a picture is: scaled and turned about its centre, then shifted. */
#pragma once

#include "effects/effect.h"

#include <math.h>

struct pose {
    double x, y, degrees, scale_x, scale_y;
};

/* From positions in the posed picture back to those in the frame. */
static inline struct affine pose_undo(struct pose pose, struct rect frame)
{
    double c = cos(pose.degrees * M_PI / 180), s = sin(pose.degrees * M_PI / 180);
    struct affine undo = {.xx = c / pose.scale_x,
                          .xy = s / pose.scale_x,
                          .yx = -s / pose.scale_y,
                          .yy = c / pose.scale_y};
    double x = rect_width(frame) / 2.0, y = rect_height(frame) / 2.0;
    struct point moved = affine_apply(&undo, x + pose.x, y + pose.y);
    undo.x0 = x - moved.x;
    undo.y0 = y - moved.y;
    return undo;
}
