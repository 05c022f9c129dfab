/* Converts between struct image and the protocol's descriptions of pixels. */
#pragma once

#include "blurd.pb-c.h"
#include "image/image.h"

bool check_pixel_coding(Blurd__PixelFormat format, Blurd__Alpha alpha, struct error *error);

/* Reads the fields that dma-bufs and shared memory have in common. `colour` may be NULL. */
bool layout_read_colour(struct image *image, const Blurd__Colour *colour, bool flipped,
                        struct error *error);

/* Reads and checks a description of pixels. The planes' offsets count from `start`, the offset of
 * the plane that comes first in memory. */
bool layout_read(struct image *image, uint64_t *start, const Blurd__Pixels *pixels,
                 struct error *error);

struct pixels_message {
    Blurd__Pixels message;
    Blurd__PlaneLayout planes[MAX_PLANES - 1], *list[MAX_PLANES - 1];
    Blurd__Colour colour;
};

Blurd__Pixels *layout_describe(struct pixels_message *to, const struct image *image, uint32_t fd);
