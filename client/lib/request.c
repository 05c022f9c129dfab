/* Translates a blurd_request into the protocol's Render message. */
#include "lib/request.h"

#include "lib/chain.h"
#include "lib/stream.h"

#include <stdio.h>
#include <stdlib.h>

/* Rectangles past this count are merged into the last one. */
#define MAX_DAMAGE_RECTS 256

struct damage_message {
    Blurd__Damage message;
    Blurd__Rectangle rectangles[MAX_DAMAGE_RECTS], *list[MAX_DAMAGE_RECTS];
};

static void widen(int32_t *start, uint32_t *length, int32_t other_start, uint32_t other_length)
{
    int64_t end = (int64_t)*start + *length, other_end = (int64_t)other_start + other_length;
    *start = other_start < *start ? other_start : *start;
    end = (other_end > end ? other_end : end) - *start;
    *length = end < UINT32_MAX ? (uint32_t)end : UINT32_MAX;
}

static Blurd__Damage *describe_damage(struct damage_message *to, const struct blurd_rect *rects,
                                      size_t count)
{
    blurd__damage__init(&to->message);
    to->message.rectangles = to->list;
    for (size_t i = 0; i < count; i++) {
        Blurd__Rectangle *box = &to->rectangles[i < MAX_DAMAGE_RECTS ? i : MAX_DAMAGE_RECTS - 1];
        if (i < MAX_DAMAGE_RECTS) {
            blurd__rectangle__init(to->list[to->message.n_rectangles++] = box);
            box->left = rects[i].left;
            box->top = rects[i].top;
        }
        widen(&box->left, &box->width, rects[i].left, rects[i].width);
        widen(&box->top, &box->height, rects[i].top, rects[i].height);
    }
    return &to->message;
}

struct output_message {
    Blurd__Output message;
    Blurd__NewPixels pixels;
    Blurd__NewFile file;
    Blurd__Effect *options; /* the encoder's options, parsed as an effect's arguments; or NULL */
};

static bool parse_options(struct output_message *to, const struct blurd_output *output,
                          struct blurd_error *error)
{
    const char *name = blurd_format_name(output->format);
    char *text;
    if (!output->options || !*output->options)
        return true;
    if (!name)
        return fail(error, BLURD_ERROR_INVALID, "only a new file has options");
    if (asprintf(&text, "%s:%s", name, output->options) < 0)
        return fail(error, OUT_OF_MEMORY);
    to->options = effect_parse(text, error);
    free(text);
    to->file.options = to->options ? to->options->arguments : NULL;
    to->file.n_options = to->options ? to->options->n_arguments : 0;
    return to->options;
}

static bool describe_output(struct output_message *to, const struct blurd_output *output,
                            struct blurd_error *error)
{
    *to = (struct output_message){BLURD__OUTPUT__INIT, BLURD__NEW_PIXELS__INIT,
                                  BLURD__NEW_FILE__INIT, NULL};
    if (!parse_options(to, output, error))
        return false;
    if (!output->format)
        return true;
    if (!format_is_encoded(output->format)) {
        to->pixels.format = (Blurd__PixelFormat)output->format;
        to->pixels.alpha = (Blurd__Alpha)output->alpha;
        to->message.kind_case = BLURD__OUTPUT__KIND_NEW_PIXELS;
        to->message.new_pixels = &to->pixels;
        return true;
    }
    to->file.encoding = ENCODING_OF(output->format);
    if (output->background)
        to->file.background = (char *)output->background;
    to->file.quality = (uint32_t)output->quality;
    to->file.components_x = output->components_x;
    to->file.components_y = output->components_y;
    to->message.kind_case = BLURD__OUTPUT__KIND_NEW_FILE;
    to->message.new_file = &to->file;
    return true;
}

