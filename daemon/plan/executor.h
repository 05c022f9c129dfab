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
    char render_node[128]; /* the DRM node's path, or empty */
    bool lost;             /* the GPU was reset: finish the runs, and destroy the executor */
    bool has_own_memory;   /* working images are in the GPU's memory, not the daemon's */
    int max_side;          /* the largest side of a working image on a GPU, in pixels */
    bool has_fixed16;      /* the GPU has real 16-bit fixed point, not just half floats */
    unsigned lacks;        /* a bit for each enum method that a GPU's driver is too old for */
    const atomic_bool *contended; /* NULL, or true while others wait and a piece should end soon */
    int layout_count;
    struct dmabuf_support *layouts;
};

/* One plan being executed. Several can be under way at once. */
struct run;

enum run_state {
    RUN_UNFINISHED,
    RUN_WAITING,   /* all its work is submitted to the GPU; only a pipelined plan waits */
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
    /* Whether the next step of a RUN_WAITING run would not block. */
    bool (*is_ready)(struct run *run);
    /* Frees a run in any state. */
    void (*finish)(struct run *run);
    /* Frees what a run has attached to an image. */
    void (*detach)(struct executor *executor, void *handle);
    /* Gives back the memory that no run has used since the last call. `keeps_warmed` spares what a
     * warm-up allocated. */
    void (*trim)(struct executor *executor, bool keeps_warmed);
    void (*destroy)(struct executor *executor);
};
