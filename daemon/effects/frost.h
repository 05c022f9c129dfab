/* The keys and the lowering of frost, which glass shares. The keys of glass begin with these. */
#pragma once

#include "effects/ramp.h"

enum {
    FROST_SIGMA,
    FROST_SATURATION,
    FROST_CONTRAST,
    FROST_BRIGHTNESS,
    FROST_TINT,
    FROST_NOISE,
    FROST_STRENGTH,
    FROST_VIBRANCY,
    FROST_VIBRANCY_DARKNESS,
    FROST_LUMINOSITY,
    FROST_LOOK,
    FROST_RAMP,
    FROST_KEYS = FROST_RAMP + RAMP_KEYS
};

/* The default noise, three quarters of an 8-bit level. It breaks up bands, and rounds away where
 * the colour is flat, even after the errors of linear light. */
#define FROST_DITHER 0.003

#define FROST_FACTOR(key, text)                                                          \
    {                                                                                    \
        .name = (key), .type = PARAMETER_NUMBER, .max = 4, .fallback = 1, .help = (text) \
    }
#define FROST_SHARE(key, text)                                            \
    {                                                                     \
        .name = (key), .type = PARAMETER_NUMBER, .max = 1, .help = (text) \
    }

/* `looks` is the effect's list of choices for the key `look`. */
#define FROST_PARAMETERS(looks)                                                                  \
    [FROST_SIGMA] = {.name = "sigma",                                                            \
                     .type = PARAMETER_NUMBER,                                                   \
                     .unit = "pixels",                                                           \
                     .max = 2048,                                                                \
                     .useful = 60,                                                               \
                     .fallback = 20,                                                             \
                     .help = "The gaussian blur has this standard deviation."},                  \
    [FROST_SATURATION] =                                                                         \
        FROST_FACTOR("saturation", "Saturation is scaled as by saturate() in CSS."),             \
    [FROST_CONTRAST] = FROST_FACTOR("contrast", "Contrast is scaled as by contrast() in CSS."),  \
    [FROST_BRIGHTNESS] =                                                                         \
        FROST_FACTOR("brightness", "Brightness is scaled as by brightness() in CSS."),           \
    [FROST_TINT] =                                                                               \
        {.name = "tint",                                                                         \
         .type = PARAMETER_COLOUR,                                                               \
         .optional = true,                                                                       \
         .fallback = 0xffffff00,                                                                 \
         .help = "The tint covers the colour by its alpha. The picture's own alpha stays."},     \
    [FROST_NOISE] = {.name = "noise",                                                            \
                     .type = PARAMETER_NUMBER,                                                   \
                     .max = 1,                                                                   \
                     .useful = 0.1,                                                              \
                     .fallback = FROST_DITHER,                                                   \
                     .help =                                                                     \
                         "A grain of this range is added, the same in every frame. The default " \
                         "only prevents banding, and fades out below sigma 1."},                 \
    [FROST_STRENGTH] =                                                                           \
        {.name = "strength",                                                                     \
         .type = PARAMETER_NUMBER,                                                               \
         .max = 1,                                                                               \
         .fallback = 1,                                                                          \
         .help = "Strength scales the whole effect, to animate it. 0 changes nothing."},         \
    [FROST_VIBRANCY] = FROST_SHARE("vibrancy", "Vibrancy, as in Hyprland, saturates "            \
                                               "bright, colourful areas the most."),             \
    [FROST_VIBRANCY_DARKNESS] =                                                                  \
        FROST_SHARE("vibrancy-darkness", "Dark colours get this much of the vibrancy too."),     \
    [FROST_LUMINOSITY] = FROST_SHARE(                                                            \
        "luminosity",                                                                            \
        "As in Windows' acrylic, each colour moves this far toward the tint's luminosity, and "  \
        "keeps its own hue. Text on the pane then has an even contrast."),                       \
    [FROST_LOOK] = {.name = "look",                                                              \
                    .type = PARAMETER_CHOICE,                                                    \
                    .choices = (looks),                                                          \
                    .help = "A look is a set of defaults, which the other keys override."},      \
    RAMP_PARAMETERS(FROST_RAMP)

/* The looks of frost. Those of glass begin with them. */
enum {
    LOOK_NONE,
    LOOK_LIGHT,
    LOOK_DARK,
    LOOK_VIBRANT,
    LOOK_ACRYLIC,
    LOOK_ACRYLIC_DARK,
    FROST_LOOKS
};

#define FROST_LOOK_NAMES "none", "light", "dark", "vibrant", "acrylic", "acrylic-dark"

/* Acrylic's blur, noise, tints and luminosities are those of WinUI's default brushes. */
/* clang-format off */
#define FROST_LOOK_DEFAULTS \
    {LOOK_LIGHT, FROST_SIGMA, 24}, {LOOK_LIGHT, FROST_SATURATION, 1.8}, \
    {LOOK_LIGHT, FROST_TINT, 0xf8f8fa66}, {LOOK_LIGHT, FROST_LUMINOSITY, 0.35}, \
    {LOOK_DARK, FROST_SIGMA, 24}, {LOOK_DARK, FROST_SATURATION, 1.3}, \
    {LOOK_DARK, FROST_TINT, 0x14162080}, {LOOK_DARK, FROST_LUMINOSITY, 0.3}, \
    {LOOK_VIBRANT, FROST_SIGMA, 16}, {LOOK_VIBRANT, FROST_VIBRANCY, 0.25}, \
    {LOOK_VIBRANT, FROST_VIBRANCY_DARKNESS, 0.5}, {LOOK_VIBRANT, FROST_SATURATION, 1.1}, \
    {LOOK_VIBRANT, FROST_TINT, 0xffffff1a}, {LOOK_VIBRANT, FROST_NOISE, 0.012}, \
    {LOOK_ACRYLIC, FROST_SIGMA, 30}, {LOOK_ACRYLIC, FROST_TINT, 0xfcfcfc00}, \
    {LOOK_ACRYLIC, FROST_LUMINOSITY, 0.85}, {LOOK_ACRYLIC, FROST_NOISE, 0.02}, \
    {LOOK_ACRYLIC_DARK, FROST_SIGMA, 30}, {LOOK_ACRYLIC_DARK, FROST_TINT, 0x2c2c2c26}, \
    {LOOK_ACRYLIC_DARK, FROST_LUMINOSITY, 0.96}, {LOOK_ACRYLIC_DARK, FROST_NOISE, 0.02}
/* clang-format on */

/* These are the `lower`, `check` and `grain` of struct effect. */
struct pass *frost_lower(struct plan *plan, struct pass *input, const struct call *call);
bool frost_check(const struct call *call, struct error *error);
double frost_grain(const struct call *call);
