/* The kernel of PASS_RECODE. shaders/recode.glsl has the same formulas. */
#pragma once

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/simd.h"
#include "shaders/curves.h"

/* For a positive number, to the precision of a float: PQ raises its error to the power of 79. */
INLINE vec vec_log2(vec value)
{
    const int32_t root_of_half = 0x3f3504f3;
    ivec exponent = ((ivec)value - root_of_half) >> 23;
    vec mantissa = (vec)((ivec)value - exponent * (1 << 23));
    /* The series of the inverse hyperbolic tangent. */
    vec t = (mantissa - 1) / (mantissa + 1), square = t * t;
    return TO_FLOATS(exponent) +
           t * (2.88539008F +
                square * (0.961796694F + square * (0.577078016F + square * 0.434255941F)));
}

INLINE vec vec_exp2(vec power)
{
    power = vec_min(vec_max(power, vec_all(-120)), vec_all(120));
    ivec whole = vec_floor(power + 0.5F);
    vec x = (power - TO_FLOATS(whole)) * (float)M_LN2, sum = vec_all(1.0F / 720);
    static const float terms[] = {1.0F / 120, 1.0F / 24, 1.0F / 6, 0.5F, 1, 1};
    UNROLL for (int i = 0; i < 6; i++) sum = sum * x + terms[i];
    return sum * (vec)((whole + 127) << 23);
}

INLINE vec vec_power(vec base, float exponent)
{
    return vec_exp2(vec_log2(vec_max(base, vec_all(1e-30F))) * exponent);
}

/* These two take values from 0 up. */

INLINE vec curve_to_light(vec signal, enum transfer transfer)
{
    if (transfer == TRANSFER_SRGB)
        return vec_select(signal <= 0.04045F, signal * (1 / 12.92F),
                          vec_power((signal + 0.055F) * (1 / 1.055F), 2.4F));
    if (transfer == TRANSFER_BT709)
        return vec_power(signal, VIDEO_GAMMA);
    if (transfer == TRANSFER_HLG)
        return vec_select(signal <= 0.5F, signal * signal * 4,
                          vec_exp2((signal - HLG_C) * ((float)M_LOG2E / HLG_A)) + HLG_B) *
               (1 / (12 * HLG_WHITE));
    vec root = vec_power(vec_min(signal, vec_all(PQ_LARGEST_SIGNAL)), 1 / PQ_M2);
    return PQ_PEAK * vec_power((root - PQ_C1) / (PQ_C2 - PQ_C3 * root), 1 / PQ_M1);
}

INLINE vec curve_from_light(vec light, enum transfer transfer)
{
    if (transfer == TRANSFER_SRGB)
        return vec_select(light <= 0.0031308F, light * 12.92F,
                          1.055F * vec_power(light, 1 / 2.4F) - 0.055F);
    if (transfer == TRANSFER_BT709)
        return vec_power(light, 1 / VIDEO_GAMMA);
    if (transfer == TRANSFER_HLG) {
        vec scene = light * (12 * HLG_WHITE);
        return vec_select(scene <= 1, vec_sqrt(scene) * 0.5F,
                          HLG_A * (float)M_LN2 * vec_log2(vec_max(scene, vec_all(1)) - HLG_B) +
                              HLG_C);
    }
    vec root = vec_power(light * (1 / PQ_PEAK), PQ_M1);
    return vec_power((PQ_C1 + PQ_C2 * root) / (1 + PQ_C3 * root), PQ_M2);
}

/* Below 0, where YUV can go, a curve is mirrored. */
INLINE void apply_curve(vec colours[3], enum transfer transfer, bool to_light)
{
    for (int c = 0; c < 3 && transfer != TRANSFER_LINEAR; c++) {
        vec size = vec_abs(colours[c]);
        size = to_light ? curve_to_light(size, transfer) : curve_from_light(size, transfer);
        colours[c] = (vec)((ivec)size | ((ivec)colours[c] & INT32_MIN));
    }
}

INLINE void apply_matrix(vec channels[4], const float matrix[3][4])
{
    vec given[3] = {channels[0], channels[1], channels[2]};
    UNROLL for (int c = 0; c < 3; c++) channels[c] =
        matrix[c][0] * given[0] + matrix[c][1] * given[1] + matrix[c][2] * given[2] +
        matrix[c][3] * channels[3];
}

static void recode_blocks(float *pixels, int blocks, const struct recoding *how)
{
    for (; blocks--; pixels += 4 * VEC_FLOATS) {
        vec channels[4];
        UNROLL for (ptrdiff_t i = 0; i < 4; i++) channels[i] = VEC(pixels + i * VEC_FLOATS);
        swap_channels(channels);
        vec alpha = channels[3] = how->flattens ? vec_all(1) : channels[3];
        apply_matrix(channels, how->before);
        if (how->converts) {
            vec inverse = vec_select(alpha > 1e-6F, 1 / alpha, (vec){0});
            UNROLL for (int c = 0; c < 3; c++) channels[c] *= inverse;
            apply_curve(channels, how->from, true);
            apply_matrix(channels, how->gamut);
            apply_curve(channels, how->to, false);
            UNROLL for (int c = 0; c < 3; c++) channels[c] *= alpha;
        }
        apply_matrix(channels, how->after);
        swap_channels(channels);
        UNROLL for (ptrdiff_t i = 0; i < 4; i++) VEC(pixels + i * VEC_FLOATS) = channels[i];
    }
}

static void recode_pixels(float *pixels, int count, const struct recoding *how)
{
    ptrdiff_t rest = count % VEC_FLOATS;
    recode_blocks(pixels, count / (int)VEC_FLOATS, how);
    if (!rest)
        return;
    float block[4 * VEC_FLOATS] = {0}, *last = pixels + 4 * (count - rest);
    recode_blocks(memcpy(block, last, (size_t)rest * sizeof(pixel)), 1, how);
    memcpy(last, block, (size_t)rest * sizeof(pixel));
}
