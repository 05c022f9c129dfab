/* A strip is the pixels that one register holds. Kernels that only weigh and add them are written
 * once, on strips, and compiled twice: for floats, and with FIXED_POINT for 16-bit integers. */
#pragma once

#include "cpu/kernels/simd.h"

#ifdef FIXED_POINT

#define PITCH ((ptrdiff_t)2)
#define STRIP_PIXELS (2 * VEC_PIXELS)
typedef shorts strip;
typedef int64_t strip_of_pixels __attribute__((vector_size(sizeof(strip))));

/* From weights of -1 to 1, each in all the floats of its pixel. Adding 384 leaves a float's lowest
 * bit worth 1/32768. */
INLINE strip strip_weights(vec weights)
{
#define LOW_HALVES(part)                                                                    \
    8 * (part), 8 * (part), 8 * (part) + 2, 8 * (part) + 2, 8 * (part) + 4, 8 * (part) + 4, \
        8 * (part) + 6, 8 * (part) + 6
    strip bits = (strip)(weights * (32767.0F / 32768) + 384);
    return __builtin_shufflevector(bits, bits, EACH_PART(LOW_HALVES));
}

INLINE strip strip_times(strip weights, strip value)
{
    return shorts_product(weights, value);
}

/* The products are rounded apart, so that a running sum loses just what it once gained. */
INLINE strip strip_change(strip weights, strip entering, strip leaving)
{
    return strip_times(weights, entering) - strip_times(weights, leaving);
}

INLINE strip strip_positive(strip value)
{
    return shorts_max(value, (strip){0});
}

/* Each of the first STRIP_PIXELS numbers, in all the floats of its pixel. */
INLINE vec strip_spread(const float *numbers)
{
#define EACH_TWICE(part) 2 * (part), 2 * (part), 2 * (part) + 1, 2 * (part) + 1
    typedef float half __attribute__((vector_size(sizeof(vec) / 2), aligned(4), may_alias));
    return __builtin_shufflevector(*(const half *)numbers, *(const half *)numbers,
                                   EACH_PART(EACH_TWICE));
}

INLINE strip strip_interleave(strip even, strip odd, int half)
{
#define FIRST_PAIRS(part) (part), STRIP_PIXELS + (part)
#define SECOND_PAIRS(part) FIRST_PAIRS(VEC_PIXELS + (part))
    strip_of_pixels a = (strip_of_pixels)even, b = (strip_of_pixels)odd;
    return (strip)(half ? __builtin_shufflevector(a, b, EACH_PART(SECOND_PAIRS))
                        : __builtin_shufflevector(a, b, EACH_PART(FIRST_PAIRS)));
}

INLINE strip strip_evens(strip first, strip second)
{
#define EVENS(part) 4 * (part), 4 * (part) + 2
    return (strip)__builtin_shufflevector((strip_of_pixels)first, (strip_of_pixels)second,
                                          EACH_PART(EVENS));
}

#define strip_weight_difference shorts_saturated_difference
#define strip_load_part shorts_load_part
#define strip_store_part shorts_store_part

#else

#define PITCH ((ptrdiff_t)4)
#define STRIP_PIXELS VEC_PIXELS
typedef vec strip;

INLINE strip strip_weights(vec weights)
{
    return weights;
}

INLINE strip strip_times(strip weights, strip value)
{
    return weights * value;
}

INLINE strip strip_change(strip weights, strip entering, strip leaving)
{
    return weights * (entering - leaving);
}

INLINE strip strip_positive(strip value)
{
    return vec_max(value, vec_all(0));
}

INLINE strip strip_weight_difference(strip a, strip b)
{
    return a - b;
}

#define strip_spread vec_spread
#define strip_interleave vec_interleave
#define strip_evens vec_evens
#define strip_load_part vec_load_part
#define strip_store_part vec_store_part

#endif

INLINE strip strip_weight(float weight)
{
    return strip_weights(vec_all(weight));
}

/* From 1 to STRIP_PIXELS pixels. */
INLINE strip strip_load(const float *from, int pixels)
{
    return pixels == STRIP_PIXELS ? *(const strip *)from : strip_load_part(from, pixels);
}

/* In fixed point, many products' roundings would move a flat colour. So a sum that may have more
 * terms than cpu/schedule/precision.c allows for weighs their differences from one of them, which
 * are 0 there. */
INLINE strip strip_base(const float *from, int pixels)
{
    return PITCH == 2 ? strip_load(from, pixels) : (strip){0};
}

INLINE void strip_store(float *to, strip value, int pixels)
{
    if (pixels == STRIP_PIXELS)
        *(strip *)to = value;
    else
        strip_store_part(to, value, pixels);
}

INLINE void strip_put(float *to, strip value, int pixels, bool add)
{
    if (add)
        value += strip_load(to, pixels);
    strip_store(to, value, pixels);
}

/* Turns a square of pixels about its diagonal. */
INLINE void strip_transpose(strip rows[STRIP_PIXELS])
{
    UNROLL for (int round = 1; round < STRIP_PIXELS; round *= 2)
    {
        strip mixed[STRIP_PIXELS];
        UNROLL for (int i = 0; i < STRIP_PIXELS; i++) mixed[i] =
            strip_interleave(rows[i / 2], rows[i / 2 + STRIP_PIXELS / 2], i % 2);
        UNROLL for (int i = 0; i < STRIP_PIXELS; i++) rows[i] = mixed[i];
    }
}

static void hold_weights(float *held, const float *weights, int count)
{
    int i = 0;
    for (; i + VEC_FLOATS <= count; i += (int)VEC_FLOATS)
        VEC(held + i) = (vec)strip_weights(CONST_VEC(weights + i));
    for (; i < count; i++)
        held[i] = ((vec)strip_weight(weights[i]))[0];
}

INLINE strip strip_held(const float *held)
{
    int32_t bits;
    memcpy(&bits, held, sizeof bits);
    return (strip)(bits + (ivec){0});
}
