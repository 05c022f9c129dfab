/* Between stored pixels and the premultiplied floats that the other kernels work on. */
#pragma once

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/srgb.h"

#define BLOCK_PIXELS (4 * VEC_PIXELS)
#define LARGEST_HALF 65504.0F

INLINE bool is_floating(enum pixel_format format)
{
    return format_info(format)->floating;
}

INLINE bool has_samples(enum pixel_format format, enum sample_type type)
{
    return format_info(format)->sample == type;
}

INLINE ptrdiff_t size_of(enum pixel_format format)
{
    return (ptrdiff_t)format_info(format)->size;
}

INLINE float top_level(enum pixel_format format)
{
    return size_of(format) > 4 ? 65535 : 255;
}

/* An alpha of `faintest` or less has no colour. */
INLINE vec unpremultiply(vec value, float faintest, bool floating)
{
    vec alpha = vec_alpha(value);
    return vec_select(alpha > faintest,
                      vec_min(value / alpha, vec_all(floating ? LARGEST_HALF : 1)), (vec){0});
}

INLINE bool is_plain(struct coding coding)
{
    return coding.alpha == ALPHA_PREMULTIPLIED && !coding.linear;
}

INLINE vec decode(vec value, struct coding coding, bool floating)
{
    if (is_plain(coding))
        return value;
    vec colour = value;
    if (coding.alpha == ALPHA_PREMULTIPLIED)
        colour = unpremultiply(value, 0, floating);
    if (coding.linear)
        colour = coding.rough ? roughly_to_linear(colour) : to_linear(colour, floating);
    colour = vec_with_alpha(colour, vec_all(1));
    if (coding.alpha != ALPHA_OPAQUE)
        colour *= vec_alpha(value);
    return colour;
}

INLINE vec encode(vec value, struct coding coding, enum pixel_format format)
{
    if (is_plain(coding))
        return value;
    vec colour = value;
    if (coding.alpha != ALPHA_OPAQUE)
        colour = unpremultiply(value, 0.5F / top_level(format), is_floating(format));
    if (coding.linear)
        colour = pixel_format_has_bytes(format) ? roughly_from_linear(colour)
                                                : from_linear(colour, is_floating(format));
    if (coding.alpha == ALPHA_OPAQUE)
        return vec_with_alpha(colour, vec_all(1));
    if (coding.alpha == ALPHA_PREMULTIPLIED)
        colour *= vec_alpha(value);
    return vec_with_alpha(colour, value);
}

/* Most blocks of most pictures are opaque, and then nothing has to be divided. */
INLINE void recode(bool loading, vec values[4], enum pixel_format format, struct coding coding)
{
    bool divides = coding.alpha == ALPHA_STRAIGHT
                       ? !loading
                       : coding.alpha == ALPHA_PREMULTIPLIED && coding.linear;
    vec least = vec_min(vec_min(values[0], values[1]), vec_min(values[2], values[3]));
    if (pixel_format_has_bytes(format) && divides &&
        !vec_bits(least < (vec)EACH_PIXEL(-INFINITY, -INFINITY, -INFINITY, 0.9999F))) {
        coding.alpha = ALPHA_OPAQUE;
        UNROLL for (int i = 0; i < 4; i++) values[i] =
            loading ? decode(values[i], coding, false) : encode(values[i], coding, format);
        return;
    }
    UNROLL for (int i = 0; i < 4; i++) values[i] =
        loading ? decode(values[i], coding, is_floating(format))
                : encode(values[i], coding, format);
}

INLINE vec reorder(vec value, enum pixel_format format)
{
    if (format_info(format)->blue_first)
        value = SWIZZLE(value, 2, 1, 0, 3);
    return value;
}

#define PACKED_TOPS ((vec)EACH_PIXEL(1023, 1023, 1023, 3))
#define PACKED_SHIFTS ((ivec)EACH_PIXEL(0, 10, 20, 30))

INLINE vec unpack_codes(const unsigned char *from)
{
    float words_read[VEC_PIXELS];
    memcpy(words_read, from, sizeof words_read);
    ivec packed = (ivec)vec_spread(words_read);
    ivec levels = packed >> PACKED_SHIFTS & __builtin_convertvector(PACKED_TOPS, ivec);
    return __builtin_convertvector(levels, vec);
}

INLINE void pack(unsigned char *to, vec value)
{
    ivec levels = __builtin_convertvector(
        vec_min(vec_max(value, (vec){0}), vec_all(1)) * PACKED_TOPS + 0.5F, ivec);
    UNROLL
    for (int i = 0; i < VEC_FLOATS; i += 4) {
        uint32_t word = (uint32_t)(levels[i] | levels[i + 1] << 10 | levels[i + 2] << 20) |
                        (uint32_t)levels[i + 3] << 30;
        memcpy(to + i, &word, sizeof word);
    }
}

/* NaN becomes 0, so that it spoils no sum, and infinity the largest half float. */
INLINE vec make_finite(vec value)
{
    vec limited = vec_min(vec_max(value, vec_all(-LARGEST_HALF)), vec_all(LARGEST_HALF));
    return vec_select(value >= -INFINITY, limited, (vec){0});
}

