/* Takes a job through its stages, from probe to encode. */
#include "render/decoding.h"
#include "render/job.h"
#include "render/prepare.h"

#include <poll.h>

/* In pixels: a job of one effect on images up to this size may overtake its connection's others. */
#define TINY_SIDE 64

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
    struct job_source *source = job->current;
    if (error && error->code == ERROR_INVALID && job->stage == JOB_PROBE &&
        source->content >= CONTENT_VECTORS && !source->is_required) {
        resume(job, NULL);
        return;
    }
    if (!error && *task->warning)
        job_warn(job, task->warning);
    if (!error && job->stage == JOB_PROBE) {
        source->image = task->image;
        source->probe = task->probe;
        source->is_hdr = transfer_is_hdr(source->image.transfer) || source->probe.has_gain_map;
        source->sdr_format = source->image.format;
    }
    struct error full; /* ignored: the file is then just decoded again next time */
    if (!error && job->stage == JOB_DECODE && source->is_kept && !source->is_hdr &&
        !source->probe.is_drawing && rect_is_empty(source->probe.stored) &&
        job_reuses_decoded(job, source->content) && !source->buffer->decoded[source->content] &&
        buffer_charge(source->decoded, &job->owner->account, &full))
        source->buffer->decoded[source->content] = buffer_retain(source->decoded);
    resume(job, error);
}

/* Sets the job's release fence. Where the executor has finished already, a dma-buf still yields
 * one, for clients that need it. */
static void collect_fence(struct job *job)
{
    const struct plan *last = &job->plans[job->plan_count - 1];
    if (last->has_fence)
        job->release_fence = last->fence;
    else if (job->wants_fence && job->outputs[0].image.dmabuf && !job->error.code)
        job->release_fence = dmabuf_export_fence(job->outputs[0].image.dmabuf);
}

static bool is_tiny(const struct job *job)
{
    bool tiny = job->call_count <= 1 && job->outputs->image.width <= TINY_SIDE &&
                job->outputs->image.height <= TINY_SIDE;
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link)
        tiny = tiny && source->image.width <= TINY_SIDE && source->image.height <= TINY_SIDE;
    return tiny;
}

/* Whether the job renders raw pixels into a client's buffer, which someone is likely waiting to
 * see. */
static bool is_frame(const struct job *job)
{
    return job->target && job->mode == JOB_RENDER &&
           !STAILQ_FIRST(&job->sources)->buffer->encoded && !is_tiny(job);
}

static void on_executed(struct runner_task *task, const struct error *error)
{
    struct job *job = container_of(task, struct job, runner_task);
    if (is_frame(job))
        codec_pool_end_frame(job->renderer->codecs);
    if (task->is_refused && !job->error.code) {
        /* The job needs other resources on the CPU, so it starts over from planning. */
        admission_release(&job->renderer->admission, &job->ticket);
        job_drop_plans(job);
        job->stage = JOB_REFUSED;
        resume(job, NULL);
        return;
    }
    collect_fence(job);
    for (int i = 0; !error && i < job->plan_count; i++) {
        job_warn(job, job->plans[i].warning);
        for (struct inspection *look = job->plans[i].inspections; look; look = look->next)
            job_warn(job, *look->warning ? look->warning : NULL);
        for (const struct watch *watch = job->plans[i].watches; watch; watch = watch->next) {
            char line[WATCH_LINE] = "";
            watch->warning((const float *)watch->image.pixels, line);
            job_warn(job, *line ? line : NULL);
        }
    }
    resume(job, error);
}

static void submit_codec_task(struct job *job, enum codec_operation operation,
                              const struct buffer *file, const struct buffer *pixels, int frames,
                              struct writing writing)
{
    static const char *const siblings[CONTENTS] = {[CONTENT_ANY_VECTORS] = "Vector",
                                                   [CONTENT_ANY_DEPTH] = "Depth",
                                                   [CONTENT_VECTORS] = "Vector",
                                                   [CONTENT_DEPTH] = "Depth"};
    const struct buffer *input = STAILQ_FIRST(&job->sources)->file;
    bool needs_original =
        job->keeps_gamut || (operation == CODEC_ENCODE &&
                             (job->keeps_credit || frames > 1 || writing_keeps_windows(&writing)));
    job->codec_task = (struct codec_task){
        .owner = &job->shares->codec,
        .operation = operation,
        .file = {file->fd, file->pass},
        .original = {needs_original && input ? input->fd : -1, input ? input->pass : NULL},
        .has_overscan = !rect_is_empty(job->display) &&
                        (operation != CODEC_ENCODE || writing_keeps_windows(&writing)),
        .keeps_gamut = job->keeps_gamut,
        .frames = frames,
        .animates = job->animated && job->current == STAILQ_FIRST(&job->sources),
        .window = job->current ? job->current->window : (struct rect){0},
        .drawing = job->current ? job->current->drawing : (struct drawing){0},
        .applies_gain = job->current && job->current->probe.has_gain_map && job->keeps_light,
        .identifies = job->mode == JOB_IDENTIFY,
        .pixels_fd = pixels ? pixels->fd : -1,
        .image = pixels ? pixels->image : (struct image){0},
        .writing = writing,
        .shrink = job->current ? job->current->shrink : 0,
        .needs_sibling = job->current && job->current->content >= CONTENT_VECTORS,
        .sibling = job->current ? siblings[job->current->content] : NULL,
        .data = job->current && job->current->content != CONTENT_COLOUR,
        .done = on_codec_done,
    };
    codec_submit(job->renderer->codecs, &job->codec_task);
}

