/* Where a picture is: scaled and turned about a pivot, then shifted. */
#pragma once

#include "effects/effect.h"

#include <math.h>

struct pose {
    double x, y, degrees, scale_x, scale_y;
};

#define PIVOT_PARAMETER(axis)                                                                      \
    {                                                                                              \
        .name = "pivot-" axis, .type = PARAMETER_NUMBER, .unit = "pixels", .min = -IMAGE_MAX_SIDE, \
        .max = IMAGE_MAX_SIDE, .optional = true,                                                   \
        .help = "The picture turns and scales about this " axis                                    \
                ", by default its centre's. The pivot may lie outside the picture."                \
    }

/* Reads the pivot, which defaults to the centre. `first` is the key for x, and that for y
 * follows. */
static inline struct point call_pivot(const struct call *call, int first, struct rect frame)
{
    return (struct point){
        call_count(call, first) ? call_number(call, first) : rect_width(frame) / 2.0,
        call_count(call, first + 1) ? call_number(call, first + 1) : rect_height(frame) / 2.0};
}

/* The transform from positions in the posed picture back to those in the frame. */
static inline struct affine pose_undo(struct pose pose, struct point pivot)
{
    double c = cos(pose.degrees * M_PI / 180), s = sin(pose.degrees * M_PI / 180);
    struct affine undo = {.xx = c / pose.scale_x,
                          .xy = s / pose.scale_x,
                          .yx = -s / pose.scale_y,
                          .yy = c / pose.scale_y};
    struct point moved = affine_apply(&undo, pivot.x + pose.x, pivot.y + pose.y);
    undo.x0 = pivot.x - moved.x;
    undo.y0 = pivot.y - moved.y;
    return undo;
}
