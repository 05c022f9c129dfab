/* The techniques that a GPU's driver may get right or wrong, each by itself. The daemon tries a
 * method before it trusts a driver with it, and `blurctl check` tries them all. */
#pragma once

#include <stdbool.h>

enum method {
    METHOD_TRANSFER,
    METHOD_MIX,
    METHOD_COLOUR,
    METHOD_FILTER,
    METHOD_TAPS,
    METHOD_LAYERS,
    METHOD_RESIDUAL,
    METHOD_INSTANT,
    METHOD_SMEAR,
    METHOD_ENLARGING,
    METHOD_ESTIMATION,
    METHOD_IN_BETWEEN,
    METHOD_DEPTH_OF_FIELD,
    METHOD_HIGHLIGHTS,
    METHOD_MAP_FITTING,
    METHOD_YUV,
    METHOD_DISPLACEMENT,
    METHODS
};

struct method_info {
    const char *name; /* as a user would know it */
    /* A chain that uses the method, with every key named. Its input is the picture of test_card.h,
     * and a value such as "@map" is another of that card's images. */
    const char *example;
    /* If set, the trial reads the bytes of the picture and of the result as I422 with PQ, twice as
     * wide, and runs the chain in linear light. */
    bool is_yuv;
};

extern const struct method_info method_infos[METHODS];
