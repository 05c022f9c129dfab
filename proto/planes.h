/* The shape of each plane of an image, on which the library and the daemon agree. */
#pragma once

#include "proto/pixel_formats.h"

#include <stdint.h>

struct plane_shape {
    uint64_t width, height;
    size_t texel; /* bytes per texel */
};

/* A plane's size. Chroma planes round up, to cover an odd last column or row. */
static inline struct plane_shape plane_shape(enum pixel_format format, uint64_t width,
                                             uint64_t height, int plane)
{
    const struct format_info *info = format_info(format);
    if (plane != 1 && plane != 2)
        return (struct plane_shape){width, height, info->size};
    unsigned across = (unsigned)info->chroma_shift[0], down = (unsigned)info->chroma_shift[1];
    return (struct plane_shape){(width + across) >> across, (height + down) >> down,
                                info->size * (info->planes == 2 ? 2 : 1)};
}

/* The bytes from a plane's first sample to the end of its last. */
static inline uint64_t plane_extent(struct plane_shape shape, uint64_t stride)
{
    return (shape.height - 1) * stride + shape.width * shape.texel;
}

/* A single-plane format whose pixels have the size of this plane's texels. */
static inline enum pixel_format plane_carrier(struct plane_shape shape)
{
    return shape.texel == 1 ? PIXEL_R8 : shape.texel == 2 ? PIXEL_RG8 : PIXEL_RGBA8;
}
