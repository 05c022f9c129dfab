/* Where a drawing, such as an SVG, lands in the pixels that it is decoded to. */
#pragma once

/* A point of the drawing, in its own pixels, is scaled and then shifted. */
struct drawing {
    double scale_x, scale_y, x, y;
};
