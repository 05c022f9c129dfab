/* Reading and writing image files with libvips. Only blurd-codec links this. */
#pragma once

#include "image/image.h"

struct bytes {
    const void *data;
    size_t size;
};

bool formats_init(struct error *error);

struct reading {
    bool numbers; /* the values are left as they are, whatever profile the file has */
    int shrink;   /* 1, or where it can shrink, 2, 4 or 8 */
    /* These two are set by the probe. */
    bool can_shrink;
    int scratch; /* bytes a pixel that decoding takes besides its result */
};

/* Describes what formats_decode will give: upright sRGB, and of an animation the first frame. */
bool formats_probe(struct bytes file, struct reading *how, struct image *image,
                   struct error *error);
bool formats_decode(struct bytes file, const struct reading *how, const struct image *image,
                    struct error *error);

/* Writes no metadata. */
bool formats_encode(const struct image *image, struct writing how, int fd, struct error *error);
