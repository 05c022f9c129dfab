/* Between stored pixels and fixed point. Nothing here multiplies by alpha or changes the curve. */
#pragma once

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/strip.h"

#define FIXED_BLOCK (2 * STRIP_PIXELS)
#define EACH_CHANNEL(part, r, g, b, a)                                                            \
    8 * (part) + (r), 8 * (part) + (g), 8 * (part) + (b), 8 * (part) + (a), 8 * (part) + 4 + (r), \
        8 * (part) + 4 + (g), 8 * (part) + 4 + (b), 8 * (part) + 4 + (a)

INLINE strip fixed_all(int16_t value)
{
    return value + (strip){0};
}

/* Full in alpha, and 0 in the colours. */
INLINE strip fixed_alpha(uint16_t full)
{
    return (strip)((strip_of_pixels){0} + (int64_t)((uint64_t)full << 48));
}

/* It is its own inverse. */
INLINE strip recode_levels(strip levels, bool blue_first, bool opaque)
{
#define BLUE_FIRST(part) EACH_CHANNEL(part, 2, 1, 0, 3)
    if (blue_first)
        levels = __builtin_shufflevector(levels, levels, EACH_PART(BLUE_FIRST));
    if (opaque)
        levels = (levels & ~fixed_alpha(0xffff)) | fixed_alpha(255);
    return levels;
}

/* `count` is at least a block. The last block overlaps the one before it. */
INLINE void convert_levels(bool loading, float *fixed, unsigned char *bytes, int count,
                           bool blue_first, bool opaque)
{
    /* Hidden from GCC, which would multiply by a constant in four shifts and additions. */
    int16_t steps = FIXED_LEVEL;
    __asm__("" : "+r"(steps));
    for (int done = 0; done < count; done += FIXED_BLOCK) {
        ptrdiff_t at = min_int(done, count - FIXED_BLOCK);
        strip *strips = (strip *)(fixed + PITCH * at), levels[2];
        UNROLL for (ptrdiff_t i = 0; i < 2; i++)
        {
            if (loading)
                strips[i] =
                    steps * recode_levels(shorts_from_bytes(bytes + 4 * (at + i * STRIP_PIXELS)),
                                          blue_first, opaque);
            else
                levels[i] = recode_levels(strip_times(fixed_all(FIXED_LEVELS), strips[i]),
                                          blue_first, opaque);
        }
        if (!loading)
            shorts_to_bytes(bytes + 4 * at, levels[0], levels[1]);
    }
}

INLINE void convert_bytes(bool loading, float *fixed, unsigned char *bytes, int count,
                          enum pixel_format format, struct coding coding)
{
    int variant = format_info(format)->blue_first + 2 * (coding.alpha == ALPHA_OPAQUE);
    UNROLL for (int i = 0; i < 4; i++)
    {
        if (i == variant)
            convert_levels(loading, fixed, bytes, count, i % 2, i / 2);
    }
}

/* A stored pass that floats wrote. */
INLINE void load_deep(float *to, const float *from, int count)
{
    for (int x = 0; x < count; x += STRIP_PIXELS) {
        int pixels = min_int(count - x, STRIP_PIXELS);
        strip halved = strip_load(from + PITCH * x, pixels) >> 1 & INT16_MAX;
        strip_store(to + PITCH * x, strip_times(fixed_all(FIXED_WHITE), halved), pixels);
    }
}

static void load_fixed(float *to, const unsigned char *from, int count, enum pixel_format format,
                       struct coding coding)
{
    if (format == PIXEL_RGBA16) {
        load_deep(to, (const void *)from, count);
    } else if (count >= FIXED_BLOCK) {
        convert_bytes(true, to, (unsigned char *)from, count, format, coding);
    } else {
        float fixed[PITCH * FIXED_BLOCK];
        unsigned char bytes[4 * FIXED_BLOCK] = {0};
        convert_bytes(true, fixed, memcpy(bytes, from, 4 * (size_t)count), FIXED_BLOCK, format,
                      coding);
        memcpy(to, fixed, (size_t)count * PITCH * sizeof *to);
    }
}

static void store_fixed(unsigned char *to, const float *from, int count, enum pixel_format format,
                        struct coding coding)
{
    if (count >= FIXED_BLOCK) {
        convert_bytes(false, (float *)from, to, count, format, coding);
        return;
    }
    float fixed[PITCH * FIXED_BLOCK] = {0};
    unsigned char bytes[4 * FIXED_BLOCK];
    convert_bytes(false, memcpy(fixed, from, (size_t)count * PITCH * sizeof *from), bytes,
                  FIXED_BLOCK, format, coding);
    memcpy(to, bytes, 4 * (size_t)count);
}

/* The first or the second half of a strip. */
INLINE vec fixed_to_floats(strip value, int half)
{
#define FIRST_HALF(part)                                                                        \
    4 * (part), 8 * VEC_PIXELS, 4 * (part) + 1, 8 * VEC_PIXELS, 4 * (part) + 2, 8 * VEC_PIXELS, \
        4 * (part) + 3, 8 * VEC_PIXELS
#define SECOND_HALF(part) FIRST_HALF(VEC_PIXELS + (part))
    value = strip_positive(value);
    ivec steps = (ivec)(half ? __builtin_shufflevector(value, (strip){0}, EACH_PART(SECOND_HALF))
                             : __builtin_shufflevector(value, (strip){0}, EACH_PART(FIRST_HALF)));
    return TO_FLOATS(steps) * (1.0F / FIXED_WHITE);
}

