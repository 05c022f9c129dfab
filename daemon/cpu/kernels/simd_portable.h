/* The part of simd.h for any processor. */
#pragma once

#define SIMD_NAME "portable"
#define EACH_PIXEL(r, g, b, a) \
    {                          \
        r, g, b, a             \
    }
#define VEC_INDICES ((vec){0, 1, 2, 3})
#define SWIZZLE(v, r, g, b, a) __builtin_shufflevector(v, v, r, g, b, a)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the shuffles below are little-endian");
typedef uint8_t octets __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint16_t words __attribute__((vector_size(16), aligned(1), may_alias));

/* A comparison and a select take NEON two instructions, and the compiler may not join them. */
#ifdef __aarch64__
#include <arm_neon.h>

INLINE vec vec_max(vec a, vec b)
{
    return (vec)vmaxnmq_f32(a, b);
}

INLINE vec vec_min(vec a, vec b)
{
    return (vec)vminnmq_f32(a, b);
}
#else
INLINE vec vec_max(vec a, vec b)
{
    return vec_select(a > b, a, b);
}

INLINE vec vec_min(vec a, vec b)
{
    return vec_select(a < b, a, b);
}
#endif

INLINE vec vec_sqrt(vec a)
{
    return (vec){sqrtf(a[0]), sqrtf(a[1]), sqrtf(a[2]), sqrtf(a[3])};
}

INLINE unsigned vec_bits(ivec mask)
{
    ivec bits = mask & (ivec){1, 2, 4, 8};
    return (unsigned)(bits[0] | bits[1] | bits[2] | bits[3]);
}

INLINE ivec vec_floor(vec value)
{
    ivec whole = __builtin_convertvector(value, ivec);
    return whole + (value < __builtin_convertvector(whole, vec));
}

INLINE ivec vec_from_bytes(const unsigned char *from)
{
    return (ivec){from[0], from[1], from[2], from[3]};
}

/* Halves are floats with a smaller exponent, so multiplying converts their subnormals too. */
INLINE vec vec_from_halves(const unsigned char *from)
{
    uint16_t halves[4];
    memcpy(halves, from, sizeof halves);
    ivec bits = {halves[0], halves[1], halves[2], halves[3]};
    ivec special = ((bits & 0x7c00) == 0x7c00) & 0x7f800000;
    return (vec)(((bits > 0x7fff) & INT32_MIN) | (bits & 0x7fff) << 13 | special) * 0x1p112F;
}

/* For values that a half can hold. */
INLINE void vec_to_halves(unsigned char *to, vec value)
{
    ivec bits = (ivec)(value * 0x1p-112F);
    bits = ((bits & INT32_MAX) + 0x1000) >> 13 | ((bits < 0) & 0x8000);
    const uint16_t halves[] = {(uint16_t)bits[0], (uint16_t)bits[1], (uint16_t)bits[2],
                               (uint16_t)bits[3]};
    memcpy(to, halves, sizeof halves);
}

INLINE vec vec_rough_rsqrt(vec a)
{
    return 1 / vec_sqrt(a);
}

INLINE vec vec_spread(const float *numbers)
{
    return *numbers - (vec){0};
}

INLINE vec vec_interleave(vec even, vec odd, int half)
{
    return half ? odd : even;
}

INLINE vec vec_evens(vec first, vec second)
{
    (void)second;
    return first;
}

INLINE vec vec_running_sum(vec value)
{
    return value;
}

INLINE vec vec_last(vec value)
{
    return value;
}

INLINE vec vec_load_part(const float *from, int pixels)
{
    (void)pixels;
    return *(const vec *)from;
}

INLINE void vec_store_part(float *to, vec value, int pixels)
{
    (void)pixels;
    *(vec *)to = value;
}

INLINE void widen_words(ivec to[2], words from)
{
    to[0] = (ivec)__builtin_shufflevector(from, (words){0}, 0, 8, 1, 9, 2, 10, 3, 11);
    to[1] = (ivec)__builtin_shufflevector(from, (words){0}, 4, 12, 5, 13, 6, 14, 7, 15);
}

INLINE words narrow_words(const ivec from[2])
{
    return __builtin_shufflevector((words)from[0], (words)from[1], 0, 2, 4, 6, 8, 10, 12, 14);
}

INLINE void widen_8(ivec to[4], const unsigned char *from)
{
    octets all = *(const octets *)from, zero = {0};
    widen_words(to, (words)__builtin_shufflevector(all, zero, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5,
                                                   21, 6, 22, 7, 23));
    widen_words(to + 2, (words)__builtin_shufflevector(all, zero, 8, 24, 9, 25, 10, 26, 11, 27, 12,
                                                       28, 13, 29, 14, 30, 15, 31));
}

INLINE void widen_16(ivec to[4], const unsigned char *from)
{
    widen_words(to, *(const words *)from);
    widen_words(to + 2, *(const words *)(from + 16));
}

INLINE void narrow_8(unsigned char *to, const ivec from[4])
{
    *(octets *)to =
        __builtin_shufflevector((octets)narrow_words(from), (octets)narrow_words(from + 2), 0, 2, 4,
                                6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
}

INLINE void narrow_16(unsigned char *to, const ivec from[4])
{
    *(words *)to = narrow_words(from);
    *(words *)(to + 16) = narrow_words(from + 2);
}

INLINE ivec vec_quantise(vec value, float top)
{
    vec unit = vec_min(vec_max(value, (vec){0}), (vec){1, 1, 1, 1});
    return __builtin_convertvector(unit * top + 0.5F, ivec);
}

#ifdef __aarch64__
INLINE shorts shorts_product(shorts a, shorts b)
{
    return vqrdmulhq_s16(a, b);
}

INLINE shorts shorts_saturated_difference(shorts a, shorts b)
{
    return vqsubq_s16(a, b);
}

INLINE shorts shorts_max(shorts a, shorts b)
{
    return vmaxq_s16(a, b);
}

INLINE shorts shorts_min(shorts a, shorts b)
{
    return vminq_s16(a, b);
}

INLINE void shorts_to_bytes(unsigned char *to, shorts first, shorts second)
{
    vst1q_u8(to, vqmovun_high_s16(vqmovun_s16(first), second));
}

INLINE shorts shorts_load_part(const void *from, int pixels)
{
    (void)pixels;
    shorts value = {0};
    memcpy(&value, from, sizeof value / 2);
    return value;
}

INLINE void shorts_store_part(void *to, shorts value, int pixels)
{
    (void)pixels;
    memcpy(to, &value, sizeof value / 2);
}

INLINE shorts shorts_from_parts(const float *from, const int32_t *offsets)
{
    return *(const shorts *)(from + *offsets);
}

INLINE shorts shorts_from_bytes(const unsigned char *from)
{
    return (shorts)__builtin_shufflevector((octets)shorts_load_part(from, 1), (octets){0}, 0, 16, 1,
                                           17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}
#endif