/* Moves `current` on to the next encoded source, or to NULL after the last. */
static struct job_source *next_encoded(struct job *job)
{
    do
        job->current = job->current ? STAILQ_NEXT(job->current, link) : STAILQ_FIRST(&job->sources);
    while (job->current &&
           (!job->current->buffer->encoded ||
            (job->stage != JOB_PROBE && (!job->current->image.width || job->current->decoded))));
    return job->current;
}

/* Creates a buffer for `count` frames, stacked from top to bottom. */
static struct buffer *create_frames(struct image frame, int count, struct error *error)
{
    frame.height *= count;
    return buffer_create_pixels(&frame, error);
}

static struct image frame_of(const struct buffer *buffer, int count, int index)
{
    struct image frame = buffer->image;
    frame.height /= count;
    if (count > 1)
        frame.pixels += (size_t)index * image_extent(&frame);
    return frame;
}

static bool submit_decode(struct job *job, struct job_source *source)
{
    int frames = job_source_frames(job, source);
    source->decoded = create_frames(source->image, frames, &job->error);
    if (!source->decoded)
        return false;
    source->image = frame_of(source->decoded, frames, 0);
    submit_codec_task(job, CODEC_DECODE, source->buffer, source->decoded, frames,
                      (struct writing){0});
    return true;
}

static void on_waited(void *user, bool ready)
{
    struct job *job = user;
    job->waiter = NULL;
    if (!ready)
        error_set(&job->error, ERROR_FENCE, "%s did not signal within %u ms",
                  job->acquire_fence >= 0 ? "the acquire fence" : "a dma-buf's fence",
                  job->fence_timeout_ms);
    resume(job, NULL);
}

/* Starts waiting for an fd that is not ready. Returns true if the job waits or has failed. */
static bool wait_for(struct job *job, int fd, short events)
{
    if (fd_is_ready(fd, events))
        return false;
    if (uv_now(job->renderer->loop) > job->fence_deadline)
        error_set(&job->error, ERROR_FENCE, "the buffers were not all free within %u ms",
                  job->fence_timeout_ms);
    else
        job->waiter = waiter_start(job->renderer->loop, fd, events, job->fence_deadline, on_waited,
                                   job, &job->error);
    return true;
}

static bool wait_for_buffer(struct job *job, const struct buffer *buffer, short events)
{
    /* The CPU's access would block on a buffer's own fences, even if the client gave an acquire
     * fence. */
    if (!buffer || (job->acquire_fence >= 0 && buffer->image.attachment && !job->on_cpu))
        return false;
    for (int i = 0; i < buffer->dmabuf.plane_count; i++) {
        if (wait_for(job, buffer->dmabuf.planes[i].fd, events))
            return true;
    }
    return false;
}

static bool wait_for_fences(struct job *job)
{
    if (job->acquire_fence >= 0 && wait_for(job, job->acquire_fence, POLLIN))
        return true;
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (wait_for_buffer(job, source->buffer, POLLIN))
            return true;
    }
    return wait_for_buffer(job, job->target, POLLOUT);
}

/* Runs on the render thread, before and after all access to the job's images. */
static void bracket(struct runner_task *task, bool ends)
{
    const struct job *job = container_of(task, struct job, runner_task);
    /* Where a job has several plans of its effects, the last stands for them all. */
    for (struct inspection *look = task->plans[task->plan_count - 1].inspections; ends && look;
         look = look->next)
        look->run(look);
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (source->image.dmabuf && source->image.pixels)
            dmabuf_bracket(source->image.dmabuf, false, ends);
    }
    if (job->outputs[0].image.dmabuf && job->outputs[0].image.pixels)
        dmabuf_bracket(job->outputs[0].image.dmabuf, true, ends);
    for (int i = 0; !ends && !job->target && job->frame == 0 && i < job->output_count; i++)
        shm_populate(job->outputs[i].pixels->shm);
}

