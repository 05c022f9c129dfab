/* From pixels to a file, by one of the encoders of proto/encoders.h. */
#pragma once

#include "codec/worker/original.h"
#include "proto/encoders.h"

/* What an encoder is given. The pixels are sRGB with straight alpha, or if they are floats,
 * premultiplied linear light. */
struct encoding {
    const struct image *image;
    const struct writing *how;
    struct bytes icc; /* a profile to embed in place of sRGB, or empty */
    int fd;
    int frames; /* how many frames the image holds, stacked from top to bottom */
    const struct original *original;
};

/* A bit for each Blurd__Encoding that the installed libraries can write. */
uint32_t encodings_available(void);

/* Writes `image`, which is in the original's gamut, and may change its pixels. The only metadata
 * written is a profile and the original's credit, or from OpenEXR to OpenEXR its attributes. */
bool encode(struct image *image, int frames, const struct writing *how,
            const struct original *original, int fd, struct error *error);

/* Sets an error that quotes the first line of `detail`. Returns false. */
bool encoding_fail(const struct encoding *job, const char *detail, struct error *error);

bool web_encode(const struct encoding *job, struct error *error); /* PNG, JPEG, WebP and GIF */
/* libheif's other AV1 encoders lack lossless files or 4:4:4, which the options promise. */
#define AVIF_ENCODER "aom"
/* Loads libheif's codecs. Call it before the sandbox forbids that. */
void heif_load_codecs(void);
bool avif_has_encoder(const char *name);
bool avif_encode(const struct encoding *job, struct error *error);
bool jxl_encode(const struct encoding *job, struct error *error);
bool tiff_encode(const struct encoding *job, struct error *error);
bool exr_encode(const struct encoding *job, struct error *error);
bool netpbm_encode(const struct encoding *job, struct error *error);
/* The job's image must be at most PLACEHOLDER_SIDE a side. */
bool placeholder_encode(const struct encoding *job, struct error *error);
