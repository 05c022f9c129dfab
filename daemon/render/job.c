#include "render/job.h"

#include <stdio.h>
#include <stdlib.h>

void job_init(struct job *job)
{
    *job = (struct job){0};
    STAILQ_INIT(&job->sources);
}

void job_finish(struct job *job)
{
    while (!STAILQ_EMPTY(&job->sources)) {
        struct job_source *source = STAILQ_FIRST(&job->sources);
        STAILQ_REMOVE_HEAD(&job->sources, link);
        buffer_release(source->buffer);
        buffer_release(source->decoded);
        free(source);
    }
    for (int i = 0; i < job->call_count; i++)
        call_finish(&job->calls[i]);
    buffer_release(job->target);
    buffer_release(job->pixels);
    buffer_release(job->file);
    if (job->stream && job->renderer)
        stream_end_frame(job->stream, !job->error.code);
    stream_release(job->stream);
    plan_finish(&job->plan);
}

const struct image *job_add_source(struct job *job, struct buffer *buffer, bool data,
                                   const char *label, struct error *error)
{
    if (buffer->decoded[data])
        buffer = buffer->decoded[data];
    if (!data && !buffer->encoded && format_info(buffer->image.format)->channels < 4) {
        error_set(error, ERROR_BUFFER, "%s%sthis format holds velocity or depth, not a picture",
                  label, *label ? ": " : "");
        return NULL;
    }
    struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (source->buffer == buffer && source->data == data)
            return &source->image;
    }
    source = calloc(1, sizeof *source);
    if (!source) {
        error_set_memory(error);
        return NULL;
    }
    source->buffer = buffer_retain(buffer);
    source->image = buffer->image;
    source->data = data;
    snprintf(source->label, sizeof source->label, "%s", label);
    STAILQ_INSERT_TAIL(&job->sources, source, link);
    return &source->image;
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

static bool describe_output(struct job *job, const struct pass *result)
{
    int width = rect_width(result->frame), height = rect_height(result->frame);
    if (job->target) {
        job->output = job->target->image;
        return (job->output.width == width && job->output.height == height) ||
               fail(&job->error, ERROR_BUFFER,
                    "the output buffer is %dx%d, but the result is %dx%d", job->output.width,
                    job->output.height, width, height);
    }
    if (job->encoding) {
        bool deep = STAILQ_FIRST(&job->sources)->image.format == PIXEL_RGBA16;
        job->format = deep && job->encoding == ENCODING_PNG ? PIXEL_RGBA16 : PIXEL_RGBA8;
        job->alpha = result->opaque ? ALPHA_OPAQUE : ALPHA_STRAIGHT;
    }
    job->output = image_packed(width, height, job->format, job->alpha);
    return true;
}

static bool lower(struct job *job)
{
    struct plan *plan = &job->plan;
    plan->linear = job->linear;
    plan->edge = job->edge;
    const struct image *input = &STAILQ_FIRST(&job->sources)->image;
    plan->deep = pixel_format_size(input->format) > 4;
    struct pass *pass = plan_source(plan, input);
    for (int i = 0, keepers = 0; pass && i < job->call_count; i++) {
        struct call *call = &job->calls[i];
        if (job->stream && call->effect->keeps_frames)
            call->history = &job->stream->histories[keepers++];
        pass = call->effect->lower(plan, pass, call);
        if (pass && !image_check_size("the result", rect_width(pass->frame),
                                      rect_height(pass->frame), &job->error))
            return false;
    }
    if (!pass || plan->error.code)
        return fail(&job->error, plan->error.code, "%s", plan->error.message);
    if (!describe_output(job, pass))
        return false;
    plan_add_output(plan, pass, &job->output);
    return true;
}

static void advance(struct job *job);

static void resume(struct job *job, const struct error *error)
{
    if (error && !job->error.code) {
        const char *label = job->current ? job->current->label : "";
        error_set(&job->error, error->code, "%s%s%s", label, *label ? ": " : "", error->message);
    }
    advance(job);
    if (job->stage == JOB_DONE)
        job->done(job);
}

