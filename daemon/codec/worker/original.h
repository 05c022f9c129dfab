/* What an encoder takes over from the file that its picture was made from. */
#pragma once

#include "codec/worker/picture.h"

/* An original in OpenEXR, whose header and other passes an OpenEXR output may keep. */
struct original_render {
    struct bytes file; /* empty if the original is of another format */
    const char *pass;
    const struct colour *colour;
    bool has_overscan; /* the pixels to write include the overscan */
};

/* Initialise it to zero. */
struct original {
    struct colour gamut;
    struct original_render render;
    int *delays, frames; /* each frame's delay in milliseconds, and their number */
    int loops;           /* 0 for ever */
    /* The picture's author and owner: two fields for EXIF, and a packet of XMP. Each may be
     * NULL. */
    char *artist, *copyright, *xmp;
};

void original_read_timing(struct original *original, const struct picture *picture);
/* Reads the credit from EXIF, XMP and IPTC. Only text is carried over, and never the blocks that
 * held it. */
void original_read_credit(struct original *original, const struct picture *picture,
                          struct bytes file);
void original_finish(struct original *original);
