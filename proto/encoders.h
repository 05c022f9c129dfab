/* The kinds of file that blurd writes, and their options. The daemon validates and describes them
 * from this table, blurd-codec reads the values by it, and the library gives their names. */
#pragma once

#include "blurd.pb-c.h"
#include "proto/parameter.h"
#include "proto/pixel_formats.h"

/* A placeholder is made from a picture of at most this many pixels a side. */
#define PLACEHOLDER_SIDE 100

/* The choices of some options, in the order of their names in encoders.c. */
enum {
    SUBSAMPLING_AUTO,
    SUBSAMPLING_420,
    SUBSAMPLING_444
};
enum {
    DEPTH_AUTO,
    DEPTH_8,
    DEPTH_16,
    DEPTH_FLOAT
};
enum {
    TIFF_DEFLATE,
    TIFF_LZW,
    TIFF_UNCOMPRESSED
};
extern const char *const exr_compressions[];

/* The checked values of one encoder's options. An option that the encoder lacks is 0, and a choice
 * is its position in the list. */
struct encoder_options {
    int quality, lossless;
    int effort; /* PNG's option for this is called compression */
    int depth, palette, progressive, subsampling, skips_dither;
    int keeps_gamut, keeps_credit;
    int tiff_compression;
    int exr_compression, exr_has_floats, drops_attributes, keeps_passes;
    int components_x, components_y;
    uint32_t background; /* 0xRRGGBBAA */
};

struct encoder {
    Blurd__Encoding encoding;
    const char *name, *media_type;
    const char *extension; /* NULL if it is the same as the name */
    const char *summary, *example;
    int max_side;                         /* in pixels; 0 for no limit */
    enum sample_type shallowest, deepest; /* the range of sample types that the encoder takes */
    bool placeholder, animates;
    /* The nanoseconds that encoding a pixel takes with default options, and the factor by which
     * each further step of effort or compression multiplies that. */
    double cost, cost_growth;
    const struct parameter *options;
    int option_count;
};

extern const struct encoder encoders[];
extern const int encoder_count;

/* Returns NULL for an unknown encoding. */
const struct encoder *encoder_find(Blurd__Encoding encoding);
/* The encoder's row for a field of struct encoder_options, or NULL if it has no such option. */
#define ENCODER_OPTION(encoder, field) \
    encoder_option_at(encoder, offsetof(struct encoder_options, field))
const struct parameter *encoder_option_at(const struct encoder *encoder, size_t offset);

/* How an output is written: by an encoder, or with none as raw pixels. */
struct writing {
    const struct encoder *encoder;
    struct encoder_options options;
};

/* An estimate of the work of encoding one pixel, in samples. */
double writing_cost(const struct writing *how);

/* Whether the format has a data window, and so can hold overscan. */
static inline bool writing_keeps_windows(const struct writing *how)
{
    return how->encoder && how->encoder->encoding == BLURD__ENCODING__ENCODING_EXR;
}
