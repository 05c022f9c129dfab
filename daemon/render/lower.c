/* Lowers a job's effects into plans: one for each rectangle that has to be rendered. */
#include "render/lower.h"

#include "base/counters.h"
#include "effects/keyframes.h"
#include "effects/region.h"
#include "effects/resize.h"
#include "render/decoding.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each rectangle has a plan of its own. Past this many passes in all, one plan covers them. */
#define MAX_REPEATED_PASSES 8192
/* In pixels: how much further a change spreads where chroma is resampled. */
#define CHROMA_REACH 4

static const struct job_source *main_source(const struct job *job)
{
    return STAILQ_FIRST(&job->sources);
}

/* Appends a plan, which may move the earlier ones in memory. Returns NULL on failure. */
static struct plan *add_plan(struct job *job, struct error *error)
{
    struct allowance *allowance = &job->planning.allowance;
    if (!allowance_take(allowance, sizeof(struct plan), error))
        return NULL;
    struct plan *plans = reallocarray(job->plans, (size_t)job->plan_count + 1, sizeof *plans);
    if (!plans) {
        error_set_memory(error);
        return NULL;
    }
    job->plans = plans;
    struct plan *plan = &plans[job->plan_count++];
    const struct image *input = &main_source(job)->image;
    const struct probe *probe = &main_source(job)->probe;
    *plan = (struct plan){.linear = job->linear,
                          .edge = job->edge,
                          .allowance = allowance,
                          .generation = counters.context_losses,
                          .transfer = input->transfer,
                          .gamut = probe->has_gamut ? &probe->gamut : NULL,
                          .deep = pixel_format_size(input->format) > (image_is_yuv(input) ? 1 : 4),
                          .checks_regions = job->checks_regions,
                          .warns = !job->target && job->mode == JOB_RENDER,
                          .rehearsal = job->mode == JOB_WARM_UP};
    const struct job_source *source;
    STAILQ_FOREACH (source, &job->sources, link) {
        plan->in_place |= buffer_overlaps(source->buffer, job->target);
        if (source->content != CONTENT_COLOUR)
            continue;
        plan->linear |= source->image.transfer == TRANSFER_LINEAR;
        plan->bright |= format_info(source->image.format)->floating || image_is_yuv(&source->image);
    }
    return plan;
}

static void put_last_first(struct job *job)
{
    struct plan last = job->plans[job->plan_count - 1];
    memmove(job->plans + 1, job->plans, (size_t)(job->plan_count - 1) * sizeof last);
    job->plans[0] = last;
}

static struct pass *lower_calls(struct job *job, struct plan *plan, struct pass *pass, int first,
                                int end)
{
    double clock = job->clock + job->frame * main_source(job)->probe.frame_seconds;
    for (int i = first; pass && !plan->error.code && i < end; i++) {
        struct call *call = &job->calls[i];
        int position = i < job->shared_calls ? i : job->shared_calls + i - first;
        if (job->stream && call->effect->frames_before) {
            call->history = &job->stream->histories[job->histories];
            job->histories += call->effect->histories ? call->effect->histories(call) : 1;
        }
        if (job->histories > CHAIN_MAX_EFFECTS) {
            error_set(&plan->error, ERROR_LIMIT,
                      "the chain keeps more than the limit of %d series of frames",
                      CHAIN_MAX_EFFECTS);
            break;
        }
        call_seek(call, clock);
        if (job->frame && !call_check(call, &plan->error))
            break;
        call->display = job->display;
        call->earlier = position == 0 ? NULL
                        : i == first  ? &job->calls[job->shared_calls - 1]
                                      : call - 1;
        call->first_size =
            rect_is_empty(job->display)
                ? main_source(job)->full_size
                : (struct point){main_source(job)->image.width, main_source(job)->image.height};
        if (!(call->outcome = plan_allocate(plan, 1, sizeof *call->outcome)))
            break;
        if (position < job->cropped_on_load)
            continue;
        if (position == job->cropped_on_load)
            call->loading = job->loading;
        struct pass *before = pass;
        pass = call_lower(plan, pass, call);
        plan->moves_chroma |= pass != before && !call_is_confined(call) &&
                              (call->effect->moves || call->effect->resizes);
        if (pass && image_check_size("the result", rect_width(pass->frame),
                                     rect_height(pass->frame), &plan->error))
            job_check_pixels(job, "the result", pass->frame, max_int(job->frames, 1), &plan->error);
    }
    return plan->error.code ? NULL : pass;
}

static struct pass *lower_shared(struct job *job, struct plan *plan)
{
    job->histories = 0;
    return lower_calls(job, plan, plan_source(plan, &main_source(job)->image), 0,
                       job->shared_calls);
}

