/* From a file of any format to upright pixels of square shape and known colour. */
#pragma once

#include "codec/worker/picture.h"

/* Before the process is confined: runs every decoder's `preload`. */
void decoders_preload(void);
/* Whether a file was refused because that was not done. Another worker has to take it. */
bool decoders_need_preload(void);

/* Reads the header, or with a target what a decoder reads of the pixels. Finish it either way. */
bool picture_open(struct picture *picture, struct bytes file, const struct reading *how,
                  struct error *error);
void picture_finish(struct picture *picture);

/* What picture_decode gives, of an animation's first frame. Only PQ and HLG leave a choice: RGBA16
 * for TRANSFER_SRGB, or RGBA32F for TRANSFER_LINEAR. */
struct image picture_describe(const struct picture *picture);
/* Bytes a pixel that it takes besides its result. */
int picture_scratch(const struct picture *picture);

/* Opens the picture and fills the target, in that gamut. Finish the picture either way. */
bool picture_decode(struct picture *picture, struct bytes file, const struct reading *how,
                    const struct colour *gamut, struct error *error);
