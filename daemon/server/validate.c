/* Turns a Render message into a job's sources, calls and outputs. */
#include "server/validate.h"

#include "effects/keyframes.h"
#include "server/layout.h"
#include "server/writing.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_FENCE_TIMEOUT_MS 1000
#define MAX_FENCE_TIMEOUT_MS 60000
/* In pixels: shrinking a picture for a BlurHash leaves each side at least this long. */
#define BLURHASH_MIN_SIDE 32

static struct job_source *add_source(struct job *job, const struct buffer_table *buffers,
                                     uint32_t id, enum content content, const char *label,
                                     struct error *error)
{
    struct buffer *buffer = buffer_table_find(buffers, id, error);
    return buffer ? job_add_source(job, buffer, content, label, error) : NULL;
}

static enum content content_of(const struct parameter *parameter)
{
    return !parameter->data                        ? CONTENT_COLOUR
           : !parameter->pass                      ? CONTENT_DATA
           : strcmp(parameter->pass, "Depth") == 0 ? CONTENT_ANY_DEPTH
                                                   : CONTENT_ANY_VECTORS;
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
        struct job_source *source =
            add_source(job, buffers, argument->buffer, content_of(parameter), label, error);
        if (!source)
            return false;
        source->is_kept = true;
        value = (struct value){.kind = VALUE_IMAGE, .image = &source->image};
    }
    return call_add(call, parameter, &value, error);
}

/* Fills an image key that was left out with a render pass of the input's file, or of the file that
 * another key names. */
static bool add_implied(struct job *job, struct call *call, const Blurd__Effect *effect,
                        struct implied implied, const struct buffer_table *buffers,
                        struct error *error)
{
    const struct parameter *keys = call->effect->parameters;
    bool of_input = implied.frame == THE_INPUT;
    struct buffer *file = of_input ? job->input : NULL;
    for (size_t i = 0; !of_input && i < effect->n_arguments; i++) {
        if (effect_parameter(call->effect, effect->arguments[i]->key, error) ==
            &keys[implied.frame])
            file = buffer_table_find(buffers, effect->arguments[i]->buffer, error);
    }
    if (!file || !file->encoded || call_count(call, implied.parameter))
        return true;
    char label[48];
    snprintf(label, sizeof label, "%s: %s", call->effect->name, keys[implied.parameter].name);
    struct job_source *source = job_add_source(job, file, implied.content, label, error);
    if (!source)
        return false;
    source->is_kept |= !of_input || job->keeps_input;
    source->is_required |= !implied.optional;
    if (!call_add(call, &keys[implied.parameter],
                  &(struct value){.kind = VALUE_IMAGE, .image = &source->image}, error))
        return false;
    call->arguments[call->argument_count - 1].is_implied = true;
    return true;
}

static bool add_effect(struct job *job, const Blurd__Effect *effect,
                       const struct buffer_table *buffers, struct error *error)
{
    if (job->call_count == JOB_MAX_CALLS)
        return fail(error, ERROR_LIMIT, "the outputs have more than the limit of %d effects in all",
                    JOB_MAX_CALLS);
    struct call *call = &job->calls[job->call_count++];
    if (!call_init(call, effect->name, error))
        return false;
    for (size_t i = 0; i < effect->n_arguments; i++) {
        if (!add_argument(job, call, effect->arguments[i], buffers, error))
            return false;
    }
    call_seek(call, job->clock);
    struct implied implied[MAX_IMPLIED];
    int count = call->effect->implies ? call->effect->implies(call, implied) : 0;
    for (int i = 0; i < count; i++) {
        if (!add_implied(job, call, effect, implied[i], buffers, error))
            return false;
    }
    return call_check(call, error);
}

