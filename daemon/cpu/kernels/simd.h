/* The compiler's vector types, at the width of the instruction set being compiled for. A `vec`
 * holds VEC_PIXELS pixels. simd_avx2.h documents what each instruction set has to supply. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
/* For a loop that counts up by ones. GCC unrolls one that halves its counter too late to make the
 * counter a constant in the loops inside. */
#define UNROLL _Pragma("GCC unroll 16")

/* EACH_PART lists something for each 128 bits of a vector. */
#if defined __AVX512F__
#define VEC_PIXELS 4
#define EACH_PART(F) F(0), F(1), F(2), F(3)
#elif defined __AVX2__
#define VEC_PIXELS 2
#define EACH_PART(F) F(0), F(1)
#else
#define VEC_PIXELS 1
#define EACH_PART(F) F(0)
#endif
/* SSE2 has no rounding product, and fixed point takes it half as long again as floats. */
#if VEC_PIXELS > 1 || defined __aarch64__
#define HAS_FIXED_POINT
#endif
#define VEC_FLOATS ((ptrdiff_t)4 * VEC_PIXELS)
#define ALL_LANES ((1U << VEC_FLOATS) - 1)

typedef float pixel __attribute__((vector_size(16), aligned(4), may_alias));
typedef float vec __attribute__((vector_size(16 * VEC_PIXELS), aligned(4), may_alias));
typedef int32_t ivec __attribute__((vector_size(16 * VEC_PIXELS), aligned(4), may_alias));
typedef int16_t shorts __attribute__((vector_size(16 * VEC_PIXELS), aligned(2), may_alias));

INLINE vec vec_select(ivec mask, vec yes, vec no)
{
    return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

#if VEC_PIXELS == 4
#include "cpu/kernels/simd_avx512.h"
#elif VEC_PIXELS == 2
#include "cpu/kernels/simd_avx2.h"
#else
#include "cpu/kernels/simd_portable.h"
#endif

#define VEC(pointer) (*(vec *)(pointer))
#define CONST_VEC(pointer) (*(const vec *)(pointer))
#define PIXEL(pointer) (*(pixel *)(pointer))
#define CONST_PIXEL(pointer) (*(const pixel *)(pointer))

INLINE vec vec_all(float value)
{
    return value - (vec){0};
}

INLINE vec vec_abs(vec value)
{
    return (vec)((ivec)value & INT32_MAX);
}

INLINE vec vec_alpha(vec value)
{
    return SWIZZLE(value, 3, 3, 3, 3);
}

INLINE vec vec_with_alpha(vec colour, vec alpha)
{
    return vec_select((ivec)EACH_PIXEL(0, 0, 0, -1), alpha, colour);
}

/* From 1 to VEC_PIXELS pixels. */
INLINE vec vec_load(const float *from, int pixels)
{
    return pixels == VEC_PIXELS ? CONST_VEC(from) : vec_load_part(from, pixels);
}

INLINE void vec_store(float *to, vec value, int pixels)
{
    if (pixels == VEC_PIXELS)
        VEC(to) = value;
    else
        vec_store_part(to, value, pixels);
}

INLINE void put_vec(float *to, vec value, int pixels, bool add)
{
    if (add)
        value += vec_load(to, pixels);
    vec_store(to, value, pixels);
}

/* From VEC_FLOATS pixels to one vec for each channel. */
INLINE void vec_planes(vec planes[4], const float *from)
{
    vec rows[4];
    UNROLL for (ptrdiff_t i = 0; i < 4; i++) rows[i] = CONST_VEC(from + i * VEC_FLOATS);
    UNROLL for (int round = 1; round < VEC_PIXELS; round *= 2)
    {
        vec mixed[4];
        UNROLL for (int i = 0; i < 4; i++) mixed[i] =
            vec_interleave(rows[i / 2], rows[i / 2 + 2], i % 2);
        UNROLL for (int i = 0; i < 4; i++) rows[i] = mixed[i];
    }
    const ivec odd = EACH_PIXEL(0, -1, 0, -1), late = EACH_PIXEL(0, 0, -1, -1);
    UNROLL for (int i = 0; i < 2; i++)
    {
        vec first = i ? vec_select(odd, rows[1], SWIZZLE(rows[0], 1, 1, 3, 3))
                      : vec_select(odd, SWIZZLE(rows[1], 0, 0, 2, 2), rows[0]);
        vec second = i ? vec_select(odd, rows[3], SWIZZLE(rows[2], 1, 1, 3, 3))
                       : vec_select(odd, SWIZZLE(rows[3], 0, 0, 2, 2), rows[2]);
        planes[i] = vec_select(late, SWIZZLE(second, 0, 1, 0, 1), first);
        planes[i + 2] = vec_select(late, second, SWIZZLE(first, 2, 3, 2, 3));
    }
}

/* Turns the square of floats in each 128 bits of four vecs. Four vecs of pixels become one for each
 * channel, in some order of the pixels, and a second turn brings them back. */
INLINE void swap_channels(vec rows[4])
{
#define LOWS(part) 4 * (part), VEC_FLOATS + 4 * (part), 4 * (part) + 1, VEC_FLOATS + 4 * (part) + 1
#define HIGHS(part) \
    4 * (part) + 2, VEC_FLOATS + 4 * (part) + 2, 4 * (part) + 3, VEC_FLOATS + 4 * (part) + 3
    UNROLL for (int round = 0; round < 2; round++)
    {
        vec a = rows[0], b = rows[1], c = rows[2], d = rows[3];
        rows[0] = __builtin_shufflevector(a, c, EACH_PART(LOWS));
        rows[1] = __builtin_shufflevector(a, c, EACH_PART(HIGHS));
        rows[2] = __builtin_shufflevector(b, d, EACH_PART(LOWS));
        rows[3] = __builtin_shufflevector(b, d, EACH_PART(HIGHS));
    }
}

#define TO_INTS(value) __builtin_convertvector(value, ivec)
#define TO_FLOATS(value) __builtin_convertvector(value, vec)

INLINE pixel sum_of_pixels(vec value)
{
    vec total = vec_last(vec_running_sum(value));
    return (pixel){total[0], total[1], total[2], total[3]};
}
