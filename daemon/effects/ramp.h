/* Progressive blurs: the ramp keys, with which a blur grows across the picture, and the blur that
 * follows a ramp or a map. */
#pragma once

#include "effects/effect.h"

/* The ramp keys, as offsets from the first of them in an effect's table. */
enum {
    RAMP_SHAPE,
    RAMP_FROM,
    RAMP_TO,
    RAMP_START,
    RAMP_COVERS,
    RAMP_KEYS
};

extern const char *const ramp_shapes[], *const ramp_covers[];

#define RAMP_PARAMETERS(first)                                                                    \
    [(first) +                                                                                    \
        RAMP_SHAPE] = {.name = "ramp",                                                            \
                       .type = PARAMETER_CHOICE,                                                  \
                       .choices = ramp_shapes,                                                    \
                       .help = "A ramp makes the blur grow from nothing at "                      \
                               "ramp-from to its full strength at ramp-to."},                     \
        [(first) +                                                                                \
            RAMP_FROM] = {.name = "ramp-from",                                                    \
                          .type = PARAMETER_POINT,                                                \
                          .help = "The sharp end is by default the top of a linear ramp, 50%/0, " \
                                  "and the middle of a radial one."},                             \
        [(first) + RAMP_TO] = {.name = "ramp-to",                                                 \
                               .type = PARAMETER_POINT,                                           \
                               .help =                                                            \
                                   "The blurred end is by default the bottom of a linear ramp, "  \
                                   "50%/100%, and a corner for a radial one."},                   \
        [(first) + RAMP_START] = {.name = "ramp-start",                                           \
                                  .type = PARAMETER_NUMBER,                                       \
                                  .max = 0.99,                                                    \
                                  .help = "This share of the ramp stays sharp."},                 \
        [(first) + RAMP_COVERS] = {.name = "ramp-covers",                                         \
                                   .type = PARAMETER_CHOICE,                                      \
                                   .choices = ramp_covers,                                        \
                                   .help =                                                        \
                                       "The ramp's ends are measured in the box that holds "      \
                                       "the regions, if there are any, or in the whole picture."}

/* How strong a blur is at each pixel, from 0 to 1. */
struct strength {
    struct pass *map; /* a mask, or NULL to use the ramp */
    struct ramp ramp; /* its shape is RAMP_NONE if the strength is 1 everywhere */
    float start;      /* the ramp's value up to which the strength is 0 */
};

/* Reads a call's ramp. `first` is the position of the effect's first ramp key. */
struct strength call_ramp(const struct call *call, int first, const struct pass *input);

/* Refuses ramp keys that would be ignored. */
bool call_check_ramp(const struct call *call, int first, struct error *error);

/* A gaussian whose sigma is scaled by the strength. */
struct pass *progressive_blur(struct plan *plan, struct pass *input, double sigma,
                              const struct strength *strength);

/* Fades from `weak` to `strong` as the strength rises. */
struct pass *fade_by_strength(struct plan *plan, struct pass *weak, struct pass *strong,
                              const struct strength *strength);
