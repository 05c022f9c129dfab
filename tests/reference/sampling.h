/* Reading a picture between its pixels and past its edges. */
#pragma once

#include "reference/reference.h"

#include <math.h>

/* The pixel that shows at `index` on a side of that length, or -1 for none. */
static inline int shown_index(int index, int length, enum blurd_edge edge)
{
    if (index >= 0 && index < length)
        return index;
    int laps = (int)floor((double)index / length), rest = index - laps * length;
    switch (edge) {
    case BLURD_EDGE_CLAMP:
        return index < 0 ? 0 : length - 1;
    case BLURD_EDGE_MIRROR:
        return laps % 2 ? length - 1 - rest : rest;
    case BLURD_EDGE_WRAP:
        return rest;
    default:
        return -1;
    }
}

/* Adds `weight` times the bilinear sample at (x, y). */
static inline void add_sample(double sum[4], struct picture picture, enum blurd_edge edge, double x,
                              double y, double weight)
{
    if (x >= 0.5 && y >= 0.5 && x < picture.width - 0.5 && y < picture.height - 0.5) {
        int column = (int)(x - 0.5), row = (int)(y - 0.5);
        double right = x - 0.5 - column, low = y - 0.5 - row;
        const float *upper = picture_at(picture, column, row),
                    *lower = picture_at(picture, column, row + 1);
        for (int c = 0; c < 4; c++)
            sum[c] += weight * ((1 - low) * ((1 - right) * upper[c] + right * upper[4 + c]) +
                                low * ((1 - right) * lower[c] + right * lower[4 + c]));
        return;
    }
    double left = floor(x - 0.5), top = floor(y - 0.5);
    double across = x - 0.5 - left, down = y - 0.5 - top;
    for (int corner = 0; corner < 4; corner++) {
        int column = shown_index((int)left + corner % 2, picture.width, edge);
        int row = shown_index((int)top + corner / 2, picture.height, edge);
        double share = (corner % 2 ? across : 1 - across) * (corner / 2 ? down : 1 - down);
        for (int c = 0; column >= 0 && row >= 0 && c < 4; c++)
            sum[c] += weight * share * picture_at(picture, column, row)[c];
    }
}

static inline void set_pixel(struct picture picture, int x, int y, const double value[4])
{
    for (int c = 0; c < 4; c++)
        picture_at(picture, x, y)[c] = (float)value[c];
}
