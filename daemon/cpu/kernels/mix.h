/* Two rows combined pixel by pixel. shaders/mix.glsl has the same formulas. */
#pragma once

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/simd.h"

INLINE vec mix_pixels(vec first, vec second, struct mix mix)
{
    if (mix.mode == MIX_BLEND)
        return first + mix.share * (second - first);
    if (mix.mode == MIX_OVER)
        return second + first * (1 - vec_alpha(second));
    if (mix.mode == MIX_RESTORED)
        return first / vec_max(vec_alpha(first) + (1 - vec_alpha(second)), vec_all(1e-5F));
    if (mix.mode == MIX_MASKED || mix.mode == MIX_LEFT_OUT) {
        vec grey = 0.2126F * SWIZZLE(second, 0, 0, 0, 0) + 0.7152F * SWIZZLE(second, 1, 1, 1, 1) +
                   0.0722F * SWIZZLE(second, 2, 2, 2, 2);
        grey = vec_min(vec_max(grey, (vec){0}), vec_all(1));
        grey *= grey * grey;
        return mix.mode == MIX_MASKED ? first * grey : 1 - grey * (1 - vec_alpha(first));
    }
    /* A trace of the first keeps its colour where the second is wholly transparent. */
    vec blend = second + first * 1e-4F;
    return blend * (vec_alpha(first) / (vec_alpha(blend) + 1e-20F));
}

static void mix(float *first, const float *second, int count, struct mix mix)
{
    for (; count >= VEC_PIXELS; count -= VEC_PIXELS, first += VEC_FLOATS, second += VEC_FLOATS)
        VEC(first) = mix_pixels(VEC(first), CONST_VEC(second), mix);
    if (count)
        vec_store(first, mix_pixels(vec_load(first, count), vec_load(second, count), mix), count);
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
