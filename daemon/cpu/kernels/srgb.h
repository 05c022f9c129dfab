#pragma once

#include "cpu/kernels/simd.h"

/* The sRGB curves. Their powers are polynomials in a root of the argument, interpolated at
 * Chebyshev points; both stay within a fifth of a 16-bit level. */

INLINE vec polynomial(vec x, const float *coefficients, int degree)
{
    vec sum = vec_all(coefficients[degree]);
    UNROLL
    for (int i = degree - 1; i >= 0; i--)
        sum = sum * x + coefficients[i];
    return sum;
}

/* Past 1, where the polynomials end and only float images go. */
static __attribute__((noinline, cold)) vec bright_curve(vec result, vec value, bool to_light)
{
    for (int i = 0; i < VEC_FLOATS; i++) {
        if (value[i] > 1)
            result[i] = to_light ? powf((value[i] + 0.055F) / 1.055F, 2.4F)
                                 : 1.055F * powf(value[i], 1 / 2.4F) - 0.055F;
    }
    return result;
}

INLINE vec to_linear(vec stored, bool floating)
{
    static const float power[7] = {0.0316297936F, 1.38282051F,  -1.01285714F, 1.25066632F,
                                   -1.05926255F,  0.514133978F, -0.107130911F};
    vec base = stored * (1 / 1.055F) + 0.055F / 1.055F;
    vec light = vec_select(stored <= 0.04045F, stored * (1 / 12.92F),
                           base * base * polynomial(vec_sqrt(base), power, 6));
    if (floating && vec_bits(stored > 1))
        light = bright_curve(light, stored, true);
    return light;
}

INLINE vec from_linear(vec light, bool floating)
{
    static const float curve[7] = {-0.0594953793F, 0.139298271F,  1.36579158F,  -0.848797457F,
                                   0.646988315F,   -0.308658659F, 0.0648733283F};
    vec root = vec_sqrt(vec_sqrt(vec_min(vec_max(light, (vec){0}), vec_all(1))));
    vec stored = vec_select(light <= 0.0031308F, light * 12.92F, polynomial(root, curve, 6));
    if (floating && vec_bits(light > 1))
        stored = bright_curve(stored, light, false);
    return stored;
}

/* These two are minimax fits with no true root in them, for 8-bit pictures. They stay within 0.02
 * and 0.04 of a level, and a rough root adds up to 0.04. */

INLINE vec roughly_to_linear(vec stored)
{
    static const float curve[] = {0.000916873186F, 0.0327464133F, 0.519380369F,
                                  0.667162781F,    -0.307377435F, 0.0872812336F};
    return vec_select(stored <= 0.04045F, stored * (1 / 12.92F), polynomial(stored, curve, 5));
}

INLINE vec roughly_from_linear(vec light)
{
    static const float curve[] = {-0.0422375682F, 1.57538306F, -1.90024191F, 3.90083802F,
                                  -5.00693316F,   3.42157294F, -0.948530374F};
    light = vec_min(light, vec_all(1));
    return vec_select(light <= 0.0031308F, light * 12.92F,
                      polynomial(light * vec_rough_rsqrt(light), curve, 6));
}
