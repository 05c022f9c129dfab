/* A graph of passes, from source images to output images.
 *
 * Building a plan needs no checks along the way: a function that fails sets `error` and returns
 * NULL, one that is given a NULL input does the same, and plan_resolve then fails. */
#pragma once

#include "plan/allowance.h"
#include "plan/pass.h"

/* The pixel format in which an executor stores a whole pass. */
enum storage {
    STORAGE_FIXED16,
    STORAGE_FLOAT,
    STORAGE_ONE_FLOAT,
    STORAGES
};

struct plan_output {
    struct pass *pass;
    const struct image *image; /* has the size of the pass's frame */
    struct rect rect;          /* the part to render */
};

/* How far a change of the main input spreads in the output, in pixels. It may be infinite. */
struct reach {
    double x, y;
    double faint;   /* further pixels, over which the change is under a tenth of an 8-bit level */
    bool amplified; /* an effect magnifies small changes, so `faint` counts too */
};

#define WATCH_LINE 200

/* A tiny pass that is read back after the run, to see whether the user needs a warning. */
struct watch {
    struct image image;
    /* Leaves `line` empty if all is well. */
    void (*warning)(const float *pixels, char line[WATCH_LINE]);
    struct watch *next;
};

/* A check of a source's pixels, made on the render thread once the plan has run. */
struct inspection {
    void (*run)(struct inspection *inspection);
    char warning[200]; /* what `run` has to tell the user, or empty */
    struct inspection *next;
};

struct plan {
    bool linear;
    enum transfer transfer;    /* the main input's curve, which values have too unless `linear` */
    const struct gamut *gamut; /* the main input's gamut if values are in that; NULL for sRGB */
    bool moves_chroma;         /* a YUV output's chroma samples are not where the input's are */
    bool deep;                 /* the main input has more than 8 bits */
    bool bright;               /* a picture in the plan may pass 1, or fall below 0 */
    bool overshoots;           /* an intermediate value may pass 1, or fall below 0 */
    bool gives_numbers;        /* the result is data, so no transfer curve applies */
    bool divides;              /* some pass divides by a weight that may be small */
    bool rehearsal;            /* a warm-up: compile and allocate, but touch no image */
    bool wants_fence;          /* the executor may finish early, and set `fence` */
    bool has_successor;        /* another plan of the same job follows */
    bool pipelined;            /* other work is queued, which this plan's transfers can overlap */
    bool checks_regions;       /* regions and masks get the checks of effects/redaction.h */
    bool warns;                /* watches are read back, for warnings */
    bool moves_history;        /* copies a stream's frames to or from the GPU, and so runs there */
    bool in_place;             /* an output shares memory with a source */
    enum edge edge;            /* given to each new pass */
    int output_count;
    struct plan_output *outputs;
    struct watch *watches;
    struct inspection *inspections;
    const char *warning;         /* the first warning from lowering, or NULL */
    struct allowance *allowance; /* NULL for no limits on planning */

    struct reach reach;
    bool has_fence;
    int fence;                /* if `has_fence`: an fd that signals once the outputs are written */
    uint64_t gpu_nanoseconds; /* 0 if the executor cannot tell */
    unsigned failed_methods;  /* a bit for each enum method whose shader did not compile */
    uint64_t generation;      /* counters.context_losses when the plan was made */

    /* Filled in by plan_resolve. */
    enum storage storage; /* for passes of colour */
    int pass_count;
    struct pass **order; /* the passes that the outputs depend on, each after its inputs */
    double samples;      /* an estimate of the work, in the unit of pass_cost times pixels */

    /* Filled in by the executor that prepares the plan. */
    void *prepared;
    unsigned gpu_methods;  /* a bit for each enum method that the plan uses; 0 on the CPU */
    int max_side;          /* the largest side of the GPU's textures, in pixels */
    int64_t texture_bytes; /* the peak memory of the plan's textures, for statistics */
    int64_t working_bytes; /* the peak memory of the run, as it is charged to the job */

    int passes_made;
    struct error error;        /* the code is 0 until something fails */
    struct plan_block *blocks; /* the arena of plan_allocate, newest block first */
};

void plan_finish(struct plan *plan);

