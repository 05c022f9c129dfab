/* A key of an effect or an encoder. One row drives its parsing, its checks and its help. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The values are those of ParameterType in blurd.proto. */
enum parameter_type {
    PARAMETER_NUMBER = 1,
    PARAMETER_INTEGER,
    PARAMETER_CHOICE,
    PARAMETER_IMAGE,
    PARAMETER_COLOUR, /* its number is 0xRRGGBBAA */
    PARAMETER_REGION,
    PARAMETER_POINT, /* a region of no size */
};

struct parameter {
    const char *name;
    enum parameter_type type;
    bool required;
    bool optional;    /* a number with no default */
    bool relative;    /* a length that may be a percentage of the picture's side */
    bool data;        /* an image of numbers, not colours */
    const char *pass; /* of a layered file that is given with none, or NULL for its colour */
    /* Unless `frame` is 0, the image is that of a neighbouring frame: its input, or what it has for
     * the key `of`. */
    int frame;
    const char *of;
    int repeats;      /* how often it may be given, if more than once */
    const char *unit; /* or NULL */
    double min, max;
    int step;      /* of a whole number, if it is more than 1 */
    double useful; /* unless it is 0, values further from 0 than this are seldom wanted */
    const char *const *choices; /* ends with NULL */
    double fallback;            /* the default; for a choice, its position */
    const char *help;
    size_t offset; /* of an encoder's option: where struct encoder_options holds its value */
};
