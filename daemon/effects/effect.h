/* What an effect's file provides: a table of parameters, and a function that appends passes. */
#pragma once

#include "plan/plan.h"

/* The values are those of ParameterType in blurd.proto. */
enum parameter_type {
    PARAMETER_NUMBER = 1,
    PARAMETER_INTEGER,
    PARAMETER_CHOICE,
    PARAMETER_IMAGE,
};

struct parameter {
    const char *name;
    enum parameter_type type;
    bool required;
    const char *unit; /* or NULL */
    double min, max;
    const char *const *choices; /* ends with NULL */
    double fallback;            /* the default; for a choice, its position */
    const char *help;
};

struct argument {
    int parameter; /* position in the effect's table */
    double number; /* for a choice, its position */
    const struct image *image;
};

/* One use of an effect, with arguments that passed the table's checks. */
struct call {
    const struct effect *effect;
    int argument_count;
    struct argument *arguments;
};

struct effect {
    const char *name;
    const char *summary;
    const char *example;
    const struct parameter *parameters;
    int parameter_count;
    /* Optional: refuses what the table cannot. */
    bool (*check)(const struct call *call, struct error *error);
    /* Returns a bounded pass whose frame starts at (0, 0): `input` itself if nothing changes.
     * Returns NULL only if the plan is out of memory. */
    struct pass *(*lower)(struct plan *plan, struct pass *input, const struct call *call);
};

/* The argument, else the parameter's default. */
double call_number(const struct call *call, int parameter);
int call_integer(const struct call *call, int parameter);
/* NULL if there is none. */
const struct image *call_image(const struct call *call, int parameter);

extern const struct effect *const effects[];
extern const int effect_count;
