/* A graph of passes, from source images to output images.
 *
 * Building a plan needs no checks along the way: a function that fails sets `error` and returns
 * NULL, one that is given a NULL input does the same, and plan_resolve then fails. */
#pragma once

#include "plan/allowance.h"
#include "plan/pass.h"

/* How a pass is held where an executor keeps the whole of it. */
enum storage {
    STORAGE_FIXED16,
    STORAGE_FLOAT,
    STORAGE_ONE_FLOAT,
    STORAGES
};

struct plan_output {
    struct pass *pass;
    const struct image *image; /* of the size of the pass's frame */
    struct rect rect;          /* the part to render */
};

/* How far a change of the main input spreads. It may be infinite. */
struct reach {
    double x, y;
    double faint; /* it spreads this much further, by less than a tenth of an 8-bit level */
    bool amplified;
};

#define WATCH_LINE 200

/* A few pixels of a pass, from which something to tell the user may follow. */
struct watch {
    struct image image;
    void (*warning)(const float *pixels, char line[WATCH_LINE]); /* NULL if there is none */
    struct watch *next;
};

/* A look at a source's own pixels, on the render thread once the plan has run. */
struct inspection {
    void (*run)(struct inspection *inspection);
    char warning[200]; /* what `run` has to tell the user, or empty */
    struct inspection *next;
};

struct plan {
    bool linear;
    enum transfer transfer; /* of the main input; unless the plan is linear, its values have that */
    const struct gamut *gamut; /* of its values, if that is the main input's own and not sRGB */
    bool moves_chroma;   /* YUV output does not keep each sample of chroma where the input has it */
    bool deep;           /* the main input has more than 8 bits */
    bool bright;         /* a picture in it can pass 1, or fall below 0 */
    bool overshoots;     /* a value in between may pass 1, or fall below 0 */
    bool gives_numbers;  /* the result is no light, and no transfer curve applies */
    bool divides;        /* by a weight that may be small */
    bool rehearsal;      /* only get ready to run it: no image is read or written */
    bool wants_fence;    /* the executor may finish early, and set `fence` */
    bool has_successor;  /* another plan of the same job follows */
    bool pipelined;      /* other work is queued, which its transfers can overlap */
    bool checks_regions; /* regions and masks get the checks of effects/redaction.h */
    bool warns;          /* what it watches is read back, for warnings */
    bool moves_history;  /* between the executors, which only the GPU can do */
    bool in_place;       /* an output shares memory with a source */
    enum edge edge;      /* given to each new pass */
    int output_count;
    struct plan_output *outputs;
    struct watch *watches;
    struct inspection *inspections;
    const char *warning;         /* the first, or NULL */
    struct allowance *allowance; /* NULL for no bounds */

    struct reach reach;
    bool has_fence;
    int fence;
    uint64_t gpu_nanoseconds; /* 0 if the executor cannot tell */
    unsigned failed_methods;  /* a bit for each enum method whose shader did not compile */
    uint64_t generation;      /* counters.context_losses when it was made */

    /* Filled in by plan_resolve. */
    enum storage storage; /* of colour */
    int pass_count;
    struct pass **order; /* the passes that the outputs depend on, each after its inputs */
    double samples;      /* an estimate of the work */

    /* Filled in by the executor that prepares it. */
    void *prepared;
    unsigned gpu_methods;  /* a bit for each enum method that it uses; 0 on the CPU */
    int max_side;          /* of a GPU's textures */
    int64_t texture_bytes; /* the same as the next, however it is charged */
    int64_t working_bytes; /* the most that it holds at one time while the plan runs */

    int passes_made;
    struct error error;        /* the code is 0 until something fails */
    struct plan_block *blocks; /* the newest first */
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

/* The image is not read until the plan runs. */
struct pass *plan_source(struct plan *plan, const struct image *image);

/* The same, for an image that is no colour. Returns NULL for no image. */
struct pass *plan_typed_source(struct plan *plan, const struct image *image, enum pass_type type);

/* A bounded pass with the frame of `input`. The caller fills in what the kind needs. */
struct pass *plan_pass(struct plan *plan, enum pass_kind kind, struct pass *input);

/* Another step of the method that `like` is one of, with the same settings. `inputs` goes by role.
 */
struct pass *plan_step(struct plan *plan, const struct pass *like, int number, enum pass_type type,
                       struct rect frame, struct pass *const inputs[PASS_MAX_INPUTS]);

struct pass *plan_box(struct plan *plan, struct pass *input, enum axis axis, double radius);

/* Copies the taps. */
struct pass *plan_taps(struct plan *plan, struct pass *input, const struct tap *taps, int count);

/* `input` moved by (x, y), with nothing around it. */
struct pass *plan_place(struct plan *plan, struct pass *input, double x, double y);

/* Alpha up to 1, and colours from 0 to that, unless the plan is bright. */
struct pass *plan_clamp(struct plan *plan, struct pass *input);

/* Returns `input` itself if nothing would change. */
struct pass *plan_tone(struct plan *plan, struct pass *input, const struct toning *toning);

struct pass *plan_mix(struct plan *plan, enum mix_mode mode, struct pass *first,
                      struct pass *second);

/* The weights are normalised. None is negative, and not all are 0. */
struct pass *plan_mean(struct plan *plan, struct pass *const *passes, const double *weights,
                       int count);

/* Returns its argument, so that it can wrap any of the calls above. */
struct pass *pass_unbounded(struct pass *pass);

/* Of the whole image. Returns NULL on failure. */
struct plan_output *plan_add_output(struct plan *plan, struct pass *pass,
                                    const struct image *image);

__attribute__((format(printf, 2, 3))) void plan_warn(struct plan *plan, const char *format, ...);

/* It does nothing unless the plan warns. */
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

/* A stream's frames can only leave the GPU through it, whatever it is trusted with. */
static inline unsigned plan_methods_to_try(const struct plan *plan)
{
    return plan->moves_history ? 0 : plan->gpu_methods;
}
