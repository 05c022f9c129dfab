/* The keys and the geometry of the centre that zoom and spin share. */
#pragma once

#include "effects/effect.h"

#include <math.h>

/* In pixels: how much further than the path a cascade's bilinear taps may spread a change. */
#define CASCADE_REACH_MARGIN 8

#define CENTRE_PARAMETER(axis, side)                                                             \
    {                                                                                            \
        .name = (axis), .type = PARAMETER_NUMBER, .min = -1, .max = 2, .fallback = 0.5,          \
        .help =                                                                                  \
            "The centre lies at this fraction of the " side ". It may lie outside the picture.", \
    }

static inline struct point centre_of(const struct pass *input, double x, double y)
{
    return (struct point){x * rect_width(input->frame), y * rect_height(input->frame)};
}

/* The distance to the furthest corner, where streaks are longest. */
static inline double centre_reach(const struct pass *input, struct point centre)
{
    return hypot(fmax(centre.x, rect_width(input->frame) - centre.x),
                 fmax(centre.y, rect_height(input->frame) - centre.y));
}
