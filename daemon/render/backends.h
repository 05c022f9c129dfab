/* The two executors, and which methods the GPU is trusted with. The render thread owns them. Any
 * thread may call the functions that take a const pointer. */
#pragma once

#include "cpu/cpu.h"
#include "gles/gles.h"
#include "render/trial.h"

enum backend {
    BACKEND_AUTO,
    BACKEND_GLES, /* the GPU gets no trials, and its failures fail the request */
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
    void (*wake)(void *user); /* `wake` and `user` are as in struct gles_options */
    void *user;
    struct executor *cpu, *gpu; /* `gpu` may be NULL */
    unsigned trusted;           /* a bit for each enum method that the GPU may run */

    /* The fields below are for other threads. Each reason is written before the flag that announces
     * it. */
    struct executor cpu_copy, gpu_copy;
    atomic_bool has_gpu;
    struct error why_no_gpu;
    _Atomic unsigned refused;
    struct error why_refused[METHODS];
};

/* Starts the CPU's executor. Call backends_finish even after a failure. */
bool backends_init(struct backends *backends, const struct backend_options *options,
                   void (*wake)(void *user), void *user, struct error *error);
void backends_finish(struct backends *backends);

/* Whether the user has asked for a GPU, so that having none is an error. */
bool backends_insist_on_gpu(const struct backend_options *options);

/* backends_open_gpu loads the driver. If it finds a GPU, backends_offer_gpu then publishes that to
 * other threads, or closes it if `fault` is not NULL. */
void backends_open_gpu(struct backends *backends);
void backends_offer_gpu(struct backends *backends, const struct error *fault);
/* Reopens the GPU after a reset. None of its runs or trials may be left. */
void backends_replace_gpu(struct backends *backends);

/* Does the next piece of the trials of those `methods` that the GPU is not trusted with yet.
 * `*trial` starts as NULL; a caller that gives up must finish it. RUN_DONE means that all are
 * trusted, and ERROR_UNSUPPORTED that one is refused. */
enum run_state backends_try(struct backends *backends, unsigned methods, struct trial **trial,
                            struct error *error);
/* Leaves a method to the CPU from now on, and logs why. */
void backends_refuse(struct backends *backends, enum method method, const char *why);

/* A copy of the GPU's executor, or NULL. */
const struct executor *backends_gpu(const struct backends *backends);
/* A copy of the GPU's executor if there is one, and otherwise of the CPU's. */
const struct executor *backends_main(const struct backends *backends);
/* Why there is no GPU. NULL if there is one, or none was looked for. */
const char *backends_why_no_gpu(const struct backends *backends);
/* Fails with ERROR_UNSUPPORTED if one of the methods is left to the CPU. */
bool backends_check(const struct backends *backends, unsigned methods, struct error *error);
