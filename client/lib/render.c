#include "lib/render.h"

#include "lib/chain.h"
#include "lib/stream.h"

#include <stdlib.h>

#define MOST_PENDING 1024
/* Any more are sent as part of the last one. */
#define MOST_DAMAGE 256

struct render {
    struct pending pending;
    struct blurd *blurd;
    bool creates;
    enum blurd_format format;
    blurd_callback *callback;
    void *user;
};

static struct blurd_buffer *adopt_output(const struct render *render, const Blurd__Rendered *reply,
                                         struct fd_list *fds, struct blurd_error *error)
{
    struct blurd_layout layout = {
        .width = reply->width, .height = reply->height, .format = render->format};
    int fd = -1;
    if (reply->output_case == BLURD__RENDERED__OUTPUT_PIXELS) {
        layout.alpha = (enum blurd_alpha)reply->pixels->alpha;
        layout.stride = reply->pixels->stride;
        fd = fd_list_take(fds, reply->pixels->fd);
    } else if (reply->output_case == BLURD__RENDERED__OUTPUT_FILE) {
        fd = fd_list_take(fds, reply->file->fd);
    }
    if (fd >= 0)
        return buffer_adopt(render->blurd, fd, &layout, error);
    if (fds->incomplete)
        return fail_null(error, BLURD_ERROR_RESOURCES, "no file descriptor is left for the result");
    return fail_null(error, BLURD_ERROR_PROTOCOL, "the daemon's reply lacks the result's fd");
}

static void on_rendered(struct pending *pending, Blurd__Reply **reply, struct fd_list *fds,
                        const struct blurd_error *error)
{
    struct render render = *(struct render *)pending;
    free(pending);
    struct blurd_error cause;
    struct blurd_result result = {.error = error, .release_fence = -1};
    const Blurd__Rendered *rendered = error ? NULL : (*reply)->rendered;
    if (rendered) {
        result.reach_x = rendered->reach_x;
        result.reach_y = rendered->reach_y;
    }
    if (rendered && rendered->release_fence) {
        result.release_fence = fd_list_take(fds, rendered->release_fence->fd);
        set_error(&cause, BLURD_ERROR_RESOURCES,
                  "no file descriptor is left for the release fence");
        result.error = result.release_fence < 0 ? &cause : NULL;
    }
    if (rendered && render.creates) {
        result.created = adopt_output(&render, rendered, fds, &cause);
        result.error = result.created ? NULL : &cause;
    }
    render.callback(render.user, &result);
}

struct damage_message {
    Blurd__Damage message;
    Blurd__Rectangle rectangles[MOST_DAMAGE], *list[MOST_DAMAGE];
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
        Blurd__Rectangle *box = &to->rectangles[i < MOST_DAMAGE ? i : MOST_DAMAGE - 1];
        if (i < MOST_DAMAGE) {
            blurd__rectangle__init(to->list[to->message.n_rectangles++] = box);
            box->left = rects[i].left;
            box->top = rects[i].top;
        }
        widen(&box->left, &box->width, rects[i].left, rects[i].width);
        widen(&box->top, &box->height, rects[i].top, rects[i].height);
    }
    return &to->message;
}

static bool send_render(struct blurd *blurd, const struct blurd_request *request, Blurd__Mode mode,
                        struct pending *pending, struct blurd_error *error)
{
    Blurd__Render render = BLURD__RENDER__INIT;
    Blurd__NewPixels pixels = BLURD__NEW_PIXELS__INIT;
    Blurd__NewFile file = BLURD__NEW_FILE__INIT;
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
    render.clock = request->clock;
    render.mode = mode;
    render.input = request->input->id;
    if (request->output) {
        render.output_case = BLURD__RENDER__OUTPUT_BUFFER;
        render.buffer = request->output->id;
    } else if (format_is_encoded(request->format)) {
        file.encoding =
            (Blurd__Encoding)(request->format - BLURD_FORMAT_PNG + BLURD__ENCODING__ENCODING_PNG);
        if (request->background)
            file.background = (char *)request->background;
        file.quality = (uint32_t)request->quality;
        render.output_case = BLURD__RENDER__OUTPUT_NEW_FILE;
        render.new_file = &file;
    } else {
        pixels.format = (Blurd__PixelFormat)request->format;
        pixels.alpha = (Blurd__Alpha)request->alpha;
        render.output_case = BLURD__RENDER__OUTPUT_NEW_PIXELS;
        render.new_pixels = &pixels;
    }
    Blurd__Request message = BLURD__REQUEST__INIT;
    message.body_case = BLURD__REQUEST__BODY_RENDER;
    message.render = &render;
    return connection_send(blurd, &message, request->acquire_fence, request->acquire_fence != NULL,
                           pending, error);
}

