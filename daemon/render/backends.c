/* Opens and replaces the executors, and runs the trials that decide what the GPU is trusted
 * with. */
#include "render/backends.h"

#include "base/log.h"

#include <stdlib.h>

bool backends_init(struct backends *backends, const struct backend_options *options,
                   void (*wake)(void *user), void *user, struct error *error)
{
    *backends = (struct backends){*options, wake, user,
                                  .cpu = cpu_create(options->threads, options->simd, error),
                                  .trusted = options->backend == BACKEND_GLES ? ~0U : 0};
    if (backends->cpu)
        backends->cpu_copy = *backends->cpu;
    return backends->cpu;
}

static void close_gpu(struct backends *backends)
{
    if (backends->gpu)
        backends->gpu->impl->destroy(backends->gpu);
    backends->gpu = NULL;
}

void backends_finish(struct backends *backends)
{
    close_gpu(backends);
    if (backends->cpu)
        backends->cpu->impl->destroy(backends->cpu);
    free(backends->gpu_copy.layouts);
}

bool backends_insist_on_gpu(const struct backend_options *options)
{
    return options->backend == BACKEND_GLES || options->device;
}

void backends_open_gpu(struct backends *backends)
{
    const struct backend_options *options = &backends->options;
    backends->gpu =
        gles_create(&(struct gles_options){options->device, !backends_insist_on_gpu(options),
                                           options->shaders, backends->wake, backends->user},
                    &backends->why_no_gpu);
}

void backends_offer_gpu(struct backends *backends, const struct error *fault)
{
    const struct executor *gpu = backends->gpu;
    struct dmabuf_support *layouts =
        fault ? NULL : calloc((size_t)gpu->layout_count + 1, sizeof *layouts);
    if (!layouts) {
        error_set(&backends->why_no_gpu, ERROR_UNSUPPORTED, "%s does not work: %s", gpu->device,
                  fault ? fault->message : "there is no memory");
        backends->refused = 0;
        close_gpu(backends);
        return;
    }
    for (int i = 0; i < gpu->layout_count; i++)
        layouts[i] = gpu->layouts[i];
    backends->gpu_copy = *gpu;
    backends->gpu_copy.layouts = layouts;
    for (enum method method = 0; method < METHODS; method++) {
        if (gpu->lacks & 1U << method)
            backends_refuse(backends, method, "the GPU's driver lacks OpenGL ES 3.1");
    }
    backends->has_gpu = true;
}

void backends_replace_gpu(struct backends *backends)
{
    close_gpu(backends);
    backends_open_gpu(backends);
    if (backends->gpu) {
        log_event(LOG_WARNING, "gpu-reset", NULL,
                  "the GPU was reset, and its context has been rebuilt");
        return;
    }
    log_event(LOG_ERR, "gpu-lost", NULL,
              "the GPU was reset and does not come back (%s); falling back to the CPU",
              backends->why_no_gpu.message);
    backends->has_gpu = false;
}

enum run_state backends_try(struct backends *backends, unsigned methods, struct trial **trial,
                            struct error *error)
{
    unsigned untried = methods & ~backends->trusted;
    if (!backends_check(backends, methods, error))
        return RUN_FAILED;
    if (!*trial && !untried)
        return RUN_DONE;
    /* The simplest method goes first, since the examples of the others may use it. */
    if (!*trial)
        *trial =
            trial_start((enum method)__builtin_ctz(untried), backends->gpu, backends->cpu, error);
    enum run_state state = *trial ? trial_step(*trial, error) : RUN_FAILED;
    if (!*trial || (state != RUN_DONE && state != RUN_FAILED))
        return state;
    if (state == RUN_DONE)
        backends->trusted |= 1U << trial_method(*trial);
    else if (error->code == ERROR_UNSUPPORTED)
        backends_refuse(backends, trial_method(*trial), error->message);
    trial_finish(*trial);
    *trial = NULL;
    return state == RUN_DONE ? RUN_UNFINISHED : RUN_FAILED;
}

void backends_refuse(struct backends *backends, enum method method, const char *why)
{
    if (backends->refused & 1U << method)
        return;
    error_set(&backends->why_refused[method], ERROR_UNSUPPORTED, "%s: %s",
              method_infos[method].name, why);
    backends->refused |= 1U << method;
    log_event(LOG_WARNING, "gpu-refused", NULL, "the CPU takes over %s",
              backends->why_refused[method].message);
}

const struct executor *backends_gpu(const struct backends *backends)
{
    return backends->has_gpu ? &backends->gpu_copy : NULL;
}

const struct executor *backends_main(const struct backends *backends)
{
    return backends->has_gpu ? &backends->gpu_copy : &backends->cpu_copy;
}

const char *backends_why_no_gpu(const struct backends *backends)
{
    return !backends->has_gpu && backends->why_no_gpu.code ? backends->why_no_gpu.message : NULL;
}

bool backends_check(const struct backends *backends, unsigned methods, struct error *error)
{
    unsigned refused = methods & backends->refused;
    if (refused)
        *error = backends->why_refused[__builtin_ctz(refused)];
    return !refused;
}
