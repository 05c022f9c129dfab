/* Animated PNG. Each frame is wrapped as a PNG of its own for libvips, and then composited. */
#pragma once

#include "codec/worker/picture.h"

/* Continues with a picture that libvips has opened as a still PNG, and that has an acTL chunk. */
bool apng_open(struct bytes file, const struct reading *how, struct picture *picture,
               struct error *error);

/* Where the next chunk starts. The first is at PNG_FIRST_CHUNK. */
static inline size_t png_next_chunk(struct bytes file, size_t at)
{
    return at + 12 + bytes_number(file, at, 4);
}

static inline bool png_chunk_is(struct bytes file, size_t at, const char *type)
{
    return bytes_have(file, at + 4, type);
}

#define PNG_FIRST_CHUNK 8
