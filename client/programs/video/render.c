/* Submits a video's frames through a blurd_queue, and writes the results in order. */
#include "video/render.h"

#include "video/pixels.h"

#include <poll.h>

/* The tolerance for equal times, in seconds. Containers round their times to milliseconds. */
#define SAME_TIME 0.0006

bool renderer_open(struct renderer *renderer)
{
    struct cli *cli = renderer->cli;
    renderer->chain = cli_parse_chain(cli, renderer->order->effect_count, renderer->order->effects);
    for (size_t i = 0; renderer->chain && blurd_chain_name(renderer->chain, i); i++) {
        if (blurd_chain_text(renderer->chain, i, "lookahead"))
            return cli_fail(
                cli, EXIT_USAGE,
                "video gives velocity the next frame by itself, so it takes no lookahead");
    }
    if (!renderer->chain || !(renderer->queue = cli_queue(cli, renderer->chain, false)))
        return false;
    /* on_rendered prints the effects' warnings. Those of a change of rate are not the user's
     * concern. */
    blurd_set_warning_handler(cli->blurd, NULL, NULL);
    renderer->keys = (struct keys){cli, renderer->pool, .files.cli = cli};
    renderer->shape = cli_or_exit(av_frame_alloc());
    for (int i = 0; i < RENDERS_IN_FLIGHT; i++)
        renderer->renders[i] = (struct render){renderer, .frame = cli_or_exit(av_frame_alloc())};
    return true;
}

void renderer_close(struct renderer *renderer)
{
    /* Disconnect first, so that the callbacks of unanswered frames run while their state exists. */
    blurd_disconnect(renderer->cli->blurd);
    renderer->cli->blurd = NULL;
    for (int i = 0; i < RENDERS_IN_FLIGHT; i++)
        av_frame_free(&renderer->renders[i].frame);
    av_frame_free(&renderer->shape);
    keys_finish(&renderer->keys);
    following_finish(&renderer->following);
    blurd_queue_destroy(renderer->queue);
    blurd_chain_destroy(renderer->chain);
}

static void on_rendered(void *user, const struct blurd_result *result)
{
    struct render *render = user;
    struct cli *cli = render->renderer->cli;
    if (result->error && !cli->status) {
        cli_report(cli, NULL, result->error);
        if (result->error->code == BLURD_ERROR_BUFFER &&
            strstr(result->error->message, "output buffer"))
            cli_note("a video keeps its first size; after keyframes that change it, add resize "
                     "with fit=fill,enlarge=yes");
    }
    for (size_t i = 0; i < result->warning_count; i++)
        cli_warn(cli, result->warnings[i]);
    render->is_answered = true;
}

static bool write_oldest(struct renderer *renderer)
{
    struct cli *cli = renderer->cli;
    struct render *render = &renderer->renders[renderer->finished++ % RENDERS_IN_FLIGHT];
    while (!render->is_answered) {
        if (poll(&(struct pollfd){blurd_fd(cli->blurd), .events = POLLIN}, 1,
                 cli_timeout_ms(cli)) == 0)
            return cli_fail(cli, EXIT_FAILED, "the daemon did not answer within %d ms",
                            cli_timeout_ms(cli));
        blurd_dispatch(cli->blurd, NULL);
    }
    renderer->written += render->is_wanted;
    return !cli->status && (!render->is_wanted || writer_add(renderer->writer, render->frame));
}

/* Starts the writer with the size that the effects give. */
static bool start_writer(struct renderer *renderer, struct blurd_request request)
{
    struct blurd_error error;
    uint32_t width, height;
    request.format = BLURD_FORMAT_RGBA8;
    return blurd_get_size(renderer->cli->blurd, &request, &width, &height, &error)
               ? writer_start(renderer->writer, renderer->first, (int)width, (int)height,
                              renderer->shape)
               : cli_report(renderer->cli, NULL, &error);
}

static bool render_current(struct renderer *renderer)
{
    struct cli *cli = renderer->cli;
    const struct video_order *order = renderer->order;
    const struct blurd_frame *frame = blurd_queue_frame(renderer->queue, 0);
    if (!frame)
        return true;
    double time = frame->time - order->start + SAME_TIME;
    bool is_early = order->start > 0 && time < 0;
    if (time >= order->duration || (is_early && !blurd_queue_has_history(renderer->queue)))
        return true;
    struct blurd_error error;
    struct blurd_request request = {.size = sizeof request, .check_regions = true};
    if (!blurd_queue_prepare(renderer->queue, &request, 0, &error))
        return cli_report(cli, NULL, &error);
    if ((!renderer->shape->width && !start_writer(renderer, request)) ||
        (renderer->submitted - renderer->finished == RENDERS_IN_FLIGHT && !write_oldest(renderer)))
        return false;
    struct render *render = &renderer->renders[renderer->submitted % RENDERS_IN_FLIGHT];
    av_frame_unref(render->frame);
    copy_shape(render->frame, renderer->shape);
    render->frame->pts = order->start > 0 ? FFMAX(frame->tag, 0) : frame->tag;
    render->is_answered = false;
    render->is_wanted = !is_early;
    if (pool_allocate(renderer->pool, render->frame) < 0)
        return cli_fail(cli, EXIT_FAILED, "there is no memory for a frame");
    request.output = pool_share(renderer->pool, render->frame, &error);
    bool sent = request.output && blurd_submit(cli->blurd, &request, on_rendered, render, &error);
    blurd_buffer_destroy(request.output);
    renderer->submitted += sent;
    return sent || cli_report(cli, NULL, &error);
}

static bool push(struct renderer *renderer, const struct blurd_frame *frame)
{
    struct blurd_error error;
    return blurd_queue_push(renderer->queue, frame, &error)
               ? render_current(renderer)
               : cli_report(renderer->cli, NULL, &error);
}

bool renderer_push(struct renderer *renderer, const struct blurd_frame *frame)
{
    bool done = true;
    if (!frame) {
        while (done && blurd_queue_is_waiting(renderer->queue))
            done = push(renderer, NULL);
        while (done && renderer->finished < renderer->submitted)
            done = write_oldest(renderer);
        return done;
    }
    struct blurd_frame timed = *frame;
    timed.time += renderer->order->start;
    struct blurd_chain *chain = keys_load(&renderer->keys, renderer->chain, timed.time);
    if (chain)
        following_apply(&renderer->following, chain, timed.time, renderer->spread);
    timed.chain = chain;
    done = chain && push(renderer, &timed);
    blurd_chain_destroy(chain);
    return done;
}
