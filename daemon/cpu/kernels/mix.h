/* Two rows combined pixel by pixel. shaders/mix.glsl has the same formulas. */
#pragma once

#include "cpu/kernels.h"
#include "cpu/kernels/simd.h"

INLINE pixel mix_pixel(pixel first, pixel second, struct mix mix)
{
    if (mix.mode == MIX_BLEND)
        return first + mix.share * (second - first);
    if (mix.mode == MIX_OVER)
        return second + first * (1 - second[3]);
    /* A trace of the first keeps its colour where the second is wholly transparent. */
    pixel blend = second + first * 1e-4F;
    return blend * (first[3] / (blend[3] + 1e-20F));
}

static void mix(float *first, const float *second, int count, struct mix mix)
{
    ptrdiff_t at = 0, end = (ptrdiff_t)4 * count;
    for (; mix.mode == MIX_BLEND && at + VEC_FLOATS <= end; at += VEC_FLOATS)
        VEC(first + at) += mix.share * (CONST_VEC(second + at) - VEC(first + at));
    for (; at < end; at += 4)
        PIXEL(first + at) = mix_pixel(PIXEL(first + at), CONST_PIXEL(second + at), mix);
}

static void fade(float *first, const float *second, const float *shares, const float *mask,
                 const struct mix *mix, int count)
{
    for (ptrdiff_t i = 0; i < count; i++) {
        float share = shares[i] < 1 ? shares[i] : 1;
        if (mask) {
            float grey =
                0.2126F * mask[4 * i] + 0.7152F * mask[4 * i + 1] + 0.0722F * mask[4 * i + 2];
            grey = (grey - mix->mask_low) / (mix->mask_high - mix->mask_low);
            share *= grey < 1 ? grey > 0 ? grey : 0 : 1;
        }
        PIXEL(first + 4 * i) += share * (CONST_PIXEL(second + 4 * i) - PIXEL(first + 4 * i));
    }
}
