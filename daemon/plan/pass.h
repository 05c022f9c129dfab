/* The kinds of pass that executors run, and which input pixels each of them reads.
 *
 * A pass is a picture, computed from other passes. It can be rendered one rectangle at a time.
 * Colour in a pass is premultiplied, and linear if the plan is. Pixel (x, y) has its centre at
 * (x + 0.5, y + 0.5). */
#pragma once

#include "image/image.h"
#include "plan/glsl.h"
#include "proto/methods.h"
#include "shaders/flow/settings.h"
#include "shaders/glass.h"
#include "shaders/lens/settings.h"
#include "shaders/velocity/settings.h"

#define PASS_MAX_INPUTS VELOCITY_INPUTS
#define MIX_MAX_REGIONS 1024
#define PASS_MAX_TAPS 256
#define JOINS_PLANES (-1)
/* How far from 1 a tap's scale may be for tap_stretches. Four pixels in a line then drift by less
 * than one pixel. */
#define PASS_MAX_STRETCH 0.33

enum pass_kind {
    PASS_SOURCE,   /* an image in memory */
    PASS_FILTER,   /* a separable filter, which may change the size */
    PASS_BOX,      /* the mean over a run of pixels along one axis */
    PASS_LINE,     /* the mean along a line */
    PASS_STREAK,   /* a line blur of an image resampled for it: see streak.h */
    PASS_TAPS,     /* weighted bilinear samples, each under an affine transform */
    PASS_TRACE,    /* the mean over a short path that hardly turns or scales: see trace.h */
    PASS_MIX,      /* two pictures combined pixel by pixel */
    PASS_COLOUR,   /* each pixel changed by itself */
    PASS_VELOCITY, /* one step of a blur along a velocity map: see velocity.h */
    PASS_FLOW,     /* one step of estimating motion: see flow.h */
    PASS_APERTURE, /* the mean over a shape: see aperture.h */
    PASS_LENS,     /* one step of a lens blur with depth: see lens.h */
    PASS_RECODE,   /* colours taken to another matrix or curve: see recode.h */
    PASS_PLANES,   /* a picture from its YUV planes, or one plane from a picture */
    PASS_TONE,     /* vibrancy and a luminosity blend: see shaders/tone.h */
    PASS_DISPLACE, /* each pixel read from elsewhere, by a map or through glass: see glass.h */
    PASS_DISTANCE, /* one step of finding the distance to a mask's outline */
    PASS_KINDS
};

/* What a pass's pixels hold. The last three are data: floats that no conversion touches. */
enum pass_type {
    TYPE_COLOUR,
    TYPE_MASK,    /* a colour that is never made linear */
    TYPE_VECTORS, /* an integer image's codes stand for -1 to 1, with both middle codes at 0 */
    TYPE_SCALAR,  /* one number, such as a depth; an integer image's codes stand for 0 to 1 */
    TYPE_RECORDS, /* four numbers, as the kind of pass defines them */
};

struct point {
    double x, y;
};

/* Takes (x, y) to (xx·x + xy·y + x0, yx·x + yy·y + y0). */
struct affine {
    double xx, xy, x0;
    double yx, yy, y0;
};

/* Adds weight · input(transform(p)) to the output at p. */
struct tap {
    struct affine transform;
    float weight;
    int input;
};

/* The approximations that an executor may make to taps along a path, in any small part of the
 * picture. */
enum taps_liberty {
    TAPS_EXACT,
    TAPS_TURNED,    /* ignore their rotation over a few pixels; it is symmetrical */
    TAPS_MERGED,    /* merge taps that lie close together, and ignore their rotation */
    TAPS_THINNED,   /* the same for the last pass of a cascade, which can spare more of its taps */
    TAPS_AS_SHIFTS, /* treat the taps as plain shifts */
};

/* One sample of a path. The samples are evenly spaced in time. */
struct moment {
    struct affine pose;
    struct rect shown; /* the part of the output where the picture may show */
    double travelled;  /* pixels moved so far by the fastest corner of `shown` */
};