/* For values from 0 to 1. */
INLINE strip fixed_from_floats(vec first, vec second)
{
#define EVEN_SHORTS(part)                                                            \
    16 * (part), 16 * (part) + 2, 16 * (part) + 4, 16 * (part) + 6, 16 * (part) + 8, \
        16 * (part) + 10, 16 * (part) + 12, 16 * (part) + 14
    return __builtin_shufflevector((strip)(first * FIXED_WHITE + 0x1.8p23F),
                                   (strip)(second * FIXED_WHITE + 0x1.8p23F),
                                   EACH_PART(EVEN_SHORTS));
}

static void widen_fixed(float *to, const float *from, int count)
{
    for (ptrdiff_t x = 0; x < count; x += STRIP_PIXELS) {
        int pixels = min_int(count - (int)x, STRIP_PIXELS);
        strip value = strip_load(from + PITCH * x, pixels);
        vec_store(to + 4 * x, fixed_to_floats(value, 0), min_int(pixels, VEC_PIXELS));
        if (pixels > VEC_PIXELS)
            vec_store(to + 4 * x + VEC_FLOATS, fixed_to_floats(value, 1), pixels - VEC_PIXELS);
    }
}

static void unpair(float *to, const float *firsts, const float *seconds, int count)
{
#define SECOND_LUMA(part) EACH_CHANNEL(part, 3, 1, 2, 3)
    for (ptrdiff_t x = 0; x < count; x += STRIP_PIXELS) {
        int pairs = min_int(count - (int)x, STRIP_PIXELS);
        strip first = strip_load(firsts + PITCH * x, pairs),
              second = strip_load(seconds + PITCH * x, pairs);
        second = __builtin_shufflevector(second, second, EACH_PART(SECOND_LUMA));
        first = (first & ~fixed_alpha(0xffff)) | fixed_alpha(FIXED_WHITE);
        second = (second & ~fixed_alpha(0xffff)) | fixed_alpha(FIXED_WHITE);
        strip_store(to + 2 * PITCH * x, strip_interleave(first, second, 0),
                    min_int(2 * pairs, STRIP_PIXELS));
        if (2 * pairs > STRIP_PIXELS)
            strip_store(to + PITCH * (2 * x + STRIP_PIXELS), strip_interleave(first, second, 1),
                        2 * pairs - STRIP_PIXELS);
    }
}

INLINE strip with_mean_chroma(strip own, strip other)
{
#define HALFWAY(part) 0, 16384, 16384, 0, 0, 16384, 16384, 0
    return own + strip_times((strip){EACH_PART(HALFWAY)}, other - own);
}

static void blend_chroma(float *to, const float *own, const float *other, float share, int count)
{
#define CHROMA_ONLY(part) 0, -1, -1, 0, 0, -1, -1, 0
    strip weights = strip_weight(share) & (strip){EACH_PART(CHROMA_ONLY)};
    for (ptrdiff_t x = 0; x < count; x += STRIP_PIXELS) {
        int pairs = min_int(count - (int)x, STRIP_PIXELS);
        strip value = strip_load(own + PITCH * x, pairs);
        strip_store(to + PITCH * x,
                    value + strip_times(weights, strip_load(other + PITCH * x, pairs) - value),
                    pairs);
    }
}

/* Every other pixel of the `2 * count` at `from`, starting with the first or with the second. */
INLINE strip alternate_pixels(const float *from, int count, bool odd)
{
#define ODDS(part) 4 * (part) + 1, 4 * (part) + 3
    strip low = strip_load(from, min_int(2 * count, STRIP_PIXELS)), high = low;
    if (2 * count > STRIP_PIXELS)
        high = strip_load(from + PITCH * STRIP_PIXELS, 2 * count - STRIP_PIXELS);
    return odd ? (strip)__builtin_shufflevector((strip_of_pixels)low, (strip_of_pixels)high,
                                                EACH_PART(ODDS))
               : strip_evens(low, high);
}

static void pair(float *to, const float *from, int count, bool is_cosited)
{
#define LUMA_LAST(part) EACH_CHANNEL(part, 0, 1, 2, 0)
    for (ptrdiff_t x = 0; x < count; x += STRIP_PIXELS) {
        int pairs = min_int(count - (int)x, STRIP_PIXELS);
        const float *pixels = from + 2 * PITCH * x;
        strip first = alternate_pixels(pixels, pairs, false),
              second = alternate_pixels(pixels, pairs, true);
        first = with_mean_chroma(
            first, is_cosited
                       ? with_mean_chroma(second, alternate_pixels(pixels - PITCH, pairs, false))
                       : second);
        second = __builtin_shufflevector(second, second, EACH_PART(LUMA_LAST));
        strip_store(to + PITCH * x, (first & ~fixed_alpha(0xffff)) | (second & fixed_alpha(0xffff)),
                    pairs);
    }
}
