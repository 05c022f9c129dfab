/* The kinds of file that blurd writes, and their options. The daemon validates and describes them
 * from this table, blurd-codec reads the values by it, and the library gives their names. */
#pragma once

#include "blurd.pb-c.h"
#include "proto/parameter.h"
#include "proto/pixel_formats.h"

#define ENCODER_MOST_OPTIONS 8
/* A placeholder is made from a picture of at most this many pixels a side. */
#define PLACEHOLDER_SIDE 100

enum {
    SUBSAMPLING_420 = 1,
    SUBSAMPLING_444
};

struct encoder {
    Blurd__Encoding encoding;
    const char *name, *media_type;
    const char *extension; /* if it is not the name */
    const char *summary, *example;
    int max_side;                         /* 0 for any */
    enum sample_type shallowest, deepest; /* of the pixels that it takes */
    bool placeholder, animates;
    /* The work of encoding a pixel with default options, in samples of about a nanosecond, and how
     * many times as much each further step of its effort or compression takes. */
    double cost, cost_growth;
    const struct parameter *options;
    int option_count;
};

extern const struct encoder encoders[];
extern const int encoder_count;

/* NULL if there is none. */
const struct encoder *encoder_find(Blurd__Encoding encoding);
/* Its position, or -1. */
int encoder_option(const struct encoder *encoder, const char *key);

/* An encoder, or NULL for raw pixels, with a checked value for each of its options. */
struct writing {
    const struct encoder *encoder;
    double values[ENCODER_MOST_OPTIONS];
};

/* A choice's number is its position, so "no" is 0. So is an option that the encoder lacks. */
double writing_number(const struct writing *how, const char *key);
bool writing_is(const struct writing *how, const char *key, const char *choice);
/* An estimate of the samples that each pixel takes. */
double writing_cost(const struct writing *how);

/* Whether the format has a data window, and so can hold overscan. */
static inline bool writing_keeps_windows(const struct writing *how)
{
    return how->encoder && how->encoder->encoding == BLURD__ENCODING__ENCODING_EXR;
}
