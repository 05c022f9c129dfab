/* Chooses a job's executor, checks its limits, and adds up the resources that it needs. */
#include "render/prepare.h"

#include "render/lower.h"

#include <math.h>

/* In bytes: the last page of an image in shared memory, and the kernel's records of it. */
#define SHARED_IMAGE_OVERHEAD 8192
/* A GPU's memory is its driver's to count. A job there is charged at most the daemon's memory limit
 * divided by this, so that only a few large jobs hold textures at one time. */
#define GPU_JOB_SHARE 16
/* The part of the daemon's memory limit that a request with a limit of its own may take. */
#define LIMITED_JOB_SHARE 0.75

/* About a second of the CPU's work. For less, a GPU does not make up for loading its driver,
 * compiling, and moving the pixels there and back. */
#define SHORT_JOB_SAMPLES 2e9

/* The CPU cannot read a tiled dma-buf. */
static bool can_use_cpu(const struct job *job)
{
    bool can = !job->target || buffer_is_linear(job->target);
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link)
        can = can && buffer_is_linear(source->buffer);
    return can;
}

/* The memory of the job's own buffers. It is charged already, but no waiting would free it. */
static int64_t bytes_in_buffers(const struct job *job)
{
    int64_t bytes = job->target ? job->target->charge.amounts.of[RESOURCE_MEMORY] : 0;
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (source->buffer != job->target)
            bytes += source->buffer->charge.amounts.of[RESOURCE_MEMORY];
    }
    return bytes;
}

/* The limits that a request sets for itself count its encoders' work too. One that limits its
 * memory also leaves some of the daemon's to others, however high that limit is. */
static bool check_own_limits(const struct job *job, double samples, int64_t bytes,
                             struct error *error)
{
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (!job_check_pixels(job, *source->label ? source->label : "the image",
                              rect_of_size(source->image.width, source->image.height),
                              job_source_frames(job, source), error))
            return false;
    }
    for (const struct job_output *output = job->outputs; output < job->outputs + job->output_count;
         output++)
        samples += writing_cost(&output->writing) * output->image.width * output->image.height *
                   job_output_frames(job, output);
    if (job->limits.work && samples > (double)job->limits.work)
        return fail(error, ERROR_LIMIT,
                    "this is estimated to take %.0f megasamples, past this request's limit of %.0f "
                    "(max-work)",
                    samples / 1e6, (double)job->limits.work / 1e6);
    double limit =
        fmin((double)job->limits.memory, LIMITED_JOB_SHARE * (double)limit_of(LIMIT_MEMORY));
    return !job->limits.memory || (double)bytes <= limit ||
           fail(error, ERROR_LIMIT,
                "this takes %.0f MiB, past this request's limit of %.0f (max-memory%s)",
                (double)bytes / (1 << 20), limit / (1 << 20),
                limit < (double)job->limits.memory ? ", within the daemon's --limit memory" : "");
}

static bool prepare_for_gpu(const struct job *job, const struct executor *gpu, struct plan *plan)
{
    if (!gpu->impl->prepare(gpu, plan) || !backends_check(runner_backends(job->renderer->runner),
                                                          plan_methods_to_try(plan), &plan->error))
        return false;
    int64_t limit = limit_of(LIMIT_MEMORY) / GPU_JOB_SHARE;
    if (gpu->has_own_memory && plan->working_bytes > limit)
        plan->working_bytes = limit;
    /* Software GL takes much more memory besides its textures, which the CPU's executor does
     * not. */
    return plan->working_bytes <= limit_of(LIMIT_MEMORY) / 2 || !can_use_cpu(job) ||
           fail(&plan->error, ERROR_LIMIT, "its textures would take most of the memory");
}

static double samples_of(const struct job *job)
{
    double samples = 0;
    for (int i = 0; i < job->plan_count; i++)
        samples += job->plans[i].samples * max_int(job->frames, 1);
    return samples;
}