/* One axis of a separable filter: each output pixel is a weighted sum of adjacent input pixels. */
struct filter_axis {
    struct span outputs;
    bool uniform;         /* one window and one row of weights, which slide with the output */
    bool has_lobes;       /* some weights are negative */
    int stride;           /* between rows of weights; at least the longest window */
    struct span *windows; /* relative to the output pixel if uniform */
    float *weights;
};

enum mix_mode {
    MIX_OVER,       /* the second input composited over the first */
    MIX_KEEP_ALPHA, /* the second input's colour with the first one's alpha */
    MIX_BLEND,      /* `share` of the second input, and the rest of the first */
    MIX_WITHIN,     /* the second input inside regions, faded by a ramp or a third input, a mask */
    MIX_MASKED, /* the first input times the cube of the second one's grey, so that a soft rim gives
                   little */
    MIX_LEFT_OUT, /* white, minus that cube times the first input's transparency */
    MIX_RESTORED, /* the first input, divided by its alpha plus the second one's transparency */
};

struct region {
    float left, top, right, bottom;
    float corners[4]; /* radii, clockwise from the top left */
};

/* A value that is 0 at (x, y), and rises by `per_x` and `per_y` for each pixel across and down. */
struct ramp {
    enum ramp_shape {
        RAMP_NONE,
        RAMP_LINEAR, /* the sum of the rises along x and y */
        RAMP_RADIAL, /* the length of the vector of those rises */
    } shape;
    float x, y, per_x, per_y;
};

static inline float ramp_at(const struct ramp *ramp, float x, float y)
{
    float across = (x - ramp->x) * ramp->per_x, down = (y - ramp->y) * ramp->per_y;
    return ramp->shape == RAMP_LINEAR ? across + down : sqrtf(across * across + down * down);
}

struct mix {
    enum mix_mode mode;
    float share;
    const struct region *regions;
    int region_count;
    /* Only the last region is mixed in, by its share of the coverage of all the regions. A chain of
     * such passes gives the mean of several pictures where their regions share a pixel. */
    bool joins;
    struct ramp ramp;          /* replaces the mask, unless its shape is RAMP_NONE */
    float mask_low, mask_high; /* the mask's or ramp's values at which the fade starts and ends */
};

struct toning {
    float vibrancy, darkness;
    float blend, luminosity; /* how far each colour moves toward `luminosity`, from 0 to 1 */
};

#define RIM_TABLE 128

/* The parameters of a PASS_DISPLACE. Its first input is the picture, and `field` says what the
 * second one is. */
struct displacement {
    int field;      /* FIELD_MAP, FIELD_DISTANCE or FIELD_REGIONS */
    Glass glass;    /* with a map, only its reach is set */
    vec2 map_scale; /* from a map's vectors to offsets in pixels */
    bool is_bright; /* a colour may exceed its alpha */
    const struct region *regions;
    int region_count;
    /* The rim's refraction: bend_at at RIM_TABLE + 1 depths, whose square roots are evenly spaced
     * across the rim. */
    const vec4 *rim;
    int crowding; /* the maximum number of regions near any one pixel */
};

/* How many pixels outside its regions glass may lie. */
static inline int displacement_overhang(const struct displacement *how)
{
    return (int)ceilf(how->glass.blend) + 1;
}

/* The steps of shaders/distance.h, in their order. */
enum distance_step {
    DISTANCE_GREY,
    DISTANCE_CROSSINGS,
    DISTANCE_NEAREST,
    DISTANCE_GRADIENT
};

/* The parameters of a PASS_COLOUR, which works on straight colour: saturation, contrast and
 * brightness, each clamped, then tint and noise. */
struct colouring {
    float saturation, contrast, brightness;
    bool bright;         /* no upper clamp, and a value that was below 0 may stay as low */
    float kept, tint[3]; /* the tinted colour is colour · kept + tint */
    float noise;
    bool linear;
    bool caps_alpha; /* an alpha past 1 becomes 1, and the colour is unchanged */
};

/* The parameters of a PASS_RECODE. It applies `before`; then, if it `converts`, goes from the curve
 * `from` to linear light, through `gamut`, and to the curve `to`; and last applies `after`. The
 * matrices have a row for each colour, whose last entry multiplies alpha. */
struct recoding {
    float before[3][4], gamut[3][4], after[3][4];
    bool converts;
    enum transfer from, to;
    bool flattens; /* alpha is first made 1 */
};