static void on_codec_done(struct codec_task *task, const struct error *error)
{
    struct job *job = container_of(task, struct job, codec_task);
    if (!error && job->stage == JOB_PROBE)
        job->current->image = task->image;
    struct job_source *source = job->current;
    if (!error && job->stage == JOB_DECODE && source->label[0] &&
        !source->buffer->decoded[source->data])
        source->buffer->decoded[source->data] = buffer_retain(source->decoded);
    resume(job, error);
}

static void on_executed(struct runner_task *task, const struct error *error)
{
    resume(container_of(task, struct job, runner_task), error);
}

static void submit_codec_task(struct job *job, enum codec_operation operation,
                              const struct buffer *file, const struct buffer *pixels)
{
    job->codec_task = (struct codec_task){
        .operation = operation,
        .file_fd = file->fd,
        .pixels_fd = pixels ? pixels->fd : -1,
        .image = pixels ? pixels->image : (struct image){0},
        .encoding = job->encoding,
        .quality = job->quality,
        .data = job->current && job->current->data,
        .done = on_codec_done,
    };
    codec_submit(job->renderer->codecs, &job->codec_task);
}

/* Moves `current` on to the next encoded source, or to NULL after the last. */
static struct job_source *next_encoded(struct job *job)
{
    do
        job->current = job->current ? STAILQ_NEXT(job->current, link) : STAILQ_FIRST(&job->sources);
    while (job->current && !job->current->buffer->encoded);
    return job->current;
}

static bool submit_decode(struct job *job, struct job_source *source)
{
    source->decoded = buffer_create_pixels(&source->image, &job->error);
    if (!source->decoded)
        return false;
    source->image = source->decoded->image;
    submit_codec_task(job, CODEC_DECODE, source->buffer, source->decoded);
    return true;
}

static bool submit_plan(struct job *job)
{
    job->pixels =
        job->target ? buffer_retain(job->target) : buffer_create_pixels(&job->output, &job->error);
    if (!job->pixels)
        return false;
    job->output = job->pixels->image;

    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link)
        job->plan.in_place |= buffer_overlaps(source->buffer, job->target);
    job->runner_task =
        (struct runner_task){.plan = &job->plan, .owner = job->owner, .done = on_executed};
    runner_submit(job->renderer->runner, &job->runner_task);
    return true;
}

static bool check_intact(struct job *job)
{
    bool truncated = shm_was_truncated(&job->pixels->shm);
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link)
        truncated |= shm_was_truncated(&source->buffer->shm);
    return !truncated || fail(&job->error, ERROR_BUFFER,
                              "a buffer's memory was truncated; it has to be registered anew");
}

/* Starts the next thing to wait for. Returns false if there is none, or on failure. */
static bool start_next(struct job *job)
{
    if (job->stage == JOB_PROBE) {
        if (next_encoded(job)) {
            submit_codec_task(job, CODEC_PROBE, job->current->buffer, NULL);
            return true;
        }
        if (!lower(job))
            return false;
        job->stage = JOB_DECODE;
    }
    if (job->stage == JOB_DECODE) {
        if (next_encoded(job))
            return submit_decode(job, job->current);
        job->stage = JOB_EXECUTE;
        return submit_plan(job);
    }
    if (job->stage != JOB_EXECUTE || !check_intact(job) || !job->encoding)
        return false;
    job->stage = JOB_ENCODE;
    job->file = buffer_create_file(&job->error);
    if (job->file)
        submit_codec_task(job, CODEC_ENCODE, job->file, job->pixels);
    return job->file;
}

static void advance(struct job *job)
{
    if (job->error.code || !start_next(job))
        job->stage = JOB_DONE;
}

bool job_start(struct job *job, const struct renderer *renderer, const void *owner,
               void (*done)(struct job *job))
{
    job->renderer = renderer;
    job->owner = owner;
    job->done = done;
    job->stage = JOB_PROBE;
    advance(job);
    return job->stage != JOB_DONE;
}

bool job_cancel(struct job *job, const char *why)
{
    error_set(&job->error, ERROR_CANCELLED, "%s", why);
    if (job->stage == JOB_EXECUTE) {
        job->runner_task.cancelled = true;
        return true;
    }
    if (job->stage != JOB_NEW && job->stage != JOB_DONE)
        codec_cancel(job->renderer->codecs, &job->codec_task);
    job->stage = JOB_DONE;
    return false;
}
