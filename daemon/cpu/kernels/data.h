/* From stored pixels that hold numbers, not colours. */
#pragma once

#include "cpu/kernels/convert.h"

INLINE vec from_codes(vec codes, vec top, bool is_signed)
{
    vec below = (top - 1) / 2;
    return is_signed ? (codes - vec_select(codes > below, below + 1, below)) / below : codes / top;
}

INLINE void load_data_block(float *to, const unsigned char *from, enum pixel_format format,
                            bool is_signed)
{
    ptrdiff_t channels = format_info(format)->channels;
    float numbers[4 * BLOCK_PIXELS];
    ivec levels[4];
    if (has_samples(format, SAMPLE_UNORM16))
        widen_16(levels, from);
    else if (pixel_format_has_bytes(format))
        widen_8(levels, from);
    UNROLL
    for (ptrdiff_t i = 0; i < channels; i++) {
        const unsigned char *bytes = from + i * VEC_FLOATS * size_of(format) / channels;
        vec value;
        if (has_samples(format, SAMPLE_FLOAT))
            memcpy(&value, bytes, sizeof value);
        else if (is_floating(format))
            value = vec_from_halves(bytes);
        else if (has_samples(format, SAMPLE_UNORM10))
            value = from_codes(unpack_codes(bytes), PACKED_TOPS, is_signed);
        else
            value = from_codes(__builtin_convertvector(levels[i], vec), vec_all(top_level(format)),
                               is_signed);
        VEC((channels == 4 ? to : numbers) + i * VEC_FLOATS) = reorder(value, format);
    }
    UNROLL
    for (ptrdiff_t i = 0; channels < 4 && i < BLOCK_PIXELS; i++)
        PIXEL(to + 4 * i) =
            (pixel){numbers[channels * i], channels > 1 ? numbers[channels * i + 1] : 0};
}

static void load_data(float *to, const unsigned char *from, int count, enum pixel_format format,
                      bool is_signed)
{
    if (count < BLOCK_PIXELS) {
        float floats[4 * BLOCK_PIXELS];
        unsigned char stored[16 * BLOCK_PIXELS] = {0};
        memcpy(stored, from, (size_t)count * pixel_format_size(format));
        load_data(floats, stored, BLOCK_PIXELS, format, is_signed);
        memcpy(to, floats, (size_t)count * sizeof(pixel));
        return;
    }
#define ROW(name, ...)                                                                            \
    for (int done = 0; !format_info(PIXEL_##name)->yuv && format == PIXEL_##name && done < count; \
         done += BLOCK_PIXELS) {                                                                  \
        ptrdiff_t at = min_int(done, count - BLOCK_PIXELS);                                       \
        load_data_block(to + 4 * at, from + size_of(PIXEL_##name) * at, PIXEL_##name, is_signed); \
    }
    PIXEL_FORMATS(ROW)
#undef ROW
}