/* How chroma is resampled along one axis. */
struct chroma_axis {
    int shift; /* 1 if two pixels share a sample */
    /* For reading: the share that the first of two pixels takes from the previous sample, and the
     * second from the next sample. */
    float before, after;
    /* For writing: a sample's weights for the pixel before its two pixels, and for those two. */
    float weights[3];
};

/* How a YUV image's planes map to a pass, which holds Y, Cb, Cr and alpha as premultiplied
 * fractions of the largest code. */
struct plane_coding {
    struct chroma_axis axes[2];
    enum alpha_mode alpha;
    float black[4]; /* what a premultiplied image stores where alpha is 0 */
    float top;      /* the largest code */
    int scale;      /* a stored sample is its code times this */
};

/* A step of a method that has a folder in shaders/. Its layout.h numbers the steps and roles. */
struct method_step {
    int number;
    enum method method;
    unsigned char roles[PASS_MAX_INPUTS]; /* the role of each of the pass's inputs */
    union {
        Velocity velocity;
        Flow flow;
        Lens lens;
    } settings;
    int cost; /* CPU cost in samples per texel; 0 for the default */
};

/* A square of weights that are equal within an outline, and zero beyond it. */
struct aperture {
    int reach;
    const float *weights;
};

static inline float aperture_weight(const struct aperture *aperture, int x, int y)
{
    int reach = aperture->reach;
    return x < -reach || x > reach || y < -reach || y > reach
               ? 0
               : aperture->weights[(y + reach) * (2 * reach + 1) + x + reach];
}

/* A parallelogram: in row y, the columns from start + per_row · y to end + per_row · y. */
struct slant {
    double start, end, per_row;
};

struct pass {
    enum pass_kind kind;
    enum pass_type type;
    struct rect frame;
    /* A bounded pass ends at its frame, and its reader's edge mode supplies the rest. An unbounded
     * one is computed wherever it is read, as the inner steps of a blur have to be. */
    bool bounded;
    bool opaque;    /* alpha is known to be 1 throughout */
    enum edge edge; /* how this pass reads past the frames of its inputs */
    /* Unless `slant` is all zero, no output depends on the pixels outside it. Readers inherit
     * it. */
    struct slant slant;
    int input_count;
    struct pass *inputs[PASS_MAX_INPUTS];

    union {
        const struct image *source;
        struct filter_axis filter[2]; /* by enum axis */
        struct {
            enum axis axis;
            double radius; /* the run is 2·radius + 1 long; end pixels count by their cover */
        } box;
        struct {
            struct point shift;
            double from, to; /* the ends, as multiples of `shift` from the output pixel */
        } line;
        struct {
            struct affine transform; /* to the input, with each row y moved left by lean · y */
            int lean;
            int radius; /* the radius of the box down the input's columns */
        } streak;
        struct {
            int count;
            struct tap *list; /* sorted by input */
            enum taps_liberty liberty;
        } taps;
        struct {
            int count;
            struct moment *moments;
            float gain;
        } trace;
        struct aperture aperture;
        struct mix mix;
        struct colouring colour;
        struct toning tone;
        struct displacement displace;
        struct {
            enum distance_step step;
            int limit; /* in pixels; greater distances are clamped to this */
        } distance;
        struct method_step step;
        const struct recoding *recode;
        struct {
            const struct plane_coding *coding;
            enum pixel_format format;
            int plane; /* the plane that the pass makes, or JOINS_PLANES */
        } planes;
    };

    /* Filled in by plan_resolve. */
    int index;          /* the position in plan->order */
    int reader_count;   /* how many passes and outputs read this pass */
    struct rect needed; /* the part that the outputs depend on */
};

static inline bool pass_is_data(const struct pass *pass)
{
    return pass->type >= TYPE_VECTORS;
}

static inline struct affine affine_shift(double x, double y)
{
    return (struct affine){.xx = 1, .yy = 1, .x0 = x, .y0 = y};
}

static inline bool affine_keeps_axes(const struct affine *transform)
{
    return transform->xy == 0 && transform->yx == 0;
}

static inline bool affine_is_shift(const struct affine *transform)
{
    return affine_keeps_axes(transform) && transform->xx == 1 && transform->yy == 1;
}

