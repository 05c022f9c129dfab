/* The part of simd.h for AVX-512. */
#pragma once

#include <immintrin.h>

#define SIMD_NAME "avx512"
#define EACH_PIXEL(r, g, b, a)                         \
    {                                                  \
        r, g, b, a, r, g, b, a, r, g, b, a, r, g, b, a \
    }
#define VEC_INDICES ((vec){0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15})
#define SWIZZLE(v, r, g, b, a) ((vec)_mm512_permute_ps(v, _MM_SHUFFLE(a, b, g, r)))

INLINE vec vec_max(vec a, vec b)
{
    return _mm512_max_ps(a, b);
}

INLINE vec vec_min(vec a, vec b)
{
    return _mm512_min_ps(a, b);
}

INLINE vec vec_sqrt(vec a)
{
    return _mm512_sqrt_ps(a);
}

INLINE unsigned vec_bits(ivec mask)
{
    return _mm512_movepi32_mask((__m512i)mask);
}

INLINE ivec vec_floor(vec value)
{
    return (ivec)_mm512_cvt_roundps_epi32(value, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}

INLINE vec vec_from_halves(const unsigned char *from)
{
    return _mm512_cvtph_ps(_mm256_loadu_si256((const void *)from));
}

INLINE void vec_to_halves(unsigned char *to, vec value)
{
    _mm256_storeu_si256((void *)to, _mm512_cvtps_ph(value, _MM_FROUND_TO_NEAREST_INT));
}

INLINE vec vec_rough_rsqrt(vec a)
{
    return _mm512_rsqrt14_ps(a);
}

INLINE vec vec_spread(const float *numbers)
{
    return _mm512_permutexvar_ps((__m512i)(ivec){0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3},
                                 _mm512_castps128_ps512(_mm_loadu_ps(numbers)));
}

INLINE vec vec_interleave(vec even, vec odd, int half)
{
    const ivec lanes = {0, 1, 2, 3, 16, 17, 18, 19, 4, 5, 6, 7, 20, 21, 22, 23};
    return _mm512_permutex2var_ps(even, (__m512i)(lanes + 8 * half), odd);
}

INLINE vec vec_evens(vec first, vec second)
{
    return _mm512_shuffle_f32x4(first, second, 0x88);
}

INLINE vec vec_running_sum(vec value)
{
    value += _mm512_maskz_shuffle_f32x4(0xfff0, value, value, 0x90);
    return value + _mm512_maskz_shuffle_f32x4(0xff00, value, value, 0x40);
}

INLINE vec vec_last(vec value)
{
    return _mm512_shuffle_f32x4(value, value, 0xff);
}

INLINE __mmask16 first_pixels(int pixels)
{
    return (__mmask16)((1U << 4 * pixels) - 1);
}

INLINE vec vec_load_part(const float *from, int pixels)
{
    return _mm512_maskz_loadu_ps(first_pixels(pixels), from);
}

INLINE void vec_store_part(float *to, vec value, int pixels)
{
    _mm512_mask_storeu_ps(to, first_pixels(pixels), value);
}

INLINE void widen_8(ivec to[4], const unsigned char *from)
{
    UNROLL for (ptrdiff_t i = 0; i < 4; i++) to[i] =
        (ivec)_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)(from + 16 * i)));
}

INLINE void widen_16(ivec to[4], const unsigned char *from)
{
    UNROLL for (ptrdiff_t i = 0; i < 4; i++) to[i] =
        (ivec)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)(from + 32 * i)));
}

INLINE void narrow_8(unsigned char *to, const ivec from[4])
{
    const ivec order = {0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    __m512i bytes = _mm512_packus_epi16(_mm512_packs_epi32((__m512i)from[0], (__m512i)from[1]),
                                        _mm512_packs_epi32((__m512i)from[2], (__m512i)from[3]));
    _mm512_storeu_si512(to, _mm512_permutexvar_epi32((__m512i)order, bytes));
}

INLINE void narrow_16(unsigned char *to, const ivec from[4])
{
    UNROLL for (ptrdiff_t i = 0; i < 4; i += 2)
    {
        __m512i words = _mm512_packus_epi32((__m512i)from[i], (__m512i)from[i + 1]);
        _mm512_storeu_si512(to + 32 * i, _mm512_permutexvar_epi64(
                                             _mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), words));
    }
}

INLINE ivec vec_quantise(vec value, float top)
{
    return (ivec)_mm512_cvtps_epi32(value * top);
}

INLINE shorts shorts_product(shorts a, shorts b)
{
    return (shorts)_mm512_mulhrs_epi16((__m512i)a, (__m512i)b);
}

INLINE shorts shorts_saturated_difference(shorts a, shorts b)
{
    return (shorts)_mm512_subs_epi16((__m512i)a, (__m512i)b);
}

INLINE shorts shorts_max(shorts a, shorts b)
{
    return (shorts)_mm512_max_epi16((__m512i)a, (__m512i)b);
}

INLINE shorts shorts_min(shorts a, shorts b)
{
    return (shorts)_mm512_min_epi16((__m512i)a, (__m512i)b);
}

INLINE shorts shorts_load_part(const void *from, int pixels)
{
    return (shorts)_mm512_maskz_loadu_epi64((__mmask8)((1U << pixels) - 1), from);
}

INLINE void shorts_store_part(void *to, shorts value, int pixels)
{
    _mm512_mask_storeu_epi64(to, (__mmask8)((1U << pixels) - 1), (__m512i)value);
}

/* Pixels of the first `count`, at most 16, by the index in both ints of each. */
INLINE shorts shorts_pick(const float *from, int count, ivec picks)
{
    unsigned mask = (1U << count) - 1;
    return (shorts)_mm512_permutex2var_epi64(
        _mm512_maskz_loadu_epi64((__mmask8)mask, from), (__m512i)picks,
        _mm512_maskz_loadu_epi64((__mmask8)(mask >> 8), from + 16));
}

INLINE shorts shorts_from_parts(const float *from, const int32_t *offsets)
{
    __m512 all = _mm512_castps128_ps512(_mm_loadu_ps(from + offsets[0]));
    all = _mm512_mask_broadcast_f32x4(all, 0x00f0, _mm_loadu_ps(from + offsets[2]));
    all = _mm512_mask_broadcast_f32x4(all, 0x0f00, _mm_loadu_ps(from + offsets[4]));
    return (shorts)_mm512_mask_broadcast_f32x4(all, 0xf000, _mm_loadu_ps(from + offsets[6]));
}

INLINE shorts shorts_from_bytes(const unsigned char *from)
{
    return (shorts)_mm512_cvtepu8_epi16(_mm256_loadu_si256((const void *)from));
}

INLINE void shorts_to_bytes(unsigned char *to, shorts first, shorts second)
{
    _mm512_storeu_si512(
        to, _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7),
                                     _mm512_packus_epi16((__m512i)first, (__m512i)second)));
}
