/* Submitting renders, and turning the daemon's replies into results. */
#include "lib/render.h"

#include "lib/layout.h"
#include "lib/request.h"

#include <stdlib.h>

/* Unanswered requests, which bounds what a stopped daemon makes the client queue. */
#define MAX_PENDING 1024

struct render {
    struct pending pending;
    struct blurd *blurd;
    bool creates;  /* the reply brings new buffers */
    size_t listed; /* how many outputs the request listed */
    enum blurd_format formats[BLURD_MAX_OUTPUTS];
    blurd_callback *callback;
    void *user;
};

static struct blurd_buffer *adopt_output(const struct render *render, size_t index,
                                         const Blurd__Rendered *reply, struct fd_list *fds,
                                         struct blurd_error *error)
{
    struct blurd_layout layout = {
        .width = reply->width, .height = reply->height, .format = render->formats[index]};
    int fd = -1;
    if (reply->output_case == BLURD__RENDERED__OUTPUT_PIXELS) {
        layout = layout_from_wire(reply->pixels);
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

static bool adopt_listed(const struct render *render, const Blurd__Rendered *reply,
                         struct fd_list *fds, struct blurd_buffer **outputs,
                         struct blurd_error *error)
{
    if (reply->n_outputs != render->listed)
        return fail(error, BLURD_ERROR_PROTOCOL, "the daemon's reply lacks an output");
    size_t count = 0;
    while (count < render->listed &&
           (outputs[count] = adopt_output(render, count, reply->outputs[count], fds, error)))
        count++;
    if (count == render->listed)
        return true;
    while (count)
        blurd_buffer_destroy(outputs[--count]);
    return false;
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
        result.gpu_nanoseconds = rendered->gpu_nanoseconds;
        result.warnings = (const char *const *)rendered->warnings;
        result.warning_count = rendered->n_warnings;
        result.width = rendered->width;
        result.height = rendered->height;
        result.reach_x = rendered->reach_x;
        result.reach_y = rendered->reach_y;
        result.source_width = rendered->source_width;
        result.source_height = rendered->source_height;
    }
    for (size_t i = 0; rendered && render.blurd->warn && i < rendered->n_warnings; i++)
        render.blurd->warn(render.blurd->warn_user, rendered->warnings[i]);
    if (rendered && rendered->release_fence) {
        result.release_fence = fd_list_take(fds, rendered->release_fence->fd);
        set_error(&cause, BLURD_ERROR_RESOURCES,
                  "no file descriptor is left for the release fence");
        result.error = result.release_fence < 0 ? &cause : NULL;
    }
    struct blurd_buffer *outputs[BLURD_MAX_OUTPUTS];
    if (rendered && render.creates && render.listed) {
        result.error = adopt_listed(&render, rendered, fds, outputs, &cause) ? NULL : &cause;
        result.outputs = outputs;
        result.output_count = result.error ? 0 : render.listed;
    } else if (rendered && render.creates) {
        result.created = adopt_output(&render, 0, rendered, fds, &cause);
        result.error = result.created ? NULL : &cause;
    }
    render.callback(render.user, &result);
}

void blurd_set_warning_handler(struct blurd *blurd, blurd_warning_handler *handler, void *user)
{
    blurd->warn = handler;
    blurd->warn_user = user;
}

struct outcome {
    struct blurd_result *result;
    struct blurd_buffer **outputs;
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
    for (size_t i = 0; i < result->output_count; i++)
        outcome->outputs[i] = result->outputs[i];
}

static struct pending *submit(struct blurd *blurd, const struct blurd_request *given,
                              Blurd__Mode mode, blurd_callback *callback, void *user,
                              struct blurd_error *error)
{
    struct blurd_request request;
    if (!read_sized(&request, sizeof request, given, "blurd_request", error))
        return NULL;
    if (!request.input || (!request.output && !request.format && !request.output_count) ||
        !callback)
        return fail_null(error, BLURD_ERROR_INVALID, "the request has no %s",
                         !callback       ? "callback"
                         : request.input ? "output, nor a format for a new one"
                                         : "input");
    if (request.output_count > BLURD_MAX_OUTPUTS)
        return fail_null(error, BLURD_ERROR_LIMIT,
                         "the request has %zu outputs, past the limit of %d", request.output_count,
                         BLURD_MAX_OUTPUTS);
    if (request.output_count && !request.outputs)
        return fail_null(error, BLURD_ERROR_INVALID, "the request counts outputs, but has none");
    if (callback == keep_outcome && mode == BLURD__MODE__MODE_RENDER &&
        !request.output_count != !((struct outcome *)user)->outputs)
        return fail_null(error, BLURD_ERROR_INVALID,
                         "blurd_run_outputs takes a list of outputs, and blurd_run takes none");
    if (request.rehearsal && !request.output)
        return fail_null(error, BLURD_ERROR_INVALID, "a rehearsal needs an output buffer");
    if (request.rehearsal && mode == BLURD__MODE__MODE_RENDER)
        mode = BLURD__MODE__MODE_WARM_UP;
    request.wants_release_fence &= callback != keep_outcome;
    if (blurd->pending_count >= MAX_PENDING)
        return fail_null(error, BLURD_ERROR_BUSY, "%d requests are unanswered; dispatch and retry",
                         blurd->pending_count);

