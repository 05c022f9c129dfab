/* Bilinear samples at positions that differ from pixel to pixel. A sample's left and right
 * neighbours are adjacent in memory, so they are loaded and weighted together. */
#pragma once

#include "cpu/kernels.h"
#include "cpu/kernels/simd.h"

#define PAIR_VECS (2 / VEC_PIXELS)

struct pair {
    vec part[PAIR_VECS];
};

/* Adds a sample to `sum`, its left and right halves still apart. */
INLINE void pair_add(struct pair *sum, const float *top, const float *bottom, float top_weight,
                     float bottom_weight, float fraction)
{
    static const float signs[8] = {-1, -1, -1, -1, 1, 1, 1, 1}, bases[8] = {1, 1, 1, 1};
    UNROLL
    for (int i = 0; i < PAIR_VECS; i++) {
        ptrdiff_t at = i * VEC_FLOATS;
        vec column = top_weight * CONST_VEC(top + at) + bottom_weight * CONST_VEC(bottom + at);
        sum->part[i] += column * (CONST_VEC(bases + at) + fraction * CONST_VEC(signs + at));
    }
}

INLINE void pair_store(float *to, struct pair sum, bool add)
{
#if VEC_PIXELS == 2
    pixel total = __builtin_shufflevector(sum.part[0], sum.part[0], 0, 1, 2, 3) +
                  __builtin_shufflevector(sum.part[0], sum.part[0], 4, 5, 6, 7);
#else
    pixel total = sum.part[0] + sum.part[1];
#endif
    if (add)
        total += PIXEL(to);
    PIXEL(to) = total;
}

INLINE void scaled_block(float *to, const struct scaled_tap *taps, int tap_count, ptrdiff_t x,
                         int pixels, bool add)
{
    struct pair sums[4 * VEC_PIXELS] = {0};
    for (const struct scaled_tap *tap = taps; tap < taps + tap_count; tap++) {
        UNROLL
        for (int i = 0; i < pixels; i++) {
            int32_t offset = tap->offsets[x + i];
            pair_add(&sums[i], tap->top + offset, tap->bottom + offset, tap->top_weight,
                     tap->bottom_weight, tap->fractions[x + i]);
        }
    }
    UNROLL
    for (int i = 0; i < pixels; i++)
        pair_store(to + 4 * (x + i), sums[i], add);
}

static void sample_scaled(float *to, const struct scaled_tap *taps, int tap_count, int count,
                          bool add)
{
    int x = 0;
    for (; x + 4 * VEC_PIXELS <= count; x += 4 * VEC_PIXELS)
        scaled_block(to, taps, tap_count, x, 4 * VEC_PIXELS, add);
    for (; x < count; x++)
        scaled_block(to, taps, tap_count, x, 1, add);
}

static void sample_warped(float *to, const float *from, ptrdiff_t stride,
                          const struct warped_tap *tap, int count, bool add)
{
    int32_t offsets[SAMPLE_RUN];
    float fractions[SAMPLE_RUN], top_weights[SAMPLE_RUN], bottom_weights[SAMPLE_RUN];
    for (int i = 0; i < count; i += (int)VEC_FLOATS) {
        vec index = VEC_INDICES + (float)i;
        vec x = tap->x + index * tap->step_x, y = tap->y + index * tap->step_y;
        ivec column = __builtin_convertvector(x, ivec), row = __builtin_convertvector(y, ivec);
        vec bottom = (y - __builtin_convertvector(row, vec)) * tap->weight;
        *(ivec *)(offsets + i) = row * (int32_t)stride + column * 4;
        VEC(fractions + i) = x - __builtin_convertvector(column, vec);
        VEC(top_weights + i) = tap->weight - bottom;
        VEC(bottom_weights + i) = bottom;
    }
    const float *below = from + stride;
    _Pragma("GCC unroll 4") for (ptrdiff_t i = 0; i < count; i++)
    {
        struct pair sum = {0};
        pair_add(&sum, from + offsets[i], below + offsets[i], top_weights[i], bottom_weights[i],
                 fractions[i]);
        pair_store(to + 4 * i, sum, add);
    }
}
