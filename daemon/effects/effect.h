/* What an effect's file provides: a table of parameters, and a function that appends passes. */
#pragma once

#include "image/rect_set.h"
#include "plan/history.h"
#include "proto/parameter.h"

/* The shared keys, which follow an effect's own. An effect that resizes has only SHARED_EASE. */
enum {
    SHARED_EASE,
    SHARED_FROM,
    SHARED_UNTIL,
    SHARED_REGION,
    SHARED_CORNER,
    SHARED_MASK,
    SHARED_BLEED,
    SHARED_MASK_COVERS,
    SHARED_FOLLOW
};
enum {
    EASE_LINEAR,
    EASE_SMOOTH,
    EASE_HOLD
};
enum {
    COVERS_PICTURE,
    COVERS_REGION
};
enum {
    BLEED_YES,
    BLEED_NO
};

/* What a file is read for. CONTENT_VECTORS and CONTENT_DEPTH are render passes that lie beside the
 * file's colour. The two ANY kinds take that pass if the file has it, and otherwise read the file
 * as plain data. */
enum content {
    CONTENT_COLOUR,
    CONTENT_DATA,
    CONTENT_ANY_VECTORS,
    CONTENT_ANY_DEPTH,
    CONTENT_VECTORS,
    CONTENT_DEPTH,
    CONTENTS
};

#define THE_INPUT (-1)
#define MAX_IMPLIED 4

/* An image key that was left out, and that a file can supply. */
struct implied {
    int parameter;
    int frame; /* the key that names the file, or THE_INPUT */
    enum content content;
    bool optional;
};

struct argument {
    int parameter; /* position in the effect's table */
    double number; /* for a choice, its position */
    const struct image *image;
    bool is_share;   /* the number is a fraction of the picture's side */
    bool is_implied; /* the image is a render pass that no key named: see struct implied */
    bool is_nowhere; /* the region is empty on purpose */
    /* A region's parts in pixels and in fractions: see argument_region. */
    struct region region, shares;
    /* With keyframes, the fields above hold the value at the call's clock. */
    struct keyframe *keyframes;
    int keyframe_count;
};

struct keyframe {
    double time;
    struct argument value;
};

/* How an effect's input stands for a picture that was decoded at another size, or only in part. */
struct loading {
    struct point full_size; /* the picture's size in its file */
    /* The size that the whole picture would have in the input's pixels. */
    struct point decoded_size;
    struct point start; /* the picture's corner, in the input's pixels */
    bool is_drawing;    /* the file is vector art, with no resolution of its own */
};

/* What lowering a call leaves behind, so that a later effect can repeat its motion. */
struct outcome {
    const struct pass *exposure; /* the pass that composited velocity's layers, or NULL */
    bool is_repeated; /* the call is lowered again, to move another picture in the same way */
};

/* One use of an effect, with arguments that passed the table's checks. */
struct call {
    const struct effect *effect;
    int argument_count;
    struct argument *arguments;
    struct loading loading;     /* zeroed unless the call's input comes straight from a decoder */
    int min_side;               /* resize shrinks no side below this many pixels */
    double clock;               /* in seconds: see call_seek */
    struct rect display;        /* the picture's place in an input with overscan; else empty */
    const struct call *earlier; /* the previous call in the chain, or NULL */
    struct point first_size;    /* the size of the chain's input */
    struct outcome *outcome;    /* what lowering this call leaves for later calls */
    struct history *history;    /* in a stream, the effect's array of histories; else NULL */
};

/* The default that one choice of a key, such as a look or an engine, gives another key. */
struct choice_default {
    int choice, key;
    double value;
};

/* Where an effect that keeps the size applies. */
struct shape {
    const struct region *regions; /* the whole picture, unless the call has regions */
    int region_count;
    bool has_regions;
    struct pass *mask; /* or NULL */
    /* True if the mask is the shape's outline, and any regions only place it. Otherwise the mask
     * fades the regions. */
    bool mask_is_outline;
};

