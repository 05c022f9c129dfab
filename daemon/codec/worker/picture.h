/* A file that a decoder has opened, and what each decoder provides. */
#pragma once

#include "codec/drawing.h"
#include "codec/worker/colour.h"
#include "codec/worker/gain_map.h"

#include <vips/vips.h>

/* The pictures that a photo may hold. */
enum part {
    PART_MAIN,
    PART_DEPTH,
    PART_GAIN_MAP
};

/* What the values of a portrait's depth map mean, from black to white. */
struct depth_coding {
    enum {
        DEPTH_NONE,
        DEPTH_DISPARITY,          /* far to near, evenly in the inverse of the distance */
        DEPTH_REVERSED_DISPARITY, /* near to far, evenly in the inverse of the distance */
        DEPTH_DISTANCE            /* near to far, evenly in the distance */
    } kind;
    double near, far; /* in any unit, or 0 if they are not known */
};

/* What is asked of a decoder. */
struct reading {
    enum part part;    /* a file that lacks it gives its main picture */
    bool numbers;      /* the values are left as they are, whatever profile the file has */
    bool applies_gain; /* the target is linear floats, brightened by the gain map */
    bool identifies;   /* the file is only being identified, so no pass has to be chosen */
    int shrink;        /* 1, or with can_shrink also 2, 4 or 8 */
    int left, top;     /* with can_shrink, the target's place in the shrunk, upright picture */
    struct drawing drawing;
    bool has_overscan;   /* the target covers the overscan too */
    bool animates;       /* all frames may be asked for */
    int frames;          /* how many frames the target holds */
    const char *pass;    /* empty for the colour */
    const char *sibling; /* if not empty, the pass of the same layer to read instead */
    bool needs_sibling;  /* if false, `sibling` is read only if it exists and no pass is named */
    const struct image *target; /* NULL to read only the header */
};

/* A picture as the file stores it, before it is turned upright. */
struct picture {
    const char *format;
    int width, height, bits, frames;
    bool floating, has_inks;
    enum alpha_mode alpha;
    struct colour colour;
    int orientation;          /* as in EXIF */
    double pixel_aspect;      /* width to height */
    char *artist, *copyright; /* where the format has fields of its own for them */
    GPtrArray *passes;        /* the passes' names */
    bool can_shrink, can_animate;
    double exact_width, exact_height; /* a drawing's unrounded size; else 0 */
    enum part part;                   /* the part that was opened */
    struct depth_coding depth;
    struct gain_map gain;
    enum pixel_format narrow; /* if set, the decoded floats fit this smaller format */
    uint32_t overscan[4];     /* pixels past the picture: left, above, right and below */
    const char *warning;      /* a constant, or NULL */
    const char *extras;       /* a constant that names what else the file holds, or NULL */
    int scratch;              /* bytes a pixel that decoding takes besides its result */

    /* With a target, a decoder leaves its pixels in `pipeline` or in `canvas`: see
     * picture_canvas. */
    VipsImage *pipeline;
    struct image canvas;
    void *owned; /* freed after the pipeline */
};

struct decoder {
    const char *name;
    bool (*knows)(struct bytes file);
    bool (*open)(struct bytes file, const struct reading *how, struct picture *picture,
                 struct error *error);
    /* Optional: loads the fonts or modules that the decoder needs, before the sandbox forbids that.
     * It is too slow to do in every worker, so only those that are started for such files do. */
    void (*preload)(void);
};

extern const struct decoder decoder_jpeg, decoder_png, decoder_webp, decoder_gif, decoder_heif,
    decoder_tiff, decoder_exr, decoder_netpbm, decoder_jxl, decoder_bmp, decoder_ico, decoder_svg;

/* Gives `canvas` zeroed pixels of the picture's size and the target's format: the target's own, if
 * nothing has to be turned or stretched. */
bool picture_canvas(struct picture *picture, const struct reading *how, struct error *error);

static inline bool picture_is_transposed(const struct picture *picture)
{
    return picture->orientation > 4;
}

/* Whether the upright picture starts, along this axis, with pixels that the file has last. */
bool picture_is_reversed(const struct picture *picture, enum axis axis);

/* Sets an error from a library's complaint, whose first line is shown. Returns false. */
bool picture_fail(const struct picture *picture, const char *detail, struct error *error);
/* Refuses a valid file for a feature, `what`, that blurd does not read. Returns false. */
bool picture_refuse(const struct picture *picture, const char *what, struct error *error);

/* What to add to a complaint that a file lacks this pass. It may be empty. */
const char *pass_advice(const char *name);
