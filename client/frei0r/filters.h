/* The filters. frei0r takes one to a file, so plugin.c is built once for each, with FILTER naming
 * it. */
#pragma once

#include <stdbool.h>

#define MOST_CONTROLS 3

/* A host's slider goes from 0 to 1, and the key from `low` to `high`. */
struct control {
    const char *key, *help;
    double low, high, usual;
};

struct filter {
    const char *name, *help;
    const char *effect;
    struct control controls[MOST_CONTROLS];
    bool takes_previous;
    bool can_hide; /* it blurs whatever the picture does, so people hide faces and text with it */
};

#define FILTER_motion_blur                                                                       \
    {                                                                                            \
        "blurd motion blur", "Blurs each thing along its own motion, estimated from the frames", \
            "velocity:phase=-0.5",                                                               \
            {{"shutter", "How long the shutter is open, from 0 to 2 frames", 0, 2, 0.5}},        \
            .takes_previous = true                                                               \
    }
#define FILTER_shake                                                               \
    {                                                                              \
        "blurd shake", "Shakes the camera, with motion blur", "shake:border=hide", \
            {{"trauma", "How hard", 0, 1, 0.6},                                    \
             {"frequency", "How fast, from 1 to 41 times a second", 1, 41, 15}},   \
            .can_hide = false                                                      \
    }
#define FILTER_streak                                            \
    {                                                            \
        "blurd streak", "Blurs along a straight line", "motion", \
            {{"length", "From 0 to 400 pixels", 0, 400, 40},     \
             {"angle", "From 0 to 360 degrees", 0, 360, 0}},     \
            .can_hide = true                                     \
    }
#define FILTER_zoom                                    \
    {                                                  \
        "blurd zoom", "Blurs toward a centre", "zoom", \
            {{"amount", "How far", 0, 0.5, 0.1},       \
             {"x", "Of the centre", 0, 1, 0.5},        \
             {"y", "Of the centre", 0, 1, 0.5}},       \
            .can_hide = true                           \
    }
#define FILTER_spin                                       \
    {                                                     \
        "blurd spin", "Blurs around a centre", "spin",    \
            {{"angle", "From 0 to 90 degrees", 0, 90, 9}, \
             {"x", "Of the centre", 0, 1, 0.5},           \
             {"y", "Of the centre", 0, 1, 0.5}},          \
            .can_hide = true                              \
    }
#define FILTER_gaussian                                                      \
    {                                                                        \
        "blurd gaussian", "Blurs evenly", "gaussian",                        \
            {{"sigma", "From 0 to 100 pixels", 0, 100, 8}}, .can_hide = true \
    }
#define FILTER_frost                                                                              \
    {                                                                                             \
        "blurd frost", "Frosted glass", "frost", {{"sigma", "From 0 to 100 pixels", 0, 100, 20}}, \
            .can_hide = true                                                                      \
    }