static bool describe_listed(struct output_message *to, struct blurd *blurd,
                            const struct blurd_request *request, size_t index,
                            enum blurd_format *format, struct blurd_error *error)
{
    /* The caller's structs may be of another size than ours. */
    const char *given = (const char *)request->outputs + index * request->outputs->size;
    struct blurd_output output;
    Blurd__Render own = BLURD__RENDER__INIT;
    if (!read_sized(&output, sizeof output, given, "blurd_output", error) ||
        (output.chain && !chain_prepare(output.chain, blurd, &own, error)) ||
        !describe_output(to, &output, error))
        return false;
    to->message.effects = own.effects;
    to->message.n_effects = own.n_effects;
    *format = output.format;
    return true;
}

/* `outputs` has room for those that are listed, and then for the single one. */
static bool send_render(struct output_message *outputs, struct blurd *blurd,
                        const struct blurd_request *request, Blurd__Mode mode,
                        enum blurd_format formats[BLURD_MAX_OUTPUTS], struct pending *pending,
                        struct blurd_error *error)
{
    Blurd__Render render = BLURD__RENDER__INIT;
    struct output_message *single = &outputs[request->output_count];
    Blurd__Output *list[BLURD_MAX_OUTPUTS];
    formats[0] = request->format;
    for (size_t i = 0; i < request->output_count; i++) {
        if (!describe_listed(&outputs[i], blurd, request, i, &formats[i], error))
            return false;
        list[i] = &outputs[i].message;
    }
    render.outputs = list;
    render.n_outputs = request->output_count;
    if (request->stream && request->stream->blurd != blurd)
        return fail(error, BLURD_ERROR_INVALID, "the stream belongs to another connection");
    if (!buffer_register(request->input, blurd, error) ||
        (request->output && !buffer_register(request->output, blurd, error)) ||
        (request->chain && !chain_prepare(request->chain, blurd, &render, error)))
        return false;

    render.stream = request->stream ? request->stream->id : 0;
    struct damage_message damage;
    Blurd__Fence fence = BLURD__FENCE__INIT;
    render.damage =
        request->damage ? describe_damage(&damage, request->damage, request->damage_count) : NULL;
    render.acquire_fence = request->acquire_fence ? &fence : NULL;
    render.fence_timeout_ms = request->fence_timeout_ms;
    render.wants_release_fence = request->wants_release_fence;
    render.deadline_ms = request->deadline_ms;
    render.keep_decoded = request->keep_decoded;
    render.animated = request->animated;
    render.check_regions = request->check_regions;
    render.independent = request->independent;
    render.max_pixels = request->max_pixels;
    render.max_memory = request->max_memory;
    render.max_work = request->max_work;
    render.clock = request->clock;
    render.mode = mode;
    render.input = request->input->id;
    if (!describe_output(single,
                         &(struct blurd_output){.format = request->format,
                                                .alpha = request->alpha,
                                                .quality = request->quality,
                                                .background = request->background,
                                                .options = request->options},
                         error))
        return false;
    if (request->output) {
        render.output_case = BLURD__RENDER__OUTPUT_BUFFER;
        render.buffer = request->output->id;
    } else if (single->message.kind_case == BLURD__OUTPUT__KIND_NEW_FILE) {
        render.output_case = BLURD__RENDER__OUTPUT_NEW_FILE;
        render.new_file = &single->file;
    } else if (request->format) {
        render.output_case = BLURD__RENDER__OUTPUT_NEW_PIXELS;
        render.new_pixels = &single->pixels;
    }
    Blurd__Request message = BLURD__REQUEST__INIT;
    message.body_case = BLURD__REQUEST__BODY_RENDER;
    message.render = &render;
    return connection_send(blurd, &message, request->acquire_fence, request->acquire_fence != NULL,
                           pending, error);
}

bool request_send(struct blurd *blurd, const struct blurd_request *request, Blurd__Mode mode,
                  enum blurd_format formats[BLURD_MAX_OUTPUTS], struct pending *pending,
                  struct blurd_error *error)
{
    struct output_message outputs[BLURD_MAX_OUTPUTS + 1];
    for (size_t i = 0; i <= request->output_count; i++)
        outputs[i].options = NULL;
    bool sent = send_render(outputs, blurd, request, mode, formats, pending, error);
    for (size_t i = 0; i <= request->output_count; i++) {
        if (outputs[i].options)
            effect_destroy(outputs[i].options);
    }
    return sent;
}
