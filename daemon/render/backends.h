/* The two executors, and which methods the GPU is trusted with. The render thread owns them. Any
 * thread may call the functions that take a const pointer. */
#pragma once

#include "cpu/cpu.h"
#include "gles/gles.h"
#include "render/trial.h"

enum backend {
    BACKEND_AUTO,
    BACKEND_GLES, /* the GPU is not tried first, and its failures are the request's */
    BACKEND_CPU
};

struct backend_options {
    enum backend backend;
    const char *device; /* see gl_context_init */
    int threads;
    enum simd simd;
    enum shaders shaders;
};

struct backends {
    struct backend_options options;
    void (*wake)(void *user); /* these two are as in struct gles_options */
    void *user;
    struct executor *cpu, *gpu; /* the second may be NULL */
    unsigned trusted;           /* a bit for each enum method */

    /* For other threads. Each reason is written before the flag that makes it count. */
    struct executor cpu_copy, gpu_copy;
    atomic_bool has_gpu;
    struct error why_no_gpu;
    _Atomic unsigned refused;
    struct error why_refused[METHODS];
};

/* Starts the CPU's executor. Even after a failure it has to be finished. */
bool backends_init(struct backends *backends, const struct backend_options *options,
                   void (*wake)(void *user), void *user, struct error *error);
void backends_finish(struct backends *backends);

/* Whether the user has asked for a GPU, so that having none is an error. */
bool backends_insist_on_gpu(const struct backend_options *options);

/* Loads the driver. A GPU that it finds is offered to other threads by the next function, which
 * gives it up instead if `fault` is not NULL. */
void backends_open_gpu(struct backends *backends);
void backends_offer_gpu(struct backends *backends, const struct error *fault);
/* After a reset. None of its runs or trials may be left. */
void backends_replace_gpu(struct backends *backends);

/* Does the next piece of trying those of `methods` that the GPU is not trusted with yet. `*trial`
 * starts as NULL, and is the caller's to finish if it gives up. RUN_DONE means that all are
 * trusted, and ERROR_UNSUPPORTED that one is refused. */
enum run_state backends_try(struct backends *backends, unsigned methods, struct trial **trial,
                            struct error *error);
/* Leaves a method to the CPU from now on, and logs why. */
void backends_refuse(struct backends *backends, enum method method, const char *why);

/* A copy of the GPU's executor, or NULL. */
const struct executor *backends_gpu(const struct backends *backends);
/* The same, with the CPU's in place of NULL. */
const struct executor *backends_main(const struct backends *backends);
/* NULL if there is one, or none was looked for. */
const char *backends_why_no_gpu(const struct backends *backends);
/* Fails with ERROR_UNSUPPORTED if one of the methods is left to the CPU. */
bool backends_check(const struct backends *backends, unsigned methods, struct error *error);