static inline struct point affine_apply(const struct affine *transform, double x, double y)
{
    return (struct point){transform->xx * x + transform->xy * y + transform->x0,
                          transform->yx * x + transform->yy * y + transform->y0};
}

/* a·s + b·t */
static inline struct affine affine_combine(double a, const struct affine *s, double b,
                                           const struct affine *t)
{
    return (struct affine){a * s->xx + b * t->xx, a * s->xy + b * t->xy, a * s->x0 + b * t->x0,
                           a * s->yx + b * t->yx, a * s->yy + b * t->yy, a * s->y0 + b * t->y0};
}

/* How far a transform strays from a shift, for each pixel along both axes. */
double affine_drift(const struct affine *transform);

/* The transform that applies `first` and then `second`. */
struct affine affine_then(struct affine first, struct affine second);
struct affine affine_inverse(const struct affine *transform);

/* A region as shaders/region.h takes it. */
static inline vec4 region_sides(const struct region *region)
{
    return vec4(region->left, region->top, region->right, region->bottom);
}

static inline vec4 region_corners(const struct region *region)
{
    return vec4(region->corners[0], region->corners[1], region->corners[2], region->corners[3]);
}

struct region region_of(struct rect rect);
struct rect region_bounds(const struct region *region);
/* The part of `rect` that a MIX_WITHIN may change, which may be empty. */
struct rect mix_touches(const struct mix *mix, struct rect rect);

static inline struct span filter_window(const struct filter_axis *axis, int output)
{
    if (axis->uniform)
        return (struct span){output + axis->windows->start, output + axis->windows->end};
    return axis->windows[output - axis->outputs.start];
}

static inline const float *filter_weights(const struct filter_axis *axis, int output)
{
    ptrdiff_t row = axis->uniform ? 0 : output - axis->outputs.start;
    return axis->weights + row * axis->stride;
}

static inline struct tap tap_along(enum axis axis, double offset, double weight, int input)
{
    return (struct tap){axis == AXIS_X ? affine_shift(offset, 0) : affine_shift(0, offset),
                        (float)weight, input};
}

/* The length, in pixels, of the streak that taps along a path make at a point. */
double taps_length(const struct tap *taps, int count, struct point at);

/* Whether a tap keeps the axes and scales them a little, as those of a zoom do. */
bool tap_stretches(const struct tap *tap);

/* The pixels that a tap reads for `rect`, with room for a sampler's rounding. One that stretches
 * gets a pixel more all round, so that neighbouring samples can share three rows and columns. */
struct rect tap_reads(const struct tap *tap, struct rect rect);

/* The size of a displacement's second input relative to the picture's, along each axis. */
struct point displacement_field_scale(const struct pass *pass);

/* How far from its pixel a PASS_DISTANCE reads. */
static inline int distance_reach(const struct pass *pass)
{
    enum distance_step step = pass->distance.step;
    return step == DISTANCE_CROSSINGS || step == DISTANCE_NEAREST ? pass->distance.limit + 1 : 1;
}

/* Whether most of a pass's pixels read only the pixel at the same position in each input. */
bool pass_reads_mostly_in_place(const struct pass *pass);

/* The pixels of an input that rendering `rect` reads, before the edge mode folds them back. */
struct rect pass_reads(const struct pass *pass, int input, struct rect rect);

/* Sets the inputs of a method's step from an array indexed by role, skipping NULL entries. */
void pass_take_roles(struct pass *pass, struct pass *const *inputs, int roles);

/* The inverse of pass_take_roles. A role that the pass lacks gets NULL. */
void pass_inputs_by_role(const struct pass *pass, struct pass *inputs[PASS_MAX_INPUTS]);

enum method pass_method(const struct pass *pass);

/* Whether what a pass reads depends on the pixels, and so is taken to be all of each input. */
bool pass_reads_anywhere(const struct pass *pass);

/* Clips the columns of `rect` to the pass's slant. The result may be empty. */
struct rect pass_clip(const struct pass *pass, struct rect rect);

/* A rough count of samples per output pixel, for cutting work into pieces of equal duration. */
int pass_cost(const struct pass *pass);