/* Crops the overscan away, unless the output is a file with a data window. */
static struct pass *crop_to_display(const struct job *job, struct plan *plan,
                                    const struct job_output *output, struct pass *pass)
{
    if (!pass || rect_is_empty(job->display) || writing_keeps_windows(&output->writing))
        return pass;
    struct tap shift = {affine_shift(job->display.x.start, job->display.y.start), .weight = 1};
    struct pass *part = plan_taps(plan, pass, &shift, 1);
    if (part) {
        part->frame = rect_of_size(rect_width(job->display), rect_height(job->display));
        part->opaque = pass->opaque;
    }
    return part;
}

static bool describe_output(struct job *job, const struct plan *plan, struct job_output *output,
                            const struct pass *result, struct error *error)
{
    int width = rect_width(result->frame), height = rect_height(result->frame);
    struct image *image = &output->image;
    if (job->target) {
        *image = job->target->image;
        return (image->width == width && image->height == height) ||
               fail(error, ERROR_BUFFER, "the output buffer is %dx%d, but the result is %dx%d",
                    image->width, image->height, width, height);
    }
    if (job->frame && (image->width != width || image->height != height))
        return fail(error, ERROR_INVALID,
                    "keyframes change the size from %dx%d to %dx%d, but an animation has one size",
                    image->width, image->height, width, height);
    for (int i = 0; i < job->call_count && output->writing.options.keeps_passes; i++) {
        const struct effect *effect = job->calls[i].effect;
        if ((i < job->shared_calls || (i >= output->first_call && i < output->end_call)) &&
            effect_moves_things(effect))
            return fail(
                error, ERROR_INVALID,
                "exr: after %s, the passes that passes=keep copies would not fit the picture",
                effect->name);
    }
    /* A float file holds linear light. Where the plan's values are not linear, the encoder converts
     * them. */
    bool light = false;
    if (output->writing.encoder) {
        /* Straight alpha would lose light where alpha is 0, before the background is put behind
         * it. */
        const struct encoder *encoder = output->writing.encoder;
        bool flattens = plan->linear && plan->bright && !result->opaque && !encoder->placeholder &&
                        ENCODER_OPTION(encoder, background);
        image->format = flattens ? PIXEL_RGBA32F : job_file_pixels(job, output);
        light = image->format == PIXEL_RGBA32F &&
                (plan->linear || plan->gives_numbers || pass_is_data(result));
        image->alpha = result->opaque && !job->frames ? ALPHA_OPAQUE
                       : light                        ? ALPHA_PREMULTIPLIED
                                                      : ALPHA_STRAIGHT;
    }
    *image = image_packed(width, height, image->format, image->alpha);
    const struct job_source *input = main_source(job);
    image->yuv = input->image.yuv;
    image->transfer = light                                    ? TRANSFER_LINEAR
                      : output->writing.encoder || input->file ? TRANSFER_SRGB
                                                               : input->image.transfer;
    return image_check_frames("the result", image, job_output_frames(job, output), error);
}

static void measure_reach(struct job *job, const struct plan *plan, const struct pass *result)
{
    const struct image *output = &job->outputs[0].image;
    bool magnifies = plan->linear || plan->deep || plan->reach.amplified ||
                     !pixel_format_has_bytes(output->format) ||
                     (output->alpha == ALPHA_STRAIGHT && !result->opaque);
    double faint = magnifies ? plan->reach.faint : 0;
    if (image_is_yuv(output) || image_is_yuv(&main_source(job)->image))
        faint += CHROMA_REACH;
    job->reach[0] = (int)fmin(ceil(plan->reach.x + faint), IMAGE_MAX_SIDE);
    job->reach[1] = (int)fmin(ceil(plan->reach.y + faint), IMAGE_MAX_SIDE);
}

static struct span spread(struct span damage, int reach, struct span frame, enum edge edge)
{
    struct span reached = {damage.start - reach, damage.end + reach};
    return edge == EDGE_WRAP && !span_contains(frame, reached) ? frame : reached;
}

/* Chooses the rectangles to render. Returns whether the rest of the output needs a copy of the
 * input. */
static bool choose_rects(const struct job *job, const struct plan *plan, struct rect frame,
                         struct rect_set *rects)
{
    const struct image *output = &job->outputs[0].image;
    for (int i = 0; i < job->damage.count; i++) {
        struct rect damage = job->damage.rects[i],
                    reached = {spread(damage.x, job->reach[0], frame.x, job->edge),
                               spread(damage.y, job->reach[1], frame.y, job->edge)};
        rect_set_add(rects, image_align_to_chroma(output, rect_intersection(frame, reached)));
    }
    struct rect_set changed = {0};
    /* A plan that keeps frames has to run, and only once. */
    bool confined = !job->has_damage && job->call_count > 0 && !plan->output_count;
    for (int i = 0; confined && i < job->call_count; i++)
        confined = call_changes(&job->calls[i], frame, &changed);
    const struct buffer *input = main_source(job)->buffer;
    if (plan->in_place) {
        /* One rectangle must not read what another has written. */
        confined = confined && input == job->target;
        changed = (struct rect_set){1, {rect_set_bounds(&changed)}};
    }
    for (int i = 0; confined && i < changed.count; i++)
        rect_set_add(rects,
                     image_align_to_chroma(output, rect_intersection(changed.rects[i], frame)));
    if (plan->output_count || (!confined && !job->has_damage))
        *rects = (struct rect_set){1, {frame}};
    return confined && !plan->in_place;
}

