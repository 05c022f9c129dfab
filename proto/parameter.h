/* A key of an effect or an encoder. One row drives its parsing, its checks and its help. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <strings.h>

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
    bool data;        /* the image holds numbers, not colours */
    const char *pass; /* the render pass to read if a layered file names none; NULL for colour */
    /* Unless `frame` is 0, the image belongs to a neighbouring frame, such as -1 for the previous
     * one. It is that frame's input, or that frame's value for the key `of`. */
    int frame;
    const char *of;
    int repeats;      /* how often the key may be given, if more than once */
    const char *unit; /* or NULL */
    double min, max;
    int step;                   /* if more than 1, an integer has to be a multiple of this */
    double useful;              /* if not 0, values further from 0 than this are seldom wanted */
    const char *const *choices; /* ends with NULL */
    double fallback;            /* the default; for a choice, its position */
    const char *help;
    size_t offset; /* for an encoder's option: its offset in struct encoder_options */
};

/* Turns any spelling of a boolean choice into "yes" or "no". Other text is returned as it is. */
static inline const char *parameter_answer(const char *text)
{
    static const char *const words[] = {"no", "yes", "false", "true", "off", "on", "0", "1"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) {
        if (strcasecmp(text, words[i]) == 0)
            return words[i % 2];
    }
    return text;
}

/* `text` may be NULL, for a key that was not given. */
static inline bool parameter_says_yes(const char *text)
{
    return text && strcasecmp(parameter_answer(text), "yes") == 0;
}