/* Maps for the CPU those of the job's dma-bufs that the GPU has imported. */
static bool map_imports(struct job *job)
{
    struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        if (source->image.attachment &&
            !buffer_map(source->buffer, false, &source->image, &job->error))
            return false;
    }
    struct image *output = &job->outputs[0].image;
    return !output->attachment || buffer_map(job->target, true, output, &job->error);
}

/* Whether the job only decodes an opaque file to new pixels of the format that the decoder gave. */
static bool only_decodes(const struct job *job)
{
    const struct job_source *source = STAILQ_FIRST(&job->sources);
    const struct image *decoded = &source->image, *wanted = &job->outputs->image;
    return job->mode == JOB_RENDER && !job->call_count && job->output_count == 1 && !job->target &&
           !job->outputs->writing.encoder && source->decoded && !source->is_kept &&
           decoded->alpha == ALPHA_OPAQUE && decoded->format == PIXEL_RGBA8 &&
           wanted->format == PIXEL_RGBA8;
}

static bool submit_plans(struct job *job)
{
    if (only_decodes(job)) {
        job->outputs->pixels = buffer_retain(STAILQ_FIRST(&job->sources)->decoded);
        job->outputs->pixels->image.alpha = job->outputs->image.alpha;
        job_drop_plans(job);
    }
    for (struct job_output *output = job->outputs; output < job->outputs + job->output_count;
         output++) {
        int frames = job_output_frames(job, output);
        if (!output->pixels)
            output->pixels = job->target ? buffer_retain(job->target)
                                         : create_frames(output->image, frames, &job->error);
        if (!output->pixels)
            return false;
        output->image = frame_of(output->pixels, frames, job->frame);
    }
    if (!job->plan_count || (job->on_cpu && !map_imports(job)))
        return false;
    for (int i = 0; i < job->plan_count; i++)
        job->plans[i].has_successor = i < job->plan_count - 1;
    job->plans[job->plan_count - 1].wants_fence = job->wants_fence;
    job->runner_task = (struct runner_task){.plans = job->plans,
                                            .plan_count = job->plan_count,
                                            .owner = &job->shares->runner,
                                            .tiny = is_tiny(job),
                                            .bracket = job->mode == JOB_RENDER ? bracket : NULL,
                                            .done = on_executed};
    if (is_frame(job))
        codec_pool_begin_frame(job->renderer->codecs);
    runner_submit(job->renderer->runner, &job->runner_task);
    return true;
}

static bool check_intact(struct job *job)
{
    bool truncated = job->target && buffer_was_truncated(job->target);
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link)
        truncated |= buffer_was_truncated(source->buffer);
    return !truncated || fail(&job->error, ERROR_BUFFER,
                              "a buffer's memory was truncated; it has to be registered anew");
}

static bool submit_encode(struct job *job)
{
    while (job->encoded < job->output_count) {
        struct job_output *output = &job->outputs[job->encoded++];
        if (!output->writing.encoder)
            continue;
        output->file = buffer_create_file(&job->error);
        if (output->file)
            submit_codec_task(job, CODEC_ENCODE, output->file, output->pixels,
                              job_output_frames(job, output), output->writing);
        return output->file;
    }
    return false;
}

static void on_admitted(struct ticket *ticket, const struct error *error)
{
    resume(container_of(ticket, struct job, ticket), error);
}

/* Asks for the job's resources. The ticket takes over the plans' memory, and a job that has to wait
 * drops its plans. */
static bool ask_admission(struct job *job)
{
    job->ticket = (struct ticket){.owner = &job->shares->admission,
                                  .reader = &job->owner->shares.admission,
                                  .charge.account = &job->owner->user->account,
                                  .called = on_admitted};
    job->ticket.amounts = job_needs(job, &job->ticket.result_bytes);
    charge_release(&job->planning.allowance.charge);
    job->planning.allowance.charge.account = NULL;
    bool taken = admission_ask(&job->renderer->admission, &job->ticket, &job->error);
    if (job->ticket.state == TICKET_WAITING)
        job_drop_plans(job);
    return taken;
}

static bool plan(struct planning *planning, struct error *error)
{
    return job_prepare(container_of(planning, struct job, planning), error);
}

static void on_planned(struct planning *planning)
{
    resume(container_of(planning, struct job, planning),
           planning->error.code ? &planning->error : NULL);
}

