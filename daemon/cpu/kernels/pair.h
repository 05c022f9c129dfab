/* One bilinear sample. Its left and right neighbours are adjacent in memory, so they are loaded and
 * weighted together where a register holds both. */
#pragma once

#include "cpu/kernels/simd.h"

#define PAIR_PIXELS (VEC_PIXELS > 1 ? 2 : 1)

typedef float pair_part __attribute__((vector_size(16 * PAIR_PIXELS), aligned(4), may_alias));

#define PART(pointer) (*(const pair_part *)(pointer))

struct pair {
    pair_part part[2 / PAIR_PIXELS];
};

/* Adds a sample to `sum`, its left and right halves still apart. */
INLINE void pair_add(struct pair *sum, const float *top, const float *bottom, float top_weight,
                     float bottom_weight, float fraction)
{
    static const float signs[8] = {-1, -1, -1, -1, 1, 1, 1, 1}, bases[8] = {1, 1, 1, 1};
    UNROLL for (ptrdiff_t i = 0; i < 2 / PAIR_PIXELS; i++)
    {
        pair_part column = top_weight * PART(top + 4 * i) + bottom_weight * PART(bottom + 4 * i);
        sum->part[i] += column * (PART(bases + 4 * i) + fraction * PART(signs + 4 * i));
    }
}

INLINE void pair_store(float *to, struct pair sum, bool add)
{
#if PAIR_PIXELS == 2
    pixel total = __builtin_shufflevector(sum.part[0], sum.part[0], 0, 1, 2, 3) +
                  __builtin_shufflevector(sum.part[0], sum.part[0], 4, 5, 6, 7);
#else
    pixel total = sum.part[0] + sum.part[1];
#endif
    if (add)
        total += PIXEL(to);
    PIXEL(to) = total;
}
