/* The table of filters. frei0r takes one filter to a library, so plugin.c is built once for each,
 * with FILTER naming it. describe.c writes the same tables for video editors. */
#pragma once

#include <stdbool.h>

#define MAX_CONTROLS 7
#define REGION_CONTROLS 4

/* A host's slider goes from 0 to 1, and the key from `low` to `high`. */
struct control {
    const char *key, *label;
    const char *unit; /* "%" for a fraction, which editors show times 100 */
    double low, high, usual;
    bool is_integer;
};

struct filter {
    const char *name, *help;
    const char *effect;
    struct control controls[MAX_CONTROLS];
    bool has_region; /* the last REGION_CONTROLS controls give the region */
    bool takes_previous;
    bool can_hide; /* it blurs even a still picture, so people may hide faces and text with it */
    bool is_linear;
};

static inline int control_count(const struct filter *filter)
{
    int count = 0;
    while (count < MAX_CONTROLS && filter->controls[count].key)
        count++;
    return count;
}

static inline double usual_slider(const struct control *control)
{
    return (control->usual - control->low) / (control->high - control->low);
}

#define CONTROL(key, label, unit, low, high, usual) \
    {                                               \
        key, label, unit, low, high, usual, false   \
    }
#define CENTRE \
    CONTROL("x", "Centre, across", "%", 0, 1, 0.5), CONTROL("y", "Centre, down", "%", 0, 1, 0.5)
#define REGION                                                                                    \
    CONTROL("left", "Region's left", "%", 0, 1, 0), CONTROL("top", "Region's top", "%", 0, 1, 0), \
        CONTROL("width", "Region's width", "%", 0, 1, 1),                                         \
        CONTROL("height", "Region's height", "%", 0, 1, 1)

#define FILTER_motion_blur                                                                       \
    {                                                                                            \
        "blurd motion blur", "Blurs each thing along its own motion, estimated from the frames", \
            "velocity:phase=-0.5", {CONTROL("shutter", "Shutter", "frames", 0, 2, 0.5)},         \
            .takes_previous = true                                                               \
    }
#define FILTER_shake                                                               \
    {                                                                              \
        "blurd shake", "Shakes the camera, with motion blur", "shake:border=hide", \
            {CONTROL("trauma", "Trauma", "%", 0, 1, 0.6),                          \
             CONTROL("frequency", "Frequency", "Hz", 1, 41, 15)},                  \
            .can_hide = false                                                      \
    }
#define FILTER_streak                                            \
    {                                                            \
        "blurd streak", "Blurs along a straight line", "motion", \
            {CONTROL("length", "Length", "px", 0, 400, 40),      \
             CONTROL("angle", "Angle", "degrees", 0, 360, 0)},   \
            .can_hide = true                                     \
    }
#define FILTER_zoom                                                                   \
    {                                                                                 \
        "blurd zoom", "Blurs toward a centre", "zoom",                                \
            {CONTROL("amount", "Amount", "%", 0, 0.5, 0.1), CENTRE}, .can_hide = true \
    }
#define FILTER_spin                                                                    \
    {                                                                                  \
        "blurd spin", "Blurs around a centre", "spin",                                 \
            {CONTROL("angle", "Angle", "degrees", 0, 90, 9), CENTRE}, .can_hide = true \
    }
#define FILTER_gaussian                                                               \
    {                                                                                 \
        "blurd gaussian", "Blurs evenly", "gaussian",                                 \
            {CONTROL("sigma", "Sigma", "px", 0, 100, 8), REGION}, .has_region = true, \
                                                                  .can_hide = true    \
    }
#define FILTER_frost                                                                   \
    {                                                                                  \
        "blurd frost", "Frosted glass", "frost",                                       \
            {CONTROL("sigma", "Sigma", "px", 0, 100, 20), REGION}, .has_region = true, \
                                                                   .can_hide = true    \
    }
#define FILTER_lens                                                      \
    {                                                                    \
        "blurd lens", "Defocuses as a lens does", "lens",                \
            {CONTROL("radius", "Radius", "px", 0, 100, 10),              \
             CONTROL("highlights", "Highlights", "%", 0, 1, 0), REGION}, \
            .has_region = true, .can_hide = true, .is_linear = true      \
    }
#define FILTER_pixelate                                                                   \
    {                                                                                     \
        "blurd pixelate", "Replaces each square block by its mean", "pixelate",           \
            {{"size", "Block size", "px", 0, 200, 24, true}, REGION}, .has_region = true, \
                                                                      .can_hide = true    \
    }
