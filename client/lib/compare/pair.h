/* Two pictures that are being compared, and what has been found about each pixel. */
#pragma once

#include "lib/common.h"

#include <string.h>

/* Each overrides those before it. */
enum mark {
    MARK_SAME,
    MARK_DIFFERS,
    MARK_CHANGED,
    MARK_IGNORED
};

struct pixels {
    const uint8_t *data;
    size_t stride;
    int width, height;
    bool is_deep; /* RGBA16, and not RGBA8 */
    enum blurd_alpha alpha;
};

struct pair {
    struct pixels expected, actual;
    int width, height;             /* of the part that both have */
    int outer_width, outer_height; /* of the part that either has, which `marks` covers */
    uint8_t *marks;
};

static inline uint8_t *marks_at(const struct pair *pair, int x, int y)
{
    return pair->marks + (size_t)y * (size_t)pair->outer_width + (size_t)x;
}

static inline const uint8_t *pixel_at(const struct pixels *pixels, int x, int y)
{
    return pixels->data + (size_t)y * pixels->stride + (size_t)x * (pixels->is_deep ? 8 : 4);
}

/* A pixel's channels from 0 to 65535². Colour is premultiplied, since that is how much shows. */
static inline void read_pixel(const struct pixels *pixels, int x, int y, uint32_t channels[4])
{
    const uint8_t *bytes = pixel_at(pixels, x, y);
    for (size_t c = 0; c < 4; c++)
        channels[c] = pixels->is_deep ? bytes[2 * c] + 256U * bytes[2 * c + 1] : 257U * bytes[c];
    uint32_t alpha = pixels->alpha == BLURD_ALPHA_OPAQUE ? UINT16_MAX : channels[3];
    for (int c = 0; c < 3; c++)
        channels[c] *= pixels->alpha == BLURD_ALPHA_STRAIGHT ? alpha : UINT16_MAX;
    channels[3] = alpha * UINT16_MAX;
}

/* Whether some pixels of a row all have an alpha of 1. Words are little-endian. */
static inline bool is_opaque_run(const struct pixels *pixels, int x, int y, int count)
{
    const uint8_t *bytes = pixel_at(pixels, x, y);
    uint32_t all = UINT32_MAX, word;
    for (int i = 0; pixels->is_deep && i < count; i++) {
        memcpy(&word, bytes + 8 * (size_t)i + 4, sizeof word);
        all &= word;
    }
    for (int i = 0; !pixels->is_deep && i < count; i++) {
        memcpy(&word, bytes + 4 * (size_t)i, sizeof word);
        all &= word;
    }
    return ~all >> (pixels->is_deep ? 16 : 24) == 0;
}

/* One 8-bit level, in the units of read_pixel. */
#define LEVEL (65535U * 257)

/* Turns MARK_DIFFERS into MARK_CHANGED wherever a person would see a change. It fails only for lack
 * of memory. */
bool find_changes(struct pair *pair);

/* Counts the changed pixels, and gives `comparison` its boxes, which are to be freed. */
bool box_changes(const struct pair *pair, struct blurd_comparison *comparison);

void draw_diff(const struct pair *pair, const struct blurd_comparison *comparison, uint8_t *diff,
               size_t stride);
