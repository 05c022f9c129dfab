/* Decodes a file of any format to upright, square pixels of a known colour space. */
#pragma once

#include "codec/worker/picture.h"

/* Runs every decoder's `preload`. Call it before the process is confined. */
void decoders_preload(void);
/* Whether a file was refused because this worker did not preload. Another worker has to take it. */
bool decoders_need_preload(void);

/* Reads the header, and with a target also the pixels as the file stores them. Call picture_finish
 * even after a failure. */
bool picture_open(struct picture *picture, struct bytes file, const struct reading *how,
                  struct error *error);
void picture_finish(struct picture *picture);

/* The image that picture_decode gives, for one frame. Only PQ and HLG leave a choice: RGBA16 for
 * TRANSFER_SRGB, or RGBA32F for TRANSFER_LINEAR. */
struct image picture_describe(const struct picture *picture);
/* The bytes per pixel that decoding takes besides its result. */
int picture_scratch(const struct picture *picture);

/* Opens the picture and fills the target, in that gamut. Call picture_finish even after a
 * failure. */
bool picture_decode(struct picture *picture, struct bytes file, const struct reading *how,
                    const struct colour *gamut, struct error *error);