static bool add_effects(struct job *job, Blurd__Effect *const *chain, size_t count,
                        const struct buffer_table *buffers, struct error *error)
{
    size_t length = (size_t)job->shared_calls + count;
    if (length > (size_t)limit_of(LIMIT_CHAIN))
        return fail_limit(error, ERROR_LIMIT, LIMIT_CHAIN, "the chain has %zu effects,", length);
    for (size_t i = 0; i < count; i++) {
        if (!add_effect(job, chain[i], buffers, error))
            return false;
    }
    return true;
}

static bool check_output_format(enum pixel_format format, struct error *error)
{
    return pixel_format_is_picture(format) ||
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
    if (!buffer_is_writable(buffer))
        return fail(error, ERROR_BUFFER, "the output buffer is read-only");
    job->target = buffer_retain(buffer);
    return true;
}

static bool shrink_for_placeholder(struct job *job, struct error *error)
{
    Blurd__Argument width = {
        .key = "width", .value_case = BLURD__ARGUMENT__VALUE_NUMBER, .number = PLACEHOLDER_SIDE};
    Blurd__Argument height = width, *sides[] = {&width, &height};
    height.key = "height";
    return add_effect(job, &(Blurd__Effect){.name = "resize", .n_arguments = 2, .arguments = sides},
                      NULL, error);
}

static bool set_file(struct job *job, struct writing *how, const Blurd__NewFile *file,
                     struct error *error)
{
    char warning[WRITING_WARNING_SIZE] = "";
    if (!writing_read(how, file, warning, error) ||
        (how->encoder->placeholder && !shrink_for_placeholder(job, error)))
        return false;
    /* Unlike a ThumbHash, a BlurHash does not record the picture's shape, so a thin one may be
     * widened. */
    if (file->encoding == BLURD__ENCODING__ENCODING_BLURHASH)
        job->calls[job->call_count - 1].min_side = BLURHASH_MIN_SIDE;
    job_warn(job, *warning ? warning : NULL);
    return true;
}

static bool set_pixels(struct image *image, const Blurd__NewPixels *pixels, struct error *error)
{
    image->format = (enum pixel_format)pixels->format;
    image->alpha = (enum alpha_mode)pixels->alpha;
    return check_pixel_coding(pixels->format, pixels->alpha, error) &&
           check_output_format(image->format, error);
}

static bool add_output(struct job *job, const Blurd__Output *wanted,
                       const struct buffer_table *buffers, struct error *error)
{
    struct job_output *output = &job->outputs[job->output_count++];
    output->first_call = job->call_count;
    if (job->keeps_gamut && wanted->kind_case == BLURD__OUTPUT__KIND_NEW_PIXELS)
        return fail(error, ERROR_INVALID, "gamut=keep goes only with outputs that are files");
    if (!add_effects(job, wanted->effects, wanted->n_effects, buffers, error))
        return false;
    bool done = wanted->kind_case == BLURD__OUTPUT__KIND_NEW_FILE
                    ? set_file(job, &output->writing, wanted->new_file, error)
                : wanted->kind_case == BLURD__OUTPUT__KIND_NEW_PIXELS
                    ? set_pixels(&output->image, wanted->new_pixels, error)
                    : fail(error, ERROR_INVALID, "output %d has no format", job->output_count);
    output->end_call = job->call_count;
    return done;
}

static bool list_outputs(struct job *job, const Blurd__Render *render,
                         const struct buffer_table *buffers, struct error *error)
{
    if (render->output_case || render->stream)
        return fail(error, ERROR_INVALID, "a list of outputs goes with no other output or stream");
    if (render->n_outputs > JOB_MAX_OUTPUTS)
        return fail(error, ERROR_LIMIT, "the request has %zu outputs, past the limit of %d",
                    render->n_outputs, JOB_MAX_OUTPUTS);
    job->lists_outputs = true;
    for (size_t i = 0; i < render->n_outputs; i++) {
        if (!add_output(job, render->outputs[i], buffers, error))
            return false;
    }
    return true;
}

