/* Tiles to and from the planes of YUV images.
 *
 * In fixed point these go by way of pairs. A pair is two pixels that share their chroma, in the
 * room of one: Y, Cb, Cr, and the second Y. Pair n of a row holds the pixels 2n and 2n + 1.
 * Filtering down a column works on pairs as it does on pixels, at half the cost. */
#pragma once

#include "cpu/tile/tile.h"

/* Whether the fixed-point kernels can read the image, or write an opaque pass to it. */
bool planes_suit_pairs(const struct plan *plan, const struct image *image);

/* The pairs that hold a rectangle of pixels. */
static inline struct rect pairs_of(struct rect pixels)
{
    return (struct rect){{pixels.x.start / 2, divide_up(pixels.x.end, 2)}, pixels.y};
}

static inline struct rect pixels_of(struct rect pairs)
{
    return (struct rect){{2 * pairs.x.start, 2 * pairs.x.end}, pairs.y};
}

/* `to` lies within the source. */
bool planes_read(struct tiler *tiler, const struct pass *source, const struct view *to);
/* Some luma of one row, as shares of the largest code, times `gain`. */
void planes_read_luma(const struct tiler *tiler, const struct image *image, struct span columns,
                      int y, float gain, float *to);
bool planes_read_pairs(struct tiler *tiler, const struct pass *source, const struct view *to);

/* `rect` splits no sample of chroma. */
bool planes_write(struct tiler *tiler, const struct plan_output *output, struct rect rect);