static bool prepare_plans(struct job *job, const struct executor *gpu, struct error *error)
{
    for (struct plan *plan = job->plans; plan < job->plans + job->plan_count; plan++) {
        const struct executor *own =
            plan->moves_history ? backends_gpu(runner_backends(job->renderer->runner)) : gpu;
        if (!(own ? prepare_for_gpu(job, own, plan) : cpu_prepare(plan))) {
            *error = plan->error;
            return false;
        }
    }
    double samples = samples_of(job);
    if (samples > (double)limit_of(LIMIT_WORK))
        return fail_limit(error, ERROR_LIMIT, LIMIT_WORK,
                          "this is estimated to take %.0f megasamples,", samples / 1e6);
    struct amounts needs = job_needs(job, &(int64_t){0});
    needs.of[RESOURCE_MEMORY] += bytes_in_buffers(job);
    return amounts_are_possible(needs, error) &&
           check_own_limits(job, samples, needs.of[RESOURCE_MEMORY], error);
}

/* `gpu` is NULL for the CPU. */
static bool prepare_on(struct job *job, const struct executor *gpu, struct error *error)
{
    job_drop_plans(job);
    job->on_cpu = !gpu;
    if (job_lower(job, error) && (job->mode == JOB_MEASURE || prepare_plans(job, gpu, error)))
        return true;
    job_drop_plans(job);
    return false;
}

/* Whether `auto` gives the job to the CPU, unless it is long. */
static bool is_work_on_files(const struct job *job)
{
    return STAILQ_FIRST(&job->sources)->file && !job->keeps_input && can_use_cpu(job) &&
           (!job->stream || job->stream->place != STREAM_ON_GPU) &&
           !backends_insist_on_gpu(runner_options(job->renderer->runner));
}

bool job_prepare(struct job *job, struct error *error)
{
    if (job->mode == JOB_MEASURE ||
        (job->stream && job->stream->place == STREAM_ON_CPU && can_use_cpu(job)))
        return prepare_on(job, NULL, error);
    bool starts_on_cpu = is_work_on_files(job);
    if (starts_on_cpu && !prepare_on(job, NULL, error))
        return false;
    if (starts_on_cpu && samples_of(job) < SHORT_JOB_SAMPLES)
        return true;
    const struct executor *gpu = backends_gpu(runner_backends(job->renderer->runner));
    if (!gpu && !can_use_cpu(job))
        return fail(error, ERROR_BUFFER, "the GPU that used this dma-buf is gone; import it anew");
    if (!gpu)
        return starts_on_cpu || prepare_on(job, NULL, error);
    if (prepare_on(job, gpu, error))
        return true;
    if (error->code != ERROR_LIMIT && error->code != ERROR_UNSUPPORTED)
        return false;
    if (can_use_cpu(job))
        return prepare_on(job, NULL, error);
    struct error cause = *error;
    return fail(error, cause.code, "%s; with linear dma-bufs the CPU would take over",
                cause.message);
}

static int64_t larger(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* A job decodes, renders or encodes one thing at a time, so only the largest scratch memory
 * counts. */
struct amounts job_needs(const struct job *job, int64_t *result_bytes)
{
    int64_t decoded = 0, results = 0, scratch = 0, images = 0;
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        images += source->buffer->encoded;
        decoded += source->buffer->encoded && source->image.width
                       ? (int64_t)image_extent(&source->image) * job_source_frames(job, source)
                       : 0;
        scratch = larger(scratch, source->probe.scratch);
    }
    for (int i = 0; i < job->plan_count; i++)
        scratch = larger(scratch, job->plans[i].working_bytes);
    for (int i = 0; !job->target && i < job->output_count; i++) {
        int64_t bytes = (int64_t)image_extent(&job->outputs[i].image) *
                        job_output_frames(job, &job->outputs[i]);
        bool encodes = job->outputs[i].writing.encoder;
        images += 1 + encodes;
        results += bytes;
        scratch = larger(scratch, encodes ? 2 * bytes : 0);
    }
    *result_bytes = results;
    return (struct amounts){{[RESOURCE_BUFFERS] = images,
                             [RESOURCE_FDS] = images + 1, /* one more for a fence */
                             [RESOURCE_MEMORY] = job->planning.allowance.bytes + decoded + results +
                                                 scratch + images * SHARED_IMAGE_OVERHEAD}};
}
