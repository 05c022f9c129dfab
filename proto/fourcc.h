/* The DRM formats that blurd knows, as its own formats. */
#pragma once

#include "proto/pixel_formats.h"

#include <stdint.h>

#define MODIFIER_LINEAR ((uint64_t)0)
#define MODIFIER_IMPLICIT (((uint64_t)1 << 56) - 1)

/* 0 for a format that has none. `opaque` asks for the twin of a format with alpha that ignores it.
 */
uint32_t fourcc_of(enum pixel_format format, bool opaque);
/* PIXEL_NONE for one that is unknown. */
enum pixel_format fourcc_format(uint32_t fourcc);

static inline bool fourcc_is_opaque(uint32_t fourcc)
{
    return (fourcc & 255) != 'A';
}
