/* What the GLES and the CPU executor have in common. An executor and its runs belong to the thread
 * that created the executor. */
#pragma once

#include "image/dmabuf.h"
#include "plan/plan.h"

#include <stdatomic.h>

struct executor {
    const struct executor_impl *impl;
    const char *name;
    char device[160];
    char render_node[128]; /* or empty */
    bool lost;             /* its GPU was reset: finish its runs, and destroy it */
    bool has_own_memory;   /* its working images are not in the daemon's */
    int max_side;          /* of a working image on a GPU */
    bool has_fixed16;      /* a GPU can keep STORAGE_FIXED16 as just that */
    unsigned lacks;        /* a bit for each enum method that a GPU's driver is too old for */
    const atomic_bool *contended; /* NULL, or true while a piece should end soon */
    int layout_count;
    struct dmabuf_support *layouts;
};

/* One plan being executed. Several can be under way at once. */
struct run;

enum run_state {
    RUN_UNFINISHED,
    RUN_WAITING,   /* for the GPU, which has all of its work. Only a pipelined plan waits. */
    RUN_COMPILING, /* it needs a shader that another thread is compiling */
    RUN_DONE,
    RUN_FAILED
};

struct executor_impl {
    /* Resolves the plan, and works out its memory. It may be called on any thread, with a copy of
     * the executor's struct. A failure is in plan->error. */
    bool (*prepare)(const struct executor *executor, struct plan *plan);
    /* The plan is prepared, and has to outlive the run. Returns NULL on failure. */
    struct run *(*start)(struct executor *executor, struct plan *plan, struct error *error);
    /* Does the next piece of work. No image is touched between two calls. */
    enum run_state (*step)(struct run *run, struct error *error);
    /* For a run that waits: whether its next step would not block. */
    bool (*is_ready)(struct run *run);
    /* Frees a run in any state. */
    void (*finish)(struct run *run);
    /* Frees what a run has attached to an image. */
    void (*detach)(struct executor *executor, void *handle);
    /* Gives back the memory that no run has used since the last call. */
    void (*trim)(struct executor *executor, bool keeps_warmed);
    void (*destroy)(struct executor *executor);
};