    struct render *render = malloc(sizeof *render);
    if (!render)
        return fail_null(error, OUT_OF_MEMORY);
    *render = (struct render){
        .pending = {.expected = BLURD__REPLY__BODY_RENDERED, .handle = on_rendered},
        .blurd = blurd,
        .creates = !request.output && mode == BLURD__MODE__MODE_RENDER,
        .listed = request.output_count,
        .callback = callback,
        .user = user,
    };
    if (request_send(blurd, &request, mode, render->formats, &render->pending, error))
        return &render->pending;
    free(render);
    return NULL;
}

bool blurd_submit(struct blurd *blurd, const struct blurd_request *request,
                  blurd_callback *callback, void *user, struct blurd_error *error)
{
    return submit(blurd, request, BLURD__MODE__MODE_RENDER, callback, user, error);
}

void blurd_cancel(struct blurd *blurd, const void *user)
{
    const struct pending *pending;
    TAILQ_FOREACH (pending, &blurd->pending, link) {
        if (pending->handle == on_rendered && ((const struct render *)pending)->user == user)
            connection_cancel(blurd, pending);
    }
}

void blurd_report_missed_frames(struct blurd *blurd, uint32_t count)
{
    Blurd__MissedFrames missed = BLURD__MISSED_FRAMES__INIT;
    missed.count = count;
    Blurd__Request request = BLURD__REQUEST__INIT;
    request.body_case = BLURD__REQUEST__BODY_MISSED_FRAMES;
    request.missed_frames = &missed;
    connection_send(blurd, &request, NULL, 0, NULL, NULL);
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

bool blurd_run_outputs(struct blurd *blurd, const struct blurd_request *request,
                       struct blurd_buffer **results, uint32_t source_size[2],
                       struct blurd_error *error)
{
    struct blurd_result result;
    struct outcome outcome = {.result = &result, .outputs = results, .error = error};
    struct pending *pending =
        submit(blurd, request, BLURD__MODE__MODE_RENDER, keep_outcome, &outcome, error);
    if (pending)
        connection_wait(blurd, pending);
    if (outcome.succeeded && source_size) {
        source_size[0] = result.source_width;
        source_size[1] = result.source_height;
    }
    return outcome.succeeded;
}

bool blurd_render(struct blurd *blurd, const struct blurd_chain *chain, struct blurd_buffer *input,
                  struct blurd_buffer *output, struct blurd_error *error)
{
    struct blurd_request request = {
        .size = sizeof request, .chain = chain, .input = input, .output = output};
    return blurd_run(blurd, &request, error);
}
