/* The pixel formats. The daemon, its kernels and shaders, and the library all follow this table. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Each row gives a format's name, its value on the wire and in the library, its number of channels,
 * the type of their samples, their order in memory, its DRM fourcc if it has one, the bits that a
 * sample uses, and the subsampling of its chroma. */
#define PIXEL_FORMATS(ROW)                               \
    ROW(RGBA8, 1, 4, UNORM8, RGB, "AB24", 8, 444)        \
    ROW(BGRA8, 2, 4, UNORM8, BGR, "AR24", 8, 444)        \
    ROW(RGBA16, 3, 4, UNORM16, RGB, NULL, 16, 444)       \
    ROW(RGBA16F, 4, 4, HALF, RGB, "AB4H", 16, 444)       \
    ROW(RGBA32F, 5, 4, FLOAT, RGB, NULL, 32, 444)        \
    ROW(RG16F, 6, 2, HALF, RGB, NULL, 16, 444)           \
    ROW(RG32F, 7, 2, FLOAT, RGB, NULL, 32, 444)          \
    ROW(R32F, 8, 1, FLOAT, RGB, NULL, 32, 444)           \
    ROW(BGRA16F, 9, 4, HALF, BGR, "AR4H", 16, 444)       \
    ROW(RGB10A2, 10, 4, UNORM10, RGB, "AB30", 10, 444)   \
    ROW(BGR10A2, 11, 4, UNORM10, BGR, "AR30", 10, 444)   \
    ROW(NV12, 12, 3, UNORM8, Y_UV, "NV12", 8, 420)       \
    ROW(P010, 13, 3, UNORM16, Y_UV, "P010", 10, 420)     \
    ROW(I420, 14, 3, UNORM8, Y_U_V, "YU12", 8, 420)      \
    ROW(I422, 15, 3, UNORM8, Y_U_V, "YU16", 8, 422)      \
    ROW(I444, 16, 3, UNORM8, Y_U_V, "YU24", 8, 444)      \
    ROW(I420P10, 17, 3, UNORM16, Y_U_V, "S010", 10, 420) \
    ROW(I422P10, 18, 3, UNORM16, Y_U_V, "S210", 10, 422) \
    ROW(I444P10, 19, 3, UNORM16, Y_U_V, "S410", 10, 444) \
    ROW(I420P12, 20, 3, UNORM16, Y_U_V, "S012", 12, 420) \
    ROW(I422P12, 21, 3, UNORM16, Y_U_V, "S212", 12, 422) \
    ROW(I444P12, 22, 3, UNORM16, Y_U_V, "S412", 12, 444) \
    ROW(I420P16, 23, 3, UNORM16, Y_U_V, "S016", 16, 420) \
    ROW(I422P16, 24, 3, UNORM16, Y_U_V, "S216", 16, 422) \
    ROW(I444P16, 25, 3, UNORM16, Y_U_V, "S416", 16, 444) \
    ROW(I420A, 26, 4, UNORM8, Y_U_V, NULL, 8, 420)       \
    ROW(I422A, 27, 4, UNORM8, Y_U_V, NULL, 8, 422)       \
    ROW(I444A, 28, 4, UNORM8, Y_U_V, NULL, 8, 444)       \
    ROW(I420AP10, 29, 4, UNORM16, Y_U_V, NULL, 10, 420)  \
    ROW(I422AP10, 30, 4, UNORM16, Y_U_V, NULL, 10, 422)  \
    ROW(I444AP10, 31, 4, UNORM16, Y_U_V, NULL, 10, 444)  \
    ROW(I420AP12, 32, 4, UNORM16, Y_U_V, NULL, 12, 420)  \
    ROW(I422AP12, 33, 4, UNORM16, Y_U_V, NULL, 12, 422)  \
    ROW(I444AP12, 34, 4, UNORM16, Y_U_V, NULL, 12, 444)  \
    ROW(I420AP16, 35, 4, UNORM16, Y_U_V, NULL, 16, 420)  \
    ROW(I422AP16, 36, 4, UNORM16, Y_U_V, NULL, 16, 422)  \
    ROW(I444AP16, 37, 4, UNORM16, Y_U_V, NULL, 16, 444)