struct effect {
    const char *name;
    const char *alias; /* or NULL */
    const char *summary;
    const char *example;
    const struct parameter *parameters;
    int parameter_count;
    struct {
        int key; /* the key whose choices give the defaults */
        const struct choice_default *list;
        int count;
    } defaults;
    /* How many neighbouring frames the effect can use. In a stream it keeps the earlier ones
     * itself. */
    int frames_before, frames_after;
    bool is_encoder;    /* it stands for a file format's options, which take no keyframes */
    bool follows_edges; /* a small mask or map takes its edges from the picture */
    bool is_stationary; /* it treats every place alike, and leaves things where they are */
    bool moves;         /* it keeps the size, but may leave things elsewhere */
    bool has_clock;     /* it changes with time */
    bool draws;         /* it adds a picture of its own, and blurs nothing */
    bool resizes;       /* it changes the size, and so takes no regions */
    /* Optional: how many histories the call keeps, if that can be more than one. */
    int (*histories)(const struct call *call);
    /* Optional: lists the image keys that a file can supply, and returns how many. */
    int (*implies)(const struct call *call, struct implied list[MAX_IMPLIED]);
    /* Optional: the checks that the table of parameters cannot express. */
    bool (*check)(const struct call *call, struct error *error);
    /* Optional: the size that the effect scales a picture of `size` to, and the part of the picture
     * that it reads. Such an effect must heed call->loading. */
    struct point (*scaled_size)(const struct call *call, struct point size, bool is_drawing,
                                struct rect *reads);
    /* Optional, for an effect that only crops: the rectangle that it keeps. */
    struct rect (*crop)(const struct call *call, struct rect frame);
    /* Optional, for an effect that people hide things with: the finest detail that it leaves, in
     * pixels. */
    double (*grain)(const struct call *call);
    /* Optional: the sigma of a blur that the effect gives every pixel, before anything else. */
    double (*softness)(const struct call *call);
    /* Optional: how many pixels outside its regions the effect may change. */
    int (*overhang)(const struct call *call);
    /* Returns a bounded pass whose frame starts at (0, 0): `input` itself if nothing changes.
     * Adds to the plan's reach. Returns NULL after setting plan->error. */
    struct pass *(*lower)(struct plan *plan, struct pass *input, const struct call *call);
    /* Optional: lays what `lower` gave over the input, in place of lay_shape. */
    struct pass *(*compose)(struct plan *plan, struct pass *input, struct pass *result,
                            const struct call *call, const struct shape *shape);
};

/* An effect's own parameters, and then the shared ones. */
int effect_parameter_count(const struct effect *effect);
const struct parameter *effect_parameter_at(const struct effect *effect, int index);
/* Whether a map or a render pass of the effect's input would no longer fit its result, even when
 * scaled. */
bool effect_moves_things(const struct effect *effect);

/* Whether the key is given, or has a default from the choice of another key. */
bool call_sets(const struct call *call, int parameter);
/* A key's value: the argument, else the default from another key's choice, else its own default. */
double call_number(const struct call *call, int parameter);
int call_integer(const struct call *call, int parameter);
/* A key's image. NULL if there is none, as when a file lacks an optional pass. */
const struct image *call_image(const struct call *call, int parameter);

/* An argument's region in pixels, on a picture of size `frame`. Radii that were not given are
 * NaN. */
struct region argument_region(const struct argument *argument, struct rect frame);

/* The part of the input that is the picture, without any overscan. */
static inline struct rect call_shown(const struct call *call, const struct pass *input)
{
    return rect_is_empty(call->display) ? input->frame : call->display;
}

int call_count(const struct call *call, int parameter);
/* The argument at `index` among those given for a key, or NULL past the last. */
const struct argument *call_argument(const struct call *call, int parameter, int index);

/* Refuses an image that is not of the size of the effect's input. */
bool call_check_size(const struct call *call, const char *name, const struct image *image,
                     const struct pass *input, struct error *error);

extern const struct effect *const effects[];
extern const int effect_count;
