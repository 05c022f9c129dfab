/* Maps between DRM fourcc codes and blurd's pixel formats. */
#pragma once

#include "proto/pixel_formats.h"

#include <stdint.h>

#define MODIFIER_LINEAR ((uint64_t)0)
#define MODIFIER_IMPLICIT (((uint64_t)1 << 56) - 1)

/* A format's fourcc, or 0 if it has none. `opaque` asks for the variant that ignores alpha. */
uint32_t fourcc_of(enum pixel_format format, bool opaque);
/* Returns PIXEL_NONE for an unknown fourcc. */
enum pixel_format fourcc_format(uint32_t fourcc);

static inline bool fourcc_is_opaque(uint32_t fourcc)
{
    return (fourcc & 255) != 'A';
}