enum pixel_format {
    PIXEL_NONE,
#define ROW(name, value, ...) PIXEL_##name = (value),
    PIXEL_FORMATS(ROW)
#undef ROW
    PIXEL_FORMAT_END,
    /* Internal formats for a YUV plane of one or two bytes a texel, as a GPU holds it. */
    PIXEL_R8,
    PIXEL_RG8,
    PIXEL_TABLE_END
};

enum sample_type {
    SAMPLE_NONE,
    SAMPLE_UNORM8,
    SAMPLE_UNORM10, /* three to a 32-bit word, the first in its lowest bits, and 2 bits of alpha */
    SAMPLE_UNORM16,
    SAMPLE_HALF,
    SAMPLE_FLOAT,
};

enum channel_order {
    ORDER_RGB,
    ORDER_BGR,
    ORDER_Y_U_V, /* a plane for each channel; a sample uses its lowest bits */
    ORDER_Y_UV,  /* Cb and Cr alternate in the second plane; a sample uses its highest bits */
};

#define MAX_PLANES 4

struct format_info {
    size_t size; /* bytes per pixel, or in a YUV format per sample */
    int channels, planes, bits;
    int chroma_shift[2]; /* 1 for each axis along which two pixels share their chroma */
    enum sample_type sample;
    bool floating, blue_first, yuv;
    const char *name, *fourcc;
};

#define SAMPLE_BYTES(type) ((type) == SAMPLE_FLOAT ? 4U : (type) >= SAMPLE_UNORM16 ? 2U : 1U)

/* A format's row of the table, or all zeros for a value that is no format. With a constant argument
 * the lookup folds away. */
static inline __attribute__((always_inline)) const struct format_info *
format_info(enum pixel_format format)
{
    static const struct format_info table[PIXEL_TABLE_END] = {
#define ROW(name, value, channels, type, order, fourcc, bits, chroma)    \
    [value] = {(size_t)(ORDER_##order >= ORDER_Y_U_V ? 1 : (channels)) * \
                   SAMPLE_BYTES(SAMPLE_##type),                          \
               channels,                                                 \
               ORDER_##order == ORDER_Y_UV    ? 2                        \
               : ORDER_##order == ORDER_Y_U_V ? (channels)               \
                                              : 1,                       \
               bits,                                                     \
               {(chroma) != 444, (chroma) == 420},                       \
               SAMPLE_##type,                                            \
               SAMPLE_##type >= SAMPLE_HALF,                             \
               ORDER_##order == ORDER_BGR,                               \
               ORDER_##order >= ORDER_Y_U_V,                             \
               #name,                                                    \
               fourcc},
        PIXEL_FORMATS(ROW) ROW(R8, PIXEL_R8, 1, UNORM8, RGB, "R8  ", 8, 444)
            ROW(RG8, PIXEL_RG8, 2, UNORM8, RGB, "GR88", 8, 444)
#undef ROW
    };
    return &table[(unsigned)format < PIXEL_TABLE_END ? format : PIXEL_NONE];
}

static inline bool pixel_format_exists(enum pixel_format format)
{
    return format > PIXEL_NONE && format < PIXEL_FORMAT_END;
}

static inline size_t pixel_format_size(enum pixel_format format)
{
    return format_info(format)->size;
}

/* Whether a format can hold colours. The others hold vectors or depth. */
static inline bool pixel_format_is_picture(enum pixel_format format)
{
    return format_info(format)->channels >= 3;
}

/* Whether each channel is one byte. */
static inline __attribute__((always_inline)) bool pixel_format_has_bytes(enum pixel_format format)
{
    return format_info(format)->sample == SAMPLE_UNORM8;
}