static bool set_output(struct job *job, const Blurd__Render *render,
                       const struct buffer_table *buffers, struct error *error)
{
    job->output_count = 1;
    switch (render->output_case) {
    case BLURD__RENDER__OUTPUT_BUFFER:
        return set_target(job, buffer_table_find(buffers, render->buffer, error), error);
    case BLURD__RENDER__OUTPUT_NEW_PIXELS:
        return set_pixels(&job->outputs[0].image, render->new_pixels, error);
    case BLURD__RENDER__OUTPUT_NEW_FILE:
        return set_file(job, &job->outputs[0].writing, render->new_file, error);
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
    if ((unsigned)render->mode > JOB_IDENTIFY)
        return fail(error, ERROR_INVALID, "%d is not a mode", (int)render->mode);
    if (render->fence_timeout_ms > MAX_FENCE_TIMEOUT_MS)
        return fail(error, ERROR_INVALID, "the fence timeout is past the limit of %d ms",
                    MAX_FENCE_TIMEOUT_MS);
    job->mode = (enum job_mode)render->mode;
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

/* Makes room for the request's effects, and one more for each output, which a placeholder needs.
 * The counts are capped, since what is past the limits is refused before it needs room. */
static bool init_job(struct job *job, const Blurd__Render *render, struct error *error)
{
    int calls = (int)render->n_effects + 1;
    for (size_t i = 0; i < render->n_outputs; i++)
        calls += (int)render->outputs[i]->n_effects + 1;
    return job_init(job, min_int(calls, JOB_MAX_CALLS),
                    clamp_int((int)render->n_outputs, 1, JOB_MAX_OUTPUTS), error);
}

bool validate_render(struct job *job, const Blurd__Render *render,
                     const struct buffer_table *buffers, struct fd_list *fds, struct error *error)
{
    if (!init_job(job, render, error))
        return false;
    if ((unsigned)render->edge > EDGE_TRANSPARENT)
        return fail(error, ERROR_INVALID, "%d is not an edge mode", (int)render->edge);
    if (!(fabs(render->clock) <= 1e10))
        return fail(error, ERROR_INVALID, "the clock, %g, is out of range (-1e10 to 1e10 seconds)",
                    render->clock);
    job->clock = render->clock;
    job->edge = (enum edge)render->edge;
    job->linear = render->linear;
    if (render->mode == BLURD__MODE__MODE_IDENTIFY) {
        job->mode = JOB_IDENTIFY;
        return add_source(job, buffers, render->input, CONTENT_DATA, "", error) &&
               (STAILQ_FIRST(&job->sources)->buffer->encoded ||
                fail(error, ERROR_BUFFER, "only a file can be identified"));
    }
    render_find_what_is_kept(render, &job->keeps_gamut, &job->keeps_credit);
    job->animated = render->animated;
    if (render->animated && render->stream)
        return fail(error, ERROR_INVALID,
                    "an animation is a stream of its own, and goes in no other");

    struct job_source *input = add_source(job, buffers, render->input, CONTENT_COLOUR, "", error);
    if (!input)
        return false;
    job->input = buffer_table_find(buffers, render->input, error);
    job->keeps_input = input->is_kept = render->keep_decoded;

    if (!add_effects(job, render->effects, render->n_effects, buffers, error) ||
        (!render->n_outputs && !set_output(job, render, buffers, error)))
        return false;
    job->shared_calls = job->call_count;
    job->independent = render->independent;
    job->limits.pixels = render->max_pixels;
    job->limits.memory = render->max_memory;
    job->limits.work = render->max_work;
    if (render->n_outputs && !list_outputs(job, render, buffers, error))
        return false;
    /* Regions are checked unless pixels go to pixels, as in a compositor, whose panels do leave the
     * screen. */
    job->checks_regions = render->check_regions || job->input->encoded;
    for (int i = 0; i < job->output_count; i++)
        job->checks_regions |= job->outputs[i].writing.encoder != NULL;
    return set_timing(job, render, fds, error);
}
