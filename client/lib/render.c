#include "lib/chain.h"
#include "lib/stream.h"

#include <stdlib.h>

#define MOST_PENDING 1024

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
    struct blurd_result result = {.error = error};
    if (!error && render.creates) {
        result.created = adopt_output(&render, (*reply)->rendered, fds, &cause);
        result.error = result.created ? NULL : &cause;
    }
    render.callback(render.user, &result);
}

static bool send_render(struct blurd *blurd, const struct blurd_request *request,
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
    render.input = request->input->id;
    if (request->output) {
        render.output_case = BLURD__RENDER__OUTPUT_BUFFER;
        render.buffer = request->output->id;
    } else if (format_is_encoded(request->format)) {
        file.encoding =
            (Blurd__Encoding)(request->format - BLURD_FORMAT_PNG + BLURD__ENCODING__ENCODING_PNG);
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
    return connection_send(blurd, &message, -1, pending, error);
}

static struct pending *submit(struct blurd *blurd, const struct blurd_request *given,
                              blurd_callback *callback, void *user, struct blurd_error *error)
{
    struct blurd_request request;
    if (!read_sized(&request, sizeof request, given, "blurd_request", error))
        return NULL;
    if (!request.input || (!request.output && !request.format) || !callback)
        return fail_null(error, BLURD_ERROR_INVALID, "the request has no %s",
                         !callback       ? "callback"
                         : request.input ? "output, nor a format for a new one"
                                         : "input");
    if (blurd->pending_count >= MOST_PENDING)
        return fail_null(error, BLURD_ERROR_BUSY, "%d requests are unanswered; dispatch and retry",
                         blurd->pending_count);

    struct render *render = malloc(sizeof *render);
    if (!render)
        return fail_null(error, OUT_OF_MEMORY);
    *render = (struct render){
        .pending = {.expected = BLURD__REPLY__BODY_RENDERED, .handle = on_rendered},
        .blurd = blurd,
        .creates = !request.output,
        .format = request.format,
        .callback = callback,
        .user = user,
    };
    if (send_render(blurd, &request, &render->pending, error))
        return &render->pending;
    free(render);
    return NULL;
}

bool blurd_submit(struct blurd *blurd, const struct blurd_request *request,
                  blurd_callback *callback, void *user, struct blurd_error *error)
{
    return submit(blurd, request, callback, user, error);
}

struct outcome {
    struct blurd_buffer *output;
    struct blurd_error *error;
};

static void keep_outcome(void *user, const struct blurd_result *result)
{
    struct outcome *outcome = user;
    if (result->error)
        set_error(outcome->error, result->error->code, "%s", result->error->message);
    if (result->error || result->created)
        outcome->output = result->created;
}

struct blurd_buffer *blurd_run(struct blurd *blurd, const struct blurd_request *request,
                               struct blurd_error *error)
{
    struct outcome outcome = {.error = error};
    struct pending *pending = submit(blurd, request, keep_outcome, &outcome, error);
    if (!pending)
        return NULL;
    outcome.output = request->output;
    connection_wait(blurd, pending);
    return outcome.output;
}

bool blurd_render(struct blurd *blurd, const struct blurd_chain *chain, struct blurd_buffer *input,
                  struct blurd_buffer *output, struct blurd_error *error)
{
    struct blurd_request request = {
        .size = sizeof request, .chain = chain, .input = input, .output = output};
    return blurd_run(blurd, &request, error);
}