static bool lower_listed(struct job *job, struct plan *plan, struct pass *shared)
{
    for (struct job_output *output = job->outputs; output < job->outputs + job->output_count;
         output++) {
        if (output->is_rendered)
            continue;
        /* A drawing may have been drawn larger, for another output. */
        bool resizes = output->first_call < output->end_call &&
                       job->calls[output->first_call].effect->scaled_size;
        struct pass *input = job->loading.is_drawing && job->shared_calls == job->cropped_on_load &&
                                     job->output_count > 1 && !resizes
                                 ? resize_to_own_size(plan, shared, &job->loading)
                                 : shared;
        struct pass *pass = crop_to_display(
            job, plan, output, lower_calls(job, plan, input, output->first_call, output->end_call));
        if (pass && job->frame >= job_output_frames(job, output))
            continue;
        if (!pass || !describe_output(job, plan, output, pass, &plan->error) ||
            !plan_add_output(plan, pass, &output->image))
            return false;
    }
    job->reach[0] = job->reach[1] = IMAGE_MAX_SIDE;
    return true;
}

static bool render_rect(struct job *job, struct plan *plan, struct pass *pass, struct rect rect)
{
    struct plan_output *output = plan_add_output(plan, pass, &job->outputs[0].image);
    if (output)
        output->rect = rect;
    return output;
}

/* On failure the reason is in the newest plan's error, or else in `error`. */
static bool make_plans(struct job *job, struct error *error)
{
    struct plan *plan = add_plan(job, error);
    struct pass *pass = plan ? lower_shared(job, plan) : NULL;
    if (!pass)
        return false;
    if (job->has_damage && (plan->in_place || !job->target))
        return fail(
            error, ERROR_INVALID,
            "damage needs an output buffer that holds the last result, apart from the inputs");
    if (job->lists_outputs)
        return lower_listed(job, plan, pass);
    if (!(pass = crop_to_display(job, plan, job->outputs, pass)) ||
        !describe_output(job, plan, job->outputs, pass, error))
        return false;
    if (job->cropped_on_load)
        plan_reach(plan, INFINITY, INFINITY);
    measure_reach(job, plan, pass);

    struct rect frame = pass->frame;
    struct rect_set rects = {0};
    bool copies = choose_rects(job, plan, frame, &rects);
    if (rects.count > 1 && rects.count * plan->passes_made > MAX_REPEATED_PASSES)
        rects = (struct rect_set){1, {rect_set_bounds(&rects)}};
    if (!rects.count)
        plan_finish(&job->plans[--job->plan_count]);
    for (int i = 0; i < rects.count; i++) {
        if (i > 0 && (!(plan = add_plan(job, error)) || !(pass = lower_shared(job, plan))))
            return false;
        if (!render_rect(job, plan, pass, rects.rects[i]))
            return false;
    }
    if (!copies)
        return true;
    if (!(plan = add_plan(job, error)) ||
        !render_rect(job, plan, plan_source(plan, &main_source(job)->image), frame))
        return false;
    /* The copy goes first, since the rectangles are rendered over it. */
    put_last_first(job);
    return true;
}

/* If a stream changes executors, adds a first plan that takes its earlier frames along. */
static bool move_stream(struct job *job, struct error *error)
{
    if (!job->stream || job->stream->place != (job->on_cpu ? STREAM_ON_GPU : STREAM_ON_CPU))
        return true;
    struct plan *plan = add_plan(job, error);
    if (!plan)
        return false;
    plan->moves_history = true;
    plan->linear = false;
    for (int i = 0; i < CHAIN_MAX_EFFECTS; i++)
        history_move(&job->stream->histories[i], plan, job->on_cpu);
    if (plan->error.code)
        return false;
    if (plan->output_count)
        put_last_first(job);
    else
        plan_finish(&job->plans[--job->plan_count]);
    return true;
}

bool job_lower(struct job *job, struct error *error)
{
    if (make_plans(job, error) && move_stream(job, error))
        return true;
    if (job->plan_count && job->plans[job->plan_count - 1].error.code)
        *error = job->plans[job->plan_count - 1].error;
    return false;
}
