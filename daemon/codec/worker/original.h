/* What an encoder takes over from the file that its picture was made from. */
#pragma once

#include "codec/worker/picture.h"

/* An OpenEXR file, whose header and other passes another may keep. */
struct original_render {
    struct bytes file; /* empty if the original is of another format */
    const char *pass;
    const struct colour *colour;
    bool has_overscan; /* the pixels to write include it */
};

/* It starts out zeroed. */
struct original {
    struct colour gamut;
    struct original_render render;
    int *delays, frames; /* in milliseconds */
    int loops;           /* 0 for ever */
    /* Who made it and owns it: two fields for EXIF, and a packet of XMP. Each may be NULL. */
    char *artist, *copyright, *xmp;
};

void original_read_timing(struct original *original, const struct picture *picture);
/* From EXIF, XMP and IPTC. Only text is carried over, and never the blocks that held it. */
void original_read_credit(struct original *original, const struct picture *picture,
                          struct bytes file);
void original_finish(struct original *original);
