/* The DRM formats that blurd knows, as its own formats. Both ends use the one table. */
#pragma once

#include "blurd.pb-c.h"

#include <stdbool.h>

#define MODIFIER_LINEAR ((uint64_t)0)
#define MODIFIER_IMPLICIT (((uint64_t)1 << 56) - 1)

struct fourcc_format {
    uint32_t fourcc;
    Blurd__PixelFormat format;
    bool opaque;
};

extern const struct fourcc_format fourcc_formats[];
extern const int fourcc_format_count;

/* NULL for one that is not in the table. */
const struct fourcc_format *fourcc_find(uint32_t fourcc);