static inline void plan_reach(struct plan *plan, double x, double y)
{
    plan->reach.x += x;
    plan->reach.y += y;
}

/* For a loop that may be long: returns false once the plan has failed, or its allowance is spent.
 */
bool plan_may_go_on(struct plan *plan);

/* Zeroed memory that lives as long as the plan. */
void *plan_allocate(struct plan *plan, int count, size_t size);

/* Adds a pass that stands for a colour image. The image is not read until the plan runs. */
struct pass *plan_source(struct plan *plan, const struct image *image);

/* Like plan_source, for any type of pass. Returns NULL if `image` is NULL. */
struct pass *plan_typed_source(struct plan *plan, const struct image *image, enum pass_type type);

/* A bounded pass with the frame of `input`. The caller fills in what the kind needs. */
struct pass *plan_pass(struct plan *plan, enum pass_kind kind, struct pass *input);

/* Adds another step of the same method as `like`, with the same settings. `inputs` is indexed by
 * role. */
struct pass *plan_step(struct plan *plan, const struct pass *like, int number, enum pass_type type,
                       struct rect frame, struct pass *const inputs[PASS_MAX_INPUTS]);

struct pass *plan_box(struct plan *plan, struct pass *input, enum axis axis, double radius);

/* Adds a PASS_TAPS with its own copy of `taps`. */
struct pass *plan_taps(struct plan *plan, struct pass *input, const struct tap *taps, int count);

/* `input` moved by (x, y), and transparent around it. */
struct pass *plan_place(struct plan *plan, struct pass *input, double x, double y);

/* Clamps alpha to 1, and colours to between 0 and alpha. It does nothing in a bright plan. */
struct pass *plan_clamp(struct plan *plan, struct pass *input);

/* Adds a PASS_TONE, or returns `input` itself if nothing would change. */
struct pass *plan_tone(struct plan *plan, struct pass *input, const struct toning *toning);

struct pass *plan_mix(struct plan *plan, enum mix_mode mode, struct pass *first,
                      struct pass *second);

/* The weighted mean of passes. The weights are normalised; none may be negative, nor all 0. */
struct pass *plan_mean(struct plan *plan, struct pass *const *passes, const double *weights,
                       int count);

/* Marks a pass as unbounded, and returns it. Accepts NULL, so that it can wrap any call above. */
struct pass *pass_unbounded(struct pass *pass);

/* Makes the plan write `pass` to all of `image`. Returns NULL on failure. */
struct plan_output *plan_add_output(struct plan *plan, struct pass *pass,
                                    const struct image *image);

/* Sets plan->warning, unless there is one already. */
__attribute__((format(printf, 2, 3))) void plan_warn(struct plan *plan, const char *format, ...);

/* Has `pass` read back after the run and given to `warning`. It does nothing unless plan->warns. */
void plan_watch(struct plan *plan, struct pass *pass,
                void (*warning)(const float *pixels, char line[WATCH_LINE]));

/* An executor's choice of algorithm: returns `pass`, or new passes that give the same picture. */
typedef struct pass *plan_rewrite_fn(struct plan *plan, struct pass *pass);

/* Lists in plan->order the passes that the outputs depend on. */
bool plan_order(struct plan *plan);

/* Rewrites each pass once, orders the result, works out how much of each pass is needed, and
 * chooses the storage. It may be called again, with another rewrite. */
bool plan_resolve(struct plan *plan, plan_rewrite_fn *rewrite);

static inline enum storage plan_storage_of(const struct plan *plan, const struct pass *pass)
{
    return pass->type == TYPE_SCALAR ? STORAGE_ONE_FLOAT
           : pass_is_data(pass)      ? STORAGE_FLOAT
                                     : plan->storage;
}

static inline size_t storage_pixel_size(enum storage storage)
{
    return storage == STORAGE_FLOAT ? 16 : storage == STORAGE_FIXED16 ? 8 : 4;
}

/* The methods that must pass their trials before the plan runs. Moving a stream's frames needs
 * none, since only the GPU can do it, whether it is trusted or not. */
static inline unsigned plan_methods_to_try(const struct plan *plan)
{
    return plan->moves_history ? 0 : plan->gpu_methods;
}
