/* The samples of an RGBA8, RGBA16 or RGBA32F image, as floats. */
#pragma once

#include "image/image.h"

#include <math.h>

/* As a channel of sample_set, this stands for red, green and blue at once. */
#define GREY (-1)

static inline float sample_get(const struct image *image, int x, int y, int channel)
{
    const void *pixel = image_at(image, x, y);
    if (image->format == PIXEL_RGBA32F)
        return ((const float *)pixel)[channel];
    if (image->format == PIXEL_RGBA16)
        return (float)((const uint16_t *)pixel)[channel] / UINT16_MAX;
    return (float)((const uint8_t *)pixel)[channel] / UINT8_MAX;
}

static inline void sample_set(const struct image *image, int x, int y, int channel, float value)
{
    void *pixel = image_at(image, x, y);
    float share = value > 1 ? 1 : value > 0 ? value : 0;
    for (int c = max_int(channel, 0); c <= (channel == GREY ? 2 : channel); c++) {
        if (image->format == PIXEL_RGBA32F)
            ((float *)pixel)[c] = value;
        else if (image->format == PIXEL_RGBA16)
            ((uint16_t *)pixel)[c] = (uint16_t)lrintf(share * UINT16_MAX);
        else
            ((uint8_t *)pixel)[c] = (uint8_t)lrintf(share * UINT8_MAX);
    }
}
