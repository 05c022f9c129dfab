/* SIMD helpers for runs of pixels in planar form, with one vec for each channel. */
#pragma once

#include "cpu/flow/method.h"

/* One vec for each channel of VEC_FLOATS pixels. */
struct planes {
    vec of[4];
};

/* Loads every fourth pixel, as many as a vec holds. */
INLINE vec every_fourth(const vec4 *pixels)
{
#if VEC_PIXELS == 1
    return pixels[0];
#elif VEC_PIXELS == 2
    return _mm256_set_m128(pixels[4], pixels[0]);
#else
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(pixels[4], pixels[0])),
                              _mm256_set_m128(pixels[12], pixels[8]), 1);
#endif
}

INLINE struct planes planes_of(const vec4 *pixels)
{
    struct planes planes;
    UNROLL for (int i = 0; i < 4; i++) planes.of[i] = every_fourth(pixels + i);
    swap_channels(planes.of);
    return planes;
}

/* Stores the first `count` pixels of some planes, interleaved again. */
INLINE void store_planes(vec4 *to, struct planes planes, int count)
{
    swap_channels(planes.of);
    UNROLL for (int i = 0; i < VEC_FLOATS; i++)
    {
        if (count == VEC_FLOATS || i < count)
            to[i] = vec4(planes.of[i % 4][i / 4 * 4], planes.of[i % 4][i / 4 * 4 + 1],
                         planes.of[i % 4][i / 4 * 4 + 2], planes.of[i % 4][i / 4 * 4 + 3]);
    }
}

INLINE struct planes planes_at(int role, int x, int y)
{
    const vec4 *row = &READ(role, 0, clampi(y, 0, HEIGHT_OF(role) - 1));
    if (x >= 0 && x + VEC_FLOATS <= WIDTH_OF(role))
        return planes_of(row + x);
    vec4 clamped[VEC_FLOATS];
    for (int i = 0; i < VEC_FLOATS; i++)
        clamped[i] = row[clampi(x + i, 0, WIDTH_OF(role) - 1)];
    return planes_of(clamped);
}

INLINE vec lumas_at(int role, int x, int y)
{
    const float *row = ROW_OF(role, clampi(y, 0, HEIGHT_OF(role) - 1));
    if (x >= 0 && x + VEC_FLOATS <= WIDTH_OF(role))
        return CONST_VEC(row + x);
    vec clamped;
    for (int i = 0; i < VEC_FLOATS; i++)
        clamped[i] = row[clampi(x + i, 0, WIDTH_OF(role) - 1)];
    return clamped;
}

INLINE vec vec_floorf(vec value)
{
    return TO_FLOATS(vec_floor(value));
}

INLINE vec vec_clamp(vec value, float low, float high)
{
    return vec_min(vec_max(value, vec_all(low)), vec_all(high));
}

/* Enlarges an input by `ratio` at a run of VEC_FLOATS pixels, and multiplies it by `gains`. The
 * pixels between two texels share all that they read. At a ratio of 1 the gains have to be 1. */
INLINE struct planes enlarged_planes(int role, vec2 first_pixel, float ratio, vec4 gains)
{
    if (ratio == 1 && first_pixel[0] == floorf(first_pixel[0]) &&
        first_pixel[1] == floorf(first_pixel[1]))
        return planes_at(role, (int)first_pixel[0], (int)first_pixel[1]);
    vec2 at = (first_pixel + 0.5F) / ratio - 0.5F;
    int left = floor_int(at[0]), top = floor_int(at[1]);
    const vec4 *upper = &CLAMPED(role, 0, top), *lower = &CLAMPED(role, 0, top + 1);
    float down = at[1] - (float)top, first = at[0] - (float)left;
    vec across = first + VEC_INDICES / ratio;
    struct planes planes = {0};
    for (int i = 0; (float)(i - 1) < first + (float)(VEC_FLOATS - 1) / ratio; i++) {
        int column = clampi(left + i, 0, WIDTH_OF(role) - 1);
        vec4 value = (upper[column] + (lower[column] - upper[column]) * down) * gains;
        vec weight = vec_max(1 - vec_abs(across - (float)i), (vec){0});
        UNROLL for (int c = 0; c < 4; c++) planes.of[c] += weight * value[c];
    }
    return planes;
}

struct range {
    vec4 low, high;
};

/* Returns the range of FLOW under a rectangle of a frame that is `ratio` times its size. */
INLINE struct range flow_range(struct rect rect, float ratio)
{
    vec4 corners =
        (vec4(rect.x.start, rect.y.start, rect.x.end - 1, rect.y.end - 1) + 0.5F) / ratio - 0.5F;
    int right = min_int((int)ceilf(corners[2]), WIDTH_OF(FLOW) - 1),
        bottom = min_int((int)ceilf(corners[3]), HEIGHT_OF(FLOW) - 1);
    struct range range = {ZERO4 + ENDLESS, ZERO4 - ENDLESS};
    for (int y = clampi(floor_int(corners[1]), 0, bottom); y <= bottom; y++) {
        for (int x = clampi(floor_int(corners[0]), 0, right); x <= right; x++)
            range = (struct range){min4(range.low, READ(FLOW, x, y)),
                                   max4(range.high, READ(FLOW, x, y))};
    }
    return range;
}

/* Returns the greatest magnitude in a range's first `count` channels, which is 2 or 4. */
INLINE float longest_vector(struct range range, int count)
{
    vec4 sizes = max4(range.high, -range.low);
    return max(max(sizes[0], sizes[1]), count > 2 ? max(sizes[2], sizes[3]) : 0);
}

/* Takes a bilinear sample of an input of luma for each lane. */
INLINE vec sample_lumas(int role, vec x, vec y)
{
    x = vec_clamp(x, 0, (float)(WIDTH_OF(role) - 1));
    y = vec_clamp(y, 0, (float)(HEIGHT_OF(role) - 1));
    vec column = vec_floorf(vec_clamp(x, 0, max((float)WIDTH_OF(role) - 2, 0))),
        row = vec_floorf(vec_clamp(y, 0, max((float)HEIGHT_OF(role) - 2, 0)));
    ivec offsets = TO_INTS(row) * (int)inputs[role].stride + TO_INTS(column);
    ptrdiff_t right = WIDTH_OF(role) > 1, below = HEIGHT_OF(role) > 1 ? inputs[role].stride : 0;
    vec4 squares[VEC_FLOATS];
    __asm__("" : "+m"(offsets)); /* loads are cheaper than taking lanes apart */
    UNROLL for (int i = 0; i < VEC_FLOATS; i++)
    {
        const float *at = inputs[role].values + offsets[i];
        vec2 upper, lower;
        memcpy(&upper, at, sizeof upper);
        memcpy(&lower, at + below, sizeof lower);
        squares[i] =
            right ? __builtin_shufflevector(upper, lower, 0, 1, 2, 3) : vec4(*at, 0, at[below], 0);
    }
    struct planes corners = planes_of(squares);
    vec top = corners.of[0] + (corners.of[1] - corners.of[0]) * (x - column);
    vec bottom = corners.of[2] + (corners.of[3] - corners.of[2]) * (x - column);
    return top + (bottom - top) * (y - row);
}