/* Starts making the plans. Returns true if the job waits or has failed. */
static bool start_planning(struct job *job, enum job_stage stage)
{
    job->stage = stage;
    job->planning = (struct planning){.owner = &job->shares->planner,
                                      .allowance.charge.account =
                                          stage == JOB_PLAN ? &job->owner->account : NULL,
                                      .plan = plan,
                                      .done = on_planned};
    if (planner_start(&job->renderer->planner, &job->planning))
        return true;
    if (job->planning.error.code)
        job->error = job->planning.error;
    return job->error.code;
}

static void next_frame(struct job *job)
{
    struct job_source *input = STAILQ_FIRST(&job->sources);
    stream_end_frame(job->stream, true, job->on_cpu);
    job_drop_plans(job);
    input->image = frame_of(input->decoded, job->frames, ++job->frame);
}

/* Starts the next thing to wait for. Returns false if there is none, or on failure. */
static bool start_next(struct job *job)
{
    if (job->stage == JOB_PROBE) {
        if (next_encoded(job)) {
            submit_codec_task(job, CODEC_PROBE, job->current->buffer, NULL, 1, (struct writing){0});
            return true;
        }
        if (!job_choose_decoding(job, &job->error) || job->mode == JOB_IDENTIFY)
            return false;
        if (job->frames && !(job->stream = stream_create(runner_sink(job->renderer->runner),
                                                         &job->owner->account, &job->error)))
            return false;
        if (start_planning(job, JOB_PLAN))
            return !job->error.code;
    }
    if (job->stage == JOB_REFUSED && start_planning(job, JOB_PLAN))
        return !job->error.code;
    if (job->stage == JOB_PLAN) {
        job->stage = JOB_ADMIT;
        if (job->mode == JOB_MEASURE || !ask_admission(job))
            return false;
        if (job->ticket.state == TICKET_WAITING)
            return true;
    } else if (job->stage == JOB_ADMIT && start_planning(job, JOB_REPLAN)) {
        return !job->error.code;
    }
    if (job->stage <= JOB_DECODE) {
        job->stage = JOB_DECODE;
        if (!job->frame && next_encoded(job))
            return submit_decode(job, job->current);
        job->stage = JOB_WAIT;
        job->fence_deadline = uv_now(job->renderer->loop) + job->fence_timeout_ms;
    }
    if (job->stage == JOB_WAIT) {
        if (job->mode == JOB_RENDER && wait_for_fences(job))
            return job->waiter;
        job->stage = JOB_EXECUTE;
        return submit_plans(job);
    }
    if (job->stage == JOB_EXECUTE && (!check_intact(job) || job->mode != JOB_RENDER))
        return false;
    if (job->frame + 1 < job->frames) {
        next_frame(job);
        return start_planning(job, JOB_REPLAN) ? !job->error.code : start_next(job);
    }
    if (job->stage == JOB_EXECUTE && job_turn_to_sdr(job)) {
        job_drop_plans(job);
        return start_planning(job, JOB_REPLAN) ? !job->error.code : start_next(job);
    }
    job->stage = JOB_ENCODE;
    return submit_encode(job);
}

static void advance(struct job *job)
{
    if (job->error.code || !start_next(job))
        job->stage = JOB_DONE;
}

bool job_start(struct job *job, struct renderer *renderer, struct owner *owner,
               void (*done)(struct job *job))
{
    job->renderer = renderer;
    job->owner = owner;
    job->shares = job->independent ? &job->own_shares : &owner->shares;
    if (job->independent)
        shares_init(job->shares, owner->user);
    job->done = done;
    job->stage = JOB_PROBE;
    advance(job);
    return job->stage != JOB_DONE;
}

bool job_cancel(struct job *job, enum error_code code, const char *why)
{
    if (!job->error.code)
        error_set(&job->error, code, "%s", why);
    if (job->stage == JOB_EXECUTE) {
        runner_cancel(job->renderer->runner, &job->runner_task);
        return true;
    }
    bool plans = job->stage == JOB_PLAN || job->stage == JOB_REPLAN;
    if (plans && planner_cancel(&job->planning))
        return true;
    if (job->stage == JOB_ADMIT)
        admission_release(&job->renderer->admission, &job->ticket);
    else if (job->stage == JOB_WAIT)
        waiter_cancel(job->waiter);
    else if (job->stage == JOB_PROBE || job->stage == JOB_DECODE || job->stage == JOB_ENCODE)
        codec_cancel(job->renderer->codecs, &job->codec_task);
    job->stage = JOB_DONE;
    return false;
}
