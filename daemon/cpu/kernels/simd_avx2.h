/* The part of simd.h for AVX2. */
#pragma once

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

/* To 11 bits or better. */
INLINE vec vec_rough_rsqrt(vec a)
{
    return _mm256_rsqrt_ps(a);
}

/* Each of the first VEC_PIXELS numbers, four times. */
INLINE vec vec_spread(const float *numbers)
{
    return _mm256_blend_ps(_mm256_set1_ps(numbers[0]), _mm256_set1_ps(numbers[1]), 0xf0);
}

/* The first or the second half of the pixels of `even` and `odd` in turn. */
INLINE vec vec_interleave(vec even, vec odd, int half)
{
    return half ? _mm256_permute2f128_ps(even, odd, 0x31) : _mm256_permute2f128_ps(even, odd, 0x20);
}

/* Every other pixel of the two. */
INLINE vec vec_evens(vec first, vec second)
{
    return vec_interleave(first, second, 0);
}

/* Each pixel plus those before it. */
INLINE vec vec_running_sum(vec value)
{
    return value + _mm256_permute2f128_ps(value, value, 0x08);
}

/* The last pixel in every place. */
INLINE vec vec_last(vec value)
{
    return _mm256_permute2f128_ps(value, value, 0x11);
}

/* These two touch only the first `pixels`, which are fewer than a whole vec. */
INLINE vec vec_load_part(const float *from, int pixels)
{
    (void)pixels;
    return _mm256_zextps128_ps256(_mm_loadu_ps(from));
}

INLINE void vec_store_part(float *to, vec value, int pixels)
{
    (void)pixels;
    _mm_storeu_ps(to, _mm256_castps256_ps128(value));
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

/* The rest are for pixels of four shorts. */

/* a · b / 32768, rounded. */
INLINE shorts shorts_product(shorts a, shorts b)
{
    return (shorts)_mm256_mulhrs_epi16((__m256i)a, (__m256i)b);
}

INLINE shorts shorts_saturated_difference(shorts a, shorts b)
{
    return (shorts)_mm256_subs_epi16((__m256i)a, (__m256i)b);
}

INLINE shorts shorts_max(shorts a, shorts b)
{
    return (shorts)_mm256_max_epi16((__m256i)a, (__m256i)b);
}

INLINE shorts shorts_min(shorts a, shorts b)
{
    return (shorts)_mm256_min_epi16((__m256i)a, (__m256i)b);
}

INLINE __m256i first_pixels(int pixels)
{
    return _mm256_cmpgt_epi64(_mm256_set1_epi64x(pixels), _mm256_setr_epi64x(0, 1, 2, 3));
}

INLINE shorts shorts_load_part(const void *from, int pixels)
{
    return (shorts)_mm256_maskload_epi64(from, first_pixels(pixels));
}

/* A masked store takes AMD's processors dozens of cycles. */
INLINE void shorts_store_part(void *to, shorts value, int pixels)
{
    __m128i part = _mm256_castsi256_si128((__m256i)value);
    if (pixels & 2) {
        _mm_storeu_si128(to, part);
        part = _mm256_extracti128_si256((__m256i)value, 1);
    }
    if (pixels & 1)
        _mm_storel_epi64((void *)((int64_t *)to + (pixels & 2)), part);
}

/* Two pixels from each of the even offsets. */
INLINE shorts shorts_from_parts(const float *from, const int32_t *offsets)
{
    return (shorts)_mm256_loadu2_m128(from + offsets[2], from + offsets[0]);
}

INLINE shorts shorts_from_bytes(const unsigned char *from)
{
    return (shorts)_mm256_cvtepu8_epi16(_mm_loadu_si128((const void *)from));
}

/* It saturates. */
INLINE void shorts_to_bytes(unsigned char *to, shorts first, shorts second)
{
    __m256i bytes = _mm256_packus_epi16((__m256i)first, (__m256i)second);
    _mm256_storeu_si256((void *)to, _mm256_permute4x64_epi64(bytes, 0xd8));
}
