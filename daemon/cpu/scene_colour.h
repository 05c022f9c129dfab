/* A scene's colours, one pixel at a time. */
#pragma once

#include "cpu/kernels/simd.h"
#include "cpu/scene.h"

static inline pixel colour_at(const struct scene *scene, int which, int x, int y)
{
    return CONST_PIXEL(view_at(&scene->layers[which].colour, x, y));
}

static inline pixel distance(pixel a, pixel b)
{
    return vec_abs(a - b);
}

static inline float largest(pixel value)
{
    float a = value[0] > value[1] ? value[0] : value[1],
          b = value[2] > value[3] ? value[2] : value[3];
    return a > b ? a : b;
}
