// Converts colours to another matrix, gamut or transfer curve. daemon/cpu/kernels/recode.h has the
// same formulas.

#include "curves.h"

uniform ivec4 origins;
// The matrices of struct recoding, transposed.
uniform mat3x4 before, gamut, after;
// The curves to convert from and to, or -1 for no conversion, and then 1 to make alpha opaque.
uniform ivec3 how;

vec3 power(vec3 base, float exponent)
{
    return pow(max(base, 1e-30), vec3(exponent));
}

// The next two functions take only values from 0 up.

vec3 curve_to_light(vec3 signal, int transfer)
{
    if (transfer == TRANSFER_LINEAR)
        return signal;
    if (transfer == TRANSFER_SRGB)
        return mix(power((signal + 0.055) / 1.055, 2.4), signal / 12.92, lessThanEqual(signal, vec3(0.04045)));
    if (transfer == TRANSFER_BT709)
        return power(signal, VIDEO_GAMMA);
    if (transfer == TRANSFER_HLG)
        return mix(exp((signal - HLG_C) / HLG_A) + HLG_B, signal * signal * 4.0, lessThanEqual(signal, vec3(0.5))) /
               (12.0 * HLG_WHITE);
    vec3 root = power(min(signal, PQ_LARGEST_SIGNAL), 1.0 / PQ_M2);
    return PQ_PEAK * power((root - PQ_C1) / (PQ_C2 - PQ_C3 * root), 1.0 / PQ_M1);
}

vec3 curve_from_light(vec3 light, int transfer)
{
    if (transfer == TRANSFER_LINEAR)
        return light;
    if (transfer == TRANSFER_SRGB)
        return mix(1.055 * power(light, 1.0 / 2.4) - 0.055, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
    if (transfer == TRANSFER_BT709)
        return power(light, 1.0 / VIDEO_GAMMA);
    if (transfer == TRANSFER_HLG) {
        vec3 scene = light * (12.0 * HLG_WHITE);
        return mix(HLG_A * log(max(scene, 1.0) - HLG_B) + HLG_C, sqrt(scene) / 2.0, lessThanEqual(scene, vec3(1)));
    }
    vec3 root = power(light / PQ_PEAK, PQ_M1);
    return power((PQ_C1 + PQ_C2 * root) / (1.0 + PQ_C3 * root), PQ_M2);
}

vec4 shade(ivec2 texel)
{
    vec4 value = texelFetch(first, texel + origins.xy, 0);
    value.a = how.z > 0 ? 1.0 : value.a;
    value.rgb = value * before;
    if (how.x >= 0) {
        vec3 colour = value.a > 1e-6 ? value.rgb / value.a : vec3(0);
        // Below 0, where YUV can go, a curve is mirrored.
        colour = vec4(sign(colour) * curve_to_light(abs(colour), how.x), 0) * gamut;
        value.rgb = sign(colour) * curve_from_light(abs(colour), how.y) * value.a;
    }
    return vec4(value * after, value.a);
}
