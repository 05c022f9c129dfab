#include "server/validate.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_FENCE_TIMEOUT_MS 1000
#define MOST_FENCE_TIMEOUT_MS 60000

static const struct image *add_source(struct job *job, const struct buffer_table *buffers,
                                      uint32_t id, bool data, const char *label,
                                      struct error *error)
{
    struct buffer *buffer = buffer_table_find(buffers, id, error);
    return buffer ? job_add_source(job, buffer, data, label, error) : NULL;
}

static bool add_argument(struct job *job, struct call *call, const Blurd__Argument *argument,
                         const struct buffer_table *buffers, struct error *error)
{
    const struct parameter *parameter = effect_parameter(call->effect, argument->key, error);
    if (!parameter)
        return false;
    struct value value = {0};
    if (argument->value_case == BLURD__ARGUMENT__VALUE_NUMBER) {
        value = (struct value){.kind = VALUE_NUMBER, .number = argument->number};
    } else if (argument->value_case == BLURD__ARGUMENT__VALUE_TEXT) {
        value = (struct value){.kind = VALUE_TEXT, .text = argument->text};
    } else if (argument->value_case == BLURD__ARGUMENT__VALUE_BUFFER) {
        char label[48];
        int position = call_count(call, effect_parameter_index(call->effect, parameter)) + 1;
        snprintf(label, sizeof label, parameter->repeats ? "%s: %s %d" : "%s: %s",
                 call->effect->name, parameter->name, position);
        value = (struct value){
            .kind = VALUE_IMAGE,
            .image = add_source(job, buffers, argument->buffer, parameter->data, label, error)};
        if (!value.image)
            return false;
        if (parameter->mapped && value.image->attachment)
            return fail(error, ERROR_UNSUPPORTED, "%s has to be in shared memory, not a dma-buf",
                        label);
    }
    return call_add(call, parameter, &value, error);
}

static bool add_effect(struct job *job, const Blurd__Effect *effect,
                       const struct buffer_table *buffers, struct error *error)
{
    struct call *call = &job->calls[job->call_count++];
    if (!call_init(call, effect->name, error))
        return false;
    for (size_t i = 0; i < effect->n_arguments; i++) {
        if (!add_argument(job, call, effect->arguments[i], buffers, error))
            return false;
    }
    return call_check(call, error);
}

static bool check_output_format(enum pixel_format format, struct error *error)
{
    return format_info(format)->channels == 4 ||
           fail(error, ERROR_BUFFER, "the output's format holds velocity or depth, not a picture");
}

static bool set_target(struct job *job, struct buffer *buffer, struct error *error)
{
    if (!buffer)
        return false;
    if (buffer->encoded)
        return fail(error, ERROR_BUFFER, "the output buffer is an encoded file, not pixels");
    if (!check_output_format(buffer->image.format, error))
        return false;
    if (!buffer->shm.writable)
        return fail(error, ERROR_BUFFER, "the output buffer is read-only");
    job->target = buffer_retain(buffer);
    return true;
}

static bool set_file(struct job *job, const Blurd__NewFile *file, struct error *error)
{
    job->encoding = (enum encoding)file->encoding;
    if (job->encoding < ENCODING_PNG || job->encoding > ENCODING_AVIF)
        return fail(error, ERROR_INVALID, "%d is not an encoding", (int)file->encoding);
    const char *digits = file->background + (file->background[0] == '#');
    if (file->background[0] && (strspn(digits, "0123456789abcdefABCDEF") != 6 || digits[6]))
        return fail(error, ERROR_INVALID, "the background is RRGGBB, not \"%.32s\"",
                    file->background);
    job->background = *digits ? (uint32_t)strtoul(digits, NULL, 16) : 0xffffff;
    job->quality = (int)file->quality;
    return file->quality <= 100 ||
           fail(error, ERROR_INVALID, "quality %d is out of range (1 to 100)", job->quality);
}

static bool set_output(struct job *job, const Blurd__Render *render,
                       const struct buffer_table *buffers, struct error *error)
{
    switch (render->output_case) {
    case BLURD__RENDER__OUTPUT_BUFFER:
        return set_target(job, buffer_table_find(buffers, render->buffer, error), error);
    case BLURD__RENDER__OUTPUT_NEW_PIXELS:
        job->format = (enum pixel_format)render->new_pixels->format;
        job->alpha = (enum alpha_mode)render->new_pixels->alpha;
        return check_pixel_coding(render->new_pixels->format, render->new_pixels->alpha, error) &&
               check_output_format(job->format, error);
    case BLURD__RENDER__OUTPUT_NEW_FILE:
        return set_file(job, render->new_file, error);
    default:
        return fail(error, ERROR_INVALID, "the request names no output");
    }
}

static struct span clipped_span(int32_t start, uint32_t length)
{
    double end = fmin((double)start + length, IMAGE_MAX_SIDE);
    return (struct span){clamp_int(start, 0, IMAGE_MAX_SIDE), (int)fmax(end, 0)};
}

static bool set_timing(struct job *job, const Blurd__Render *render, struct fd_list *fds,
                       struct error *error)
{
    if ((unsigned)render->mode > JOB_MEASURE)
        return fail(error, ERROR_INVALID, "%d is not a mode", (int)render->mode);
    if (!(fabs(render->clock) <= 1e10))
        return fail(error, ERROR_INVALID, "the clock, %g, is out of range (-1e10 to 1e10 seconds)",
                    render->clock);
    if (render->fence_timeout_ms > MOST_FENCE_TIMEOUT_MS)
        return fail(error, ERROR_INVALID, "the fence timeout is past the limit of %d ms",
                    MOST_FENCE_TIMEOUT_MS);
    job->mode = (enum job_mode)render->mode;
    job->clock = render->clock;
    job->fence_timeout_ms =
        render->fence_timeout_ms ? render->fence_timeout_ms : DEFAULT_FENCE_TIMEOUT_MS;
    job->wants_fence = render->wants_release_fence && job->mode == JOB_RENDER;
    job->has_damage = render->damage;
    for (size_t i = 0; render->damage && i < render->damage->n_rectangles; i++) {
        const Blurd__Rectangle *box = render->damage->rectangles[i];
        rect_set_add(&job->damage, (struct rect){clipped_span(box->left, box->width),
                                                 clipped_span(box->top, box->height)});
    }
    if (render->acquire_fence)
        job->acquire_fence = take_fd(fds, render->acquire_fence->fd, error);
    return !render->acquire_fence || job->acquire_fence >= 0;
}

bool validate_render(struct job *job, const Blurd__Render *render,
                     const struct buffer_table *buffers, struct fd_list *fds, struct error *error)
{
    if ((unsigned)render->edge > EDGE_TRANSPARENT)
        return fail(error, ERROR_INVALID, "%d is not an edge mode", (int)render->edge);
    if (render->n_effects > CHAIN_MAX_EFFECTS)
        return fail(error, ERROR_LIMIT, "the chain has %zu effects, past the limit of %d",
                    render->n_effects, CHAIN_MAX_EFFECTS);
    job->edge = (enum edge)render->edge;
    job->linear = render->linear;

    if (!add_source(job, buffers, render->input, false, "", error))
        return false;
    for (size_t i = 0; i < render->n_effects; i++) {
        if (!add_effect(job, render->effects[i], buffers, error))
            return false;
    }
    return set_output(job, render, buffers, error) && set_timing(job, render, fds, error);
}