INLINE void load_block(float *to, const unsigned char *from, enum pixel_format format,
                       struct coding coding)
{
    ivec levels[4];
    vec values[4];
    if (has_samples(format, SAMPLE_UNORM16))
        widen_16(levels, from);
    else if (pixel_format_has_bytes(format))
        widen_8(levels, from);
    UNROLL
    for (int i = 0; i < 4; i++, from += VEC_PIXELS * size_of(format)) {
        vec value;
        if (has_samples(format, SAMPLE_FLOAT))
            memcpy(&value, from, sizeof value);
        else if (is_floating(format))
            value = vec_from_halves(from);
        else if (has_samples(format, SAMPLE_UNORM10))
            value = unpack_codes(from) * (1 / PACKED_TOPS);
        else
            value = __builtin_convertvector(levels[i], vec) * (1 / top_level(format));
        if (is_floating(format))
            value = make_finite(value);
        values[i] = reorder(value, format);
    }
    recode(true, values, format, coding);
    UNROLL for (int i = 0; i < 4; i++) VEC(to + i * VEC_FLOATS) = values[i];
}

INLINE void store_block(unsigned char *to, const float *from, enum pixel_format format,
                        struct coding coding)
{
    ivec levels[4];
    vec values[4];
    UNROLL for (int i = 0; i < 4; i++) values[i] = CONST_VEC(from + i * VEC_FLOATS);
    recode(false, values, format, coding);
    UNROLL for (int i = 0; i < 4; i++)
    {
        vec value = reorder(values[i], format);
        if (has_samples(format, SAMPLE_FLOAT))
            memcpy(to + i * VEC_PIXELS * size_of(format), &value, sizeof value);
        else if (is_floating(format))
            vec_to_halves(to + i * VEC_PIXELS * size_of(format), make_finite(value));
        else if (has_samples(format, SAMPLE_UNORM10))
            pack(to + i * VEC_PIXELS * size_of(format), value);
        else
            levels[i] = vec_quantise(value, top_level(format));
    }
    if (has_samples(format, SAMPLE_UNORM16))
        narrow_16(to, levels);
    else if (pixel_format_has_bytes(format))
        narrow_8(to, levels);
}

/* `count` is at least a block. The last block overlaps the one before it. */
INLINE void convert_blocks(bool loading, float *floats, unsigned char *stored, int count,
                           enum pixel_format format, struct coding coding)
{
    for (int done = 0; done < count; done += BLOCK_PIXELS) {
        ptrdiff_t at = min_int(done, count - BLOCK_PIXELS);
        if (loading)
            load_block(floats + 4 * at, stored + size_of(format) * at, format, coding);
        else
            store_block(stored + size_of(format) * at, floats + 4 * at, format, coding);
    }
}

/* These two turn the format and the coding into constants, so that each has a loop of its own.
 * The rarer formats branch on the coding instead, which halves the time to compile. */

INLINE void convert_by_coding(bool loading, float *floats, unsigned char *stored, int count,
                              enum pixel_format format, struct coding coding)
{
    if (!pixel_format_has_bytes(format) && !has_samples(format, SAMPLE_UNORM16)) {
        convert_blocks(loading, floats, stored, count, format,
                       (struct coding){coding.alpha, coding.linear, false});
        return;
    }
    UNROLL
    for (int i = 0; i < 2 * (ALPHA_OPAQUE + 1); i++) {
        struct coding constant = {(enum alpha_mode)(i / 2), i % 2, false};
        if (coding.alpha != constant.alpha || coding.linear != constant.linear)
            continue;
        if (loading && constant.linear && pixel_format_has_bytes(format) && coding.rough)
            convert_blocks(true, floats, stored, count, format,
                           (struct coding){constant.alpha, true, true});
        else
            convert_blocks(loading, floats, stored, count, format, constant);
    }
}

INLINE void convert(bool loading, float *floats, unsigned char *stored, int count,
                    enum pixel_format format, struct coding coding)
{
#define ROW(name, value, channels, ...)                                               \
    if ((channels) == 4 && !format_info(PIXEL_##name)->yuv && format == PIXEL_##name) \
        convert_by_coding(loading, floats, stored, count, PIXEL_##name, coding);
    PIXEL_FORMATS(ROW)
#undef ROW
}

static void load(float *to, const unsigned char *from, int count, enum pixel_format format,
                 struct coding coding)
{
    float floats[4 * BLOCK_PIXELS];
    unsigned char stored[16 * BLOCK_PIXELS] = {0};
    bool whole = count >= BLOCK_PIXELS;
    if (!whole)
        memcpy(stored, from, (size_t)count * pixel_format_size(format));
    convert(true, whole ? to : floats, whole ? (unsigned char *)from : stored,
            max_int(count, BLOCK_PIXELS), format, coding);
    if (!whole)
        memcpy(to, floats, (size_t)count * sizeof(pixel));
}

static void store(unsigned char *to, const float *from, int count, enum pixel_format format,
                  struct coding coding)
{
    float floats[4 * BLOCK_PIXELS];
    unsigned char stored[16 * BLOCK_PIXELS];
    bool whole = count >= BLOCK_PIXELS;
    if (!whole)
        memcpy(memset(floats, 0, sizeof floats), from, (size_t)count * sizeof(pixel));
    convert(false, whole ? (float *)from : floats, whole ? to : stored,
            max_int(count, BLOCK_PIXELS), format, coding);
    if (!whole)
        memcpy(to, stored, (size_t)count * pixel_format_size(format));
}
