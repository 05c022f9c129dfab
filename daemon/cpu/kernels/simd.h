/* The compiler's vector types, at the width of the instruction set being compiled for. A `vec`
 * holds VEC_PIXELS pixels. Only this file knows which instruction set that is. */
#pragma once

#include <math.h>
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 16")

#ifdef __AVX2__
#define VEC_PIXELS 2
#else
#define VEC_PIXELS 1
#endif
#define VEC_FLOATS ((ptrdiff_t)4 * VEC_PIXELS)
#define ALL_LANES ((1U << VEC_FLOATS) - 1)

typedef float pixel __attribute__((vector_size(16), aligned(4), may_alias));
typedef float vec __attribute__((vector_size(16 * VEC_PIXELS), aligned(4), may_alias));
typedef int32_t ivec __attribute__((vector_size(16 * VEC_PIXELS), aligned(4), may_alias));

INLINE vec vec_select(ivec mask, vec yes, vec no)
{
    return (vec)((mask & (ivec)yes) | (~mask & (ivec)no));
}

#ifdef __AVX2__
#include <immintrin.h>

#define SIMD_NAME "avx2"
#define EACH_PIXEL(r, g, b, a) \
    {                          \
        r, g, b, a, r, g, b, a \
    }
#define VEC_INDICES ((vec){0, 1, 2, 3, 4, 5, 6, 7})
#define SWIZZLE(v, r, g, b, a) \
    __builtin_shufflevector(v, v, r, g, b, a, (r) + 4, (g) + 4, (b) + 4, (a) + 4)

INLINE vec vec_max(vec a, vec b)
{
    return _mm256_max_ps(a, b);
}

INLINE vec vec_min(vec a, vec b)
{
    return _mm256_min_ps(a, b);
}

INLINE vec vec_sqrt(vec a)
{
    return _mm256_sqrt_ps(a);
}

/* A bit for each lane of a comparison. */
INLINE unsigned vec_bits(ivec mask)
{
    return (unsigned)_mm256_movemask_ps((vec)mask);
}

INLINE ivec vec_floor(vec value)
{
    return __builtin_convertvector((vec)_mm256_floor_ps(value), ivec);
}

INLINE ivec vec_from_bytes(const unsigned char *from)
{
    return (ivec)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
}

INLINE vec vec_from_halves(const unsigned char *from)
{
    return _mm256_cvtph_ps(_mm_loadu_si128((const void *)from));
}

INLINE void vec_to_halves(unsigned char *to, vec value)
{
    _mm_storeu_si128((void *)to, _mm256_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}

/* One pixel in every place. */
INLINE vec vec_repeat(const float *from)
{
    return _mm256_broadcast_ps((const void *)from);
}

/* Vec number `index` of a row whose pixels are all `even` and all `odd` in turn. */
INLINE vec vec_alternate(int index, float even, float odd)
{
    (void)index;
    return _mm256_blend_ps(_mm256_set1_ps(even), _mm256_set1_ps(odd), 0xf0);
}

/* The next four convert between memory and four vecs of whole numbers. */

INLINE void widen_8(ivec to[4], const unsigned char *from)
{
    UNROLL
    for (ptrdiff_t i = 0; i < 4; i++)
        to[i] = (ivec)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(from + 8 * i)));
}

INLINE void widen_16(ivec to[4], const unsigned char *from)
{
    UNROLL
    for (ptrdiff_t i = 0; i < 4; i++)
        to[i] = (ivec)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)(from + 16 * i)));
}

INLINE void narrow_8(unsigned char *to, const ivec from[4])
{
    __m256i bytes = _mm256_packus_epi16(_mm256_packs_epi32((__m256i)from[0], (__m256i)from[1]),
                                        _mm256_packs_epi32((__m256i)from[2], (__m256i)from[3]));
    bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    _mm256_storeu_si256((void *)to, bytes);
}

INLINE void narrow_16(unsigned char *to, const ivec from[4])
{
    UNROLL
    for (ptrdiff_t i = 0; i < 4; i += 2) {
        __m256i words = _mm256_packus_epi32((__m256i)from[i], (__m256i)from[i + 1]);
        _mm256_storeu_si256((void *)(to + 16 * i), _mm256_permute4x64_epi64(words, 0xd8));
    }
}

/* The narrowing instructions saturate, so nothing needs clamping first. */
INLINE ivec vec_quantise(vec value, float top)
{
    return (ivec)_mm256_cvtps_epi32(value * top);
}

#else

#define SIMD_NAME "portable"
#define EACH_PIXEL(r, g, b, a) \
    {                          \
        r, g, b, a             \
    }
#define VEC_INDICES ((vec){0, 1, 2, 3})
#define SWIZZLE(v, r, g, b, a) __builtin_shufflevector(v, v, r, g, b, a)

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the shuffles below are little-endian");
typedef uint8_t bytes __attribute__((vector_size(16), aligned(1), may_alias));
typedef uint16_t words __attribute__((vector_size(16), aligned(1), may_alias));

INLINE vec vec_max(vec a, vec b)
{
    return vec_select(a > b, a, b);
}

INLINE vec vec_min(vec a, vec b)
{
    return vec_select(a < b, a, b);
}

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

INLINE vec vec_repeat(const float *from)
{
    return *(const vec *)from;
}

INLINE vec vec_alternate(int index, float even, float odd)
{
    return (index % 2 ? odd : even) - (vec){0};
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
    bytes all = *(const bytes *)from, zero = {0};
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
    *(bytes *)to =
        __builtin_shufflevector((bytes)narrow_words(from), (bytes)narrow_words(from + 2), 0, 2, 4,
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

#endif

#define VEC(pointer) (*(vec *)(pointer))
#define CONST_VEC(pointer) (*(const vec *)(pointer))
#define PIXEL(pointer) (*(pixel *)(pointer))
#define CONST_PIXEL(pointer) (*(const pixel *)(pointer))

INLINE vec vec_all(float value)
{
    return value - (vec){0};
}

INLINE vec vec_alpha(vec value)
{
    return SWIZZLE(value, 3, 3, 3, 3);
}

INLINE vec vec_with_alpha(vec colour, vec alpha)
{
    return vec_select((ivec)EACH_PIXEL(0, 0, 0, -1), alpha, colour);
}
