/* A line of pixels along a straight side of a pane of glass. */
#pragma once

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/strip.h"

#ifdef FIXED_POINT
#define CHANNELS_OF(part) 0, 2, 4, 6, 0, 2, 4, 6
#define ALPHAS_OF(part)                                                             \
    8 * (part) + 3, 8 * (part) + 3, 8 * (part) + 3, 8 * (part) + 3, 8 * (part) + 7, \
        8 * (part) + 7, 8 * (part) + 7, 8 * (part) + 7
#else
#define CHANNELS_OF(part) 0, 1, 2, 3
#define ALPHAS_OF(part) 4 * (part) + 3, 4 * (part) + 3, 4 * (part) + 3, 4 * (part) + 3
#endif

/* with_shine of shaders/rays.h, on the sums of a few rows. */
static void refract(float *to, const float *from, const struct refraction *how, int count)
{
    strip weights[MAX_REFRACTED_ROWS], shine = strip_weight(how->shine);
    for (int n = 0; n < how->row_count; n++) {
        const float *own = how->rows[n].weights;
        strip held = strip_weights((vec)EACH_PIXEL(own[0], own[1], own[2], own[3]));
        weights[n] = __builtin_shufflevector(held, held, EACH_PART(CHANNELS_OF));
    }
    for (ptrdiff_t x = 0; x < count; x += STRIP_PIXELS) {
        int pixels = min_int(count - (int)x, STRIP_PIXELS);
        const float *at = from + PITCH * x;
        strip base = strip_base(at + how->rows->offset, pixels), sum = base;
        for (int n = 0; n < how->row_count; n++)
            sum += strip_times(weights[n], strip_load(at + how->rows[n].offset, pixels) - base);
        strip white = __builtin_shufflevector(sum, sum, EACH_PART(ALPHAS_OF));
        strip room = strip_positive(white - sum);
        if (!how->is_bright)
            sum = white - room;
        strip_store(to + PITCH * x, sum + strip_times(shine, room), pixels);
    }
}
