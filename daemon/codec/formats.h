/* Reading and writing image files with libvips. Only blurd-codec links this. */
#pragma once

#include "image/image.h"

struct bytes {
    const void *data;
    size_t size;
};

bool formats_init(struct error *error);

/* Describes what formats_decode will give: upright sRGB. */
bool formats_probe(struct bytes file, struct image *image, struct error *error);
/* With `numbers` the values are left as they are, whatever profile the file has. */
bool formats_decode(struct bytes file, bool numbers, const struct image *image,
                    struct error *error);

/* Writes no metadata. A quality of 0 is the default. */
bool formats_encode(const struct image *image, enum encoding encoding, int quality, int fd,
                    struct error *error);
