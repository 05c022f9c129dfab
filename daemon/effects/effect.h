/* What an effect's file provides: a table of parameters, and a function that appends passes. */
#pragma once

#include "image/rect_set.h"
#include "plan/history.h"
#include "proto/parameter.h"

/* These follow the own keys of every effect that keeps the size. The others have only the first. */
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

/* What a file is read for. The last two are passes that lie beside a render's colour, and the two
 * before are those where the file has them, and otherwise just data. */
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
#define MOST_IMPLIED 4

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
    bool is_share;                /* the number is a share of the picture's side */
    bool is_implied;              /* the image is a pass of a file, which no key has named */
    bool is_nowhere;              /* the region is empty on purpose */
    struct region region, shares; /* in pixels, and of the picture: see argument_region */
    /* If it has any, the fields above hold their value at the call's clock. */
    struct keyframe *keyframes;
    int keyframe_count;
};

struct keyframe {
    double time;
    struct argument value;
};

/* How an effect's input stands for a picture that was decoded at another size, or only in part. */
struct loading {
    struct point full_size;    /* that the picture has in its file */
    struct point decoded_size; /* that all of it would have in the input's pixels */
    struct point start;        /* the picture's corner, in the input's pixels */
    bool is_drawing;           /* it has no resolution of its own */
};

struct outcome {
    const struct pass *exposure; /* of its layers along a map, or NULL */
    bool is_repeated;            /* it is to move another picture in the same way */
};

/* One use of an effect, with arguments that passed the table's checks. */
struct call {
    const struct effect *effect;
    int argument_count;
    struct argument *arguments;
    struct loading loading; /* if its input is straight from a decoder; else zeroed */
    int least_side;         /* that resize leaves, of what the picture has */
    double clock;           /* in seconds: see call_seek */
    struct rect display;    /* the picture, where the input has overscan around it; else empty */
    const struct call *earlier; /* in the chain, or NULL */
    struct point first_size;    /* of the chain's own input */
    struct outcome *outcome;    /* what lowering it leaves for later calls */
    struct history *history;    /* in a stream, as many as the effect keeps */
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
    /* The mask is a shape of its own, which any regions only place. Otherwise it fades them. */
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
        int key; /* whose choices these are */
        const struct choice_default *list;
        int count;
    } defaults;
    /* The neighbouring frames that it can use. It keeps the earlier ones itself, in a stream. */
    int frames_before, frames_after;
    bool is_encoder;    /* its keys are a format's options, which have no time */
    bool follows_edges; /* a small mask or map takes its edges from the picture */
    bool is_stationary; /* it treats every place alike, and leaves things where they are */
    bool moves;         /* it keeps the size, but may leave things elsewhere */
    bool has_clock;     /* it changes with time */
    bool draws;         /* it adds a picture of its own, and blurs nothing */
    bool resizes;       /* and so takes no regions */
    /* Optional: how many series of images it keeps, if that can be more than one. */
    int (*histories)(const struct call *call);
    /* Optional: fills the list, and returns how many. */
    int (*implies)(const struct call *call, struct implied list[MOST_IMPLIED]);
    /* Optional: refuses what the table cannot. */
    bool (*check)(const struct call *call, struct error *error);
    /* Optional: the size that it scales a whole picture to, and what part of the picture it reads.
     * Such an effect heeds call->loading. */
    struct point (*scaled_size)(const struct call *call, struct point size, bool is_drawing,
                                struct rect *reads);
    /* Optional: the rectangle of a picture that it is no more than. */
    struct rect (*crop)(const struct call *call, struct rect frame);
    /* Optional, for an effect that people hide things with: the finest detail that it leaves, in
     * pixels. */
    double (*grain)(const struct call *call);
    /* Optional: the sigma of a blur that it gives every pixel, before all else. */
    double (*softness)(const struct call *call);
    /* Optional: how many pixels outside its regions it may change. */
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
/* Whether a map or a pass of its input would no longer fit its result, even when scaled. */
bool effect_moves_things(const struct effect *effect);

/* Whether the key is given, or has a default from the choice of another key. */
bool call_sets(const struct call *call, int parameter);
/* The argument, else such a default, else the parameter's own. */
double call_number(const struct call *call, int parameter);
int call_integer(const struct call *call, int parameter);
/* NULL if there is none, as when a file lacks an optional pass. */
const struct image *call_image(const struct call *call, int parameter);

/* In pixels, on a picture with that frame. Its corners are NaN unless they were given. */
struct region argument_region(const struct argument *argument, struct rect frame);

/* The part of the input that is the picture, without any overscan. */
static inline struct rect call_shown(const struct call *call, const struct pass *input)
{
    return rect_is_empty(call->display) ? input->frame : call->display;
}

int call_count(const struct call *call, int parameter);
/* NULL past the last one given. */
const struct argument *call_argument(const struct call *call, int parameter, int index);

/* Refuses an image that is not of the size of the effect's input. */
bool call_check_size(const struct call *call, const char *name, const struct image *image,
                     const struct pass *input, struct error *error);

extern const struct effect *const effects[];
extern const int effect_count;