struct outcome {
    struct blurd_result *result;
    struct blurd_error *error;
    bool succeeded;
};

static void keep_outcome(void *user, const struct blurd_result *result)
{
    struct outcome *outcome = user;
    outcome->succeeded = !result->error;
    if (result->error)
        set_error(outcome->error, result->error->code, "%s", result->error->message);
    else
        *outcome->result = *result;
}

static struct pending *submit(struct blurd *blurd, const struct blurd_request *given,
                              Blurd__Mode mode, blurd_callback *callback, void *user,
                              struct blurd_error *error)
{
    struct blurd_request request;
    if (!read_sized(&request, sizeof request, given, "blurd_request", error))
        return NULL;
    if (!request.input || (!request.output && !request.format) || !callback)
        return fail_null(error, BLURD_ERROR_INVALID, "the request has no %s",
                         !callback       ? "callback"
                         : request.input ? "output, nor a format for a new one"
                                         : "input");
    if (request.rehearsal && !request.output)
        return fail_null(error, BLURD_ERROR_INVALID, "a rehearsal needs an output buffer");
    if (request.rehearsal && mode == BLURD__MODE__MODE_RENDER)
        mode = BLURD__MODE__MODE_WARM_UP;
    request.wants_release_fence &= callback != keep_outcome;
    if (blurd->pending_count >= MOST_PENDING)
        return fail_null(error, BLURD_ERROR_BUSY, "%d requests are unanswered; dispatch and retry",
                         blurd->pending_count);

    struct render *render = malloc(sizeof *render);
    if (!render)
        return fail_null(error, OUT_OF_MEMORY);
    *render = (struct render){
        .pending = {.expected = BLURD__REPLY__BODY_RENDERED, .handle = on_rendered},
        .blurd = blurd,
        .creates = !request.output && mode == BLURD__MODE__MODE_RENDER,
        .format = request.format,
        .callback = callback,
        .user = user,
    };
    if (send_render(blurd, &request, mode, &render->pending, error))
        return &render->pending;
    free(render);
    return NULL;
}

bool blurd_submit(struct blurd *blurd, const struct blurd_request *request,
                  blurd_callback *callback, void *user, struct blurd_error *error)
{
    return submit(blurd, request, BLURD__MODE__MODE_RENDER, callback, user, error);
}

bool render_and_wait(struct blurd *blurd, const struct blurd_request *request, Blurd__Mode mode,
                     struct blurd_result *result, struct blurd_error *error)
{
    struct outcome outcome = {.result = result, .error = error};
    struct pending *pending = submit(blurd, request, mode, keep_outcome, &outcome, error);
    if (pending)
        connection_wait(blurd, pending);
    return outcome.succeeded;
}

struct blurd_buffer *blurd_run(struct blurd *blurd, const struct blurd_request *request,
                               struct blurd_error *error)
{
    struct blurd_result result;
    if (!render_and_wait(blurd, request, BLURD__MODE__MODE_RENDER, &result, error))
        return NULL;
    return result.created ? result.created : request->output;
}

bool blurd_render(struct blurd *blurd, const struct blurd_chain *chain, struct blurd_buffer *input,
                  struct blurd_buffer *output, struct blurd_error *error)
{
    struct blurd_request request = {
        .size = sizeof request, .chain = chain, .input = input, .output = output};
    return blurd_run(blurd, &request, error);
}
