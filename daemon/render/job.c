/* A job's sources, warnings and lifetime. stages.c runs it. */
#include "render/job.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool job_init(struct job *job, int calls, int outputs, struct error *error)
{
    *job = (struct job){.calls = calloc((size_t)calls + 1, sizeof *job->calls),
                        .outputs = calloc((size_t)outputs, sizeof *job->outputs),
                        .acquire_fence = -1,
                        .release_fence = -1};
    STAILQ_INIT(&job->sources);
    return (job->calls && job->outputs) || fail_memory(error);
}

int64_t job_bytes(const struct job *job)
{
    size_t bytes = (size_t)(job->output_count + 1) * (sizeof *job->outputs + sizeof *job->calls);
    for (const struct call *call = job->calls; call < job->calls + job->call_count; call++) {
        bytes += sizeof *call + (size_t)(call->argument_count + 1) * sizeof(struct argument);
        for (int i = 0; i < call->argument_count; i++)
            bytes += (size_t)call->arguments[i].keyframe_count * sizeof(struct keyframe);
    }
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link)
        bytes += sizeof *source;
    return (int64_t)bytes;
}

void job_drop_plans(struct job *job)
{
    while (job->plan_count)
        plan_finish(&job->plans[--job->plan_count]);
    free(job->plans);
    job->plans = NULL;
    allowance_release(&job->planning.allowance);
}

void job_finish(struct job *job)
{
    while (!STAILQ_EMPTY(&job->sources)) {
        struct job_source *source = STAILQ_FIRST(&job->sources);
        STAILQ_REMOVE_HEAD(&job->sources, link);
        buffer_release(source->buffer);
        buffer_release(source->file);
        buffer_release(source->decoded);
        protobuf_c_message_free_unpacked((ProtobufCMessage *)source->probe.identity, NULL);
        free(source);
    }
    for (int i = 0; i < job->call_count; i++)
        call_finish(&job->calls[i]);
    buffer_release(job->target);
    for (int i = 0; i < job->output_count; i++) {
        buffer_release(job->outputs[i].pixels);
        buffer_release(job->outputs[i].file);
    }
    if (job->stream && job->renderer)
        stream_end_frame(job->stream, !job->error.code && job->mode == JOB_RENDER, job->on_cpu);
    stream_release(job->stream);
    job_drop_plans(job);
    while (job->warning_count)
        free(job->warnings[--job->warning_count]);
    free(job->calls);
    free(job->outputs);
    if (job->renderer)
        admission_release(&job->renderer->admission, &job->ticket);
    if (job->renderer && job->independent)
        runner_forget(job->renderer->runner, &job->own_shares.runner);
    if (job->acquire_fence >= 0)
        close(job->acquire_fence);
    if (job->release_fence >= 0)
        close(job->release_fence);
}

bool job_reuses_decoded(const struct job *job, enum content content)
{
    return job->mode != JOB_IDENTIFY &&
           (content != CONTENT_COLOUR || !(job->keeps_gamut || job->keeps_credit || job->animated));
}

struct job_source *job_add_source(struct job *job, struct buffer *buffer, enum content content,
                                  const char *label, struct error *error)
{
    struct buffer *file = buffer->encoded ? buffer : NULL;
    if (buffer->decoded[content] && job_reuses_decoded(job, content))
        buffer = buffer->decoded[content];
    if (content == CONTENT_COLOUR && !buffer->encoded &&
        !pixel_format_is_picture(buffer->image.format)) {
        error_set(error, ERROR_BUFFER, "%s%sthis format holds velocity or depth, not a picture",
                  label, *label ? ": " : "");
        return NULL;
    }
    if (content >= CONTENT_ANY_VECTORS && image_is_yuv(&buffer->image)) {
        error_set(error, ERROR_BUFFER, "%s: velocity and depth cannot be in a YUV format", label);
        return NULL;
    }
    struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (source->buffer == buffer && source->content == content)
            return source;
    }
    source = calloc(1, sizeof *source);
    if (!source) {
        error_set_memory(error);
        return NULL;
    }
    source->buffer = buffer_retain(buffer);
    source->image = buffer->image;
    source->content = content;
    source->drawing = (struct drawing){.scale_x = 1, .scale_y = 1};
    source->file = file ? buffer_retain(file) : NULL;
    snprintf(source->label, sizeof source->label, "%s", label);
    STAILQ_INSERT_TAIL(&job->sources, source, link);
    return source;
}

bool job_check_pixels(const struct job *job, const char *what, struct rect size, int frames,
                      struct error *error)
{
    double pixels = (double)rect_area(size) * frames;
    return !job->limits.pixels || pixels <= (double)job->limits.pixels ||
           fail(error, ERROR_LIMIT,
                "%s has %.4g megapixels, past this request's limit of %.4g (max-pixels)", what,
                pixels / 1e6, (double)job->limits.pixels / 1e6);
}

void job_warn(struct job *job, const char *warning)
{
    for (int i = 0; warning && i < job->warning_count; i++)
        warning = strcmp(job->warnings[i], warning) == 0 ? NULL : warning;
    if (warning && job->warning_count < JOB_MAX_WARNINGS &&
        (job->warnings[job->warning_count] = strdup(warning)))
        job->warning_count++;
}

static bool uses_memory_of(const struct job *job, const struct buffer *buffer)
{
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (buffer_overlaps(source->buffer, buffer))
            return true;
    }
    return buffer_overlaps(job->target, buffer);
}

bool job_conflicts(const struct job *a, const struct job *b)
{
    return (a->stream && a->stream == b->stream) || uses_memory_of(a, b->target) ||
           uses_memory_of(b, a->target);
}
