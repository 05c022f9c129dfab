/* Frames go from the reader, through a new rate if there is one and then the effects, to the
 * writer. */
#include "cli/progress.h"
#include "video/convert.h"
#include "video/retime.h"
#include "video/writer.h"

#include <libavutil/pixdesc.h>

struct job {
    struct cli *cli;
    const struct video_order *order;
    struct reader reader;
    struct writer writer;
    struct retimer retimer;
    struct window decoded, retimed; /* the second is what the effects see */
    struct blurd_buffer *spare;     /* for the next decoded frame */
    struct blurd_request request;
    struct blurd_chain *chain;
    bool takes_neighbours;
    AVFrame *model, *result; /* the first decoded frame, and the one being written */
    struct SwsContext *to_buffer, *to_frame;
    struct blurd_error error;
};

static bool report(struct job *job)
{
    return cli_report(job->cli, NULL, &job->error);
}

static bool fail_frame(struct job *job)
{
    return cli_fail(job->cli, EXIT_FAILED, "cannot convert a frame of %s",
                    av_get_pix_fmt_name(job->model->format));
}

static bool write_pixels(struct job *job, const struct blurd_buffer *pixels, int64_t pts)
{
    AVFrame *frame = job->result;
    av_frame_unref(frame);
    frame->width = (int)blurd_buffer_layout(pixels)->width;
    frame->height = (int)blurd_buffer_layout(pixels)->height;
    frame->format = writer_format(&job->writer, job->model, frame->width, frame->height);
    frame->color_range = job->model->color_range;
    frame->color_primaries = job->model->color_primaries;
    frame->color_trc = job->model->color_trc;
    frame->colorspace = job->model->colorspace;
    frame->chroma_location = job->model->chroma_location;
    frame->pts = pts;
    if (is_rgb(job->model->format) != is_rgb(frame->format))
        frame->colorspace = is_rgb(frame->format) ? AVCOL_SPC_RGB : AVCOL_SPC_BT709;
    if (writer_is_full_range(&job->writer, job->model, frame->format))
        frame->color_range = AVCOL_RANGE_JPEG;
    else if (frame->color_range == AVCOL_RANGE_JPEG)
        frame->color_range = AVCOL_RANGE_MPEG;
    if (av_frame_get_buffer(frame, 0) < 0 || !convert_to_frame(&job->to_frame, pixels, frame))
        return fail_frame(job);
    return writer_add(&job->writer, frame);
}

/* A key cannot be taken back, so the chain is made anew where a neighbour is missing. */
static bool renew_chain(struct job *job)
{
    blurd_chain_destroy(job->chain);
    job->request.chain = job->chain =
        cli_chain(job->cli, job->order->effect_count, job->order->effects);
    return job->chain;
}

/* Takes over the frame, and writes the one before it. */
static bool apply_effects(struct job *job, struct timed_frame frame)
{
    struct window *window = &job->retimed;
    blurd_buffer_destroy(job->spare);
    job->spare = window_advance(window, frame);
    if (!window->current.pixels || !job->order->effect_count)
        return !window->current.pixels ||
               write_pixels(job, window->current.pixels, window->current.pts);
    if (job->takes_neighbours && !window->next.pixels && !renew_chain(job))
        return false;
    struct blurd_request *request = &job->request;
    request->input = window->current.pixels;
    request->clock = window->current.time;
    request->format = blurd_buffer_layout(request->input)->format;
    request->alpha = blurd_buffer_layout(request->input)->alpha;
    if (job->takes_neighbours && !window_give(window, job->chain, &job->error))
        return report(job);
    if (!request->output && cli_needs_stream(job->cli, *request) &&
        !(request->stream = blurd_stream_create(job->cli->blurd, &job->error)))
        return report(job);
    /* The effects' warnings are the user's concern, and those of a change of rate are not. */
    blurd_set_warning_handler(job->cli->blurd, cli_warn, job->cli);
    struct blurd_buffer *result = blurd_run(job->cli->blurd, request, &job->error);
    blurd_set_warning_handler(job->cli->blurd, NULL, NULL);
    if (!result)
        return report(job);
    request->output = result;
    return write_pixels(job, result, window->current.pts);
}

/* Takes over the frame. */
static bool take_frame(struct job *job, struct timed_frame frame)
{
    if (job->order->fps == 0)
        return apply_effects(job, frame);
    blurd_buffer_destroy(window_advance(&job->decoded, frame));
    while (job->decoded.current.pixels) {
        struct timed_frame made;
        if (!retime(&job->retimer, &job->decoded, &made, &job->error))
            return report(job);
        if (!made.pixels)
            break;
        if (!apply_effects(job, made))
            return false;
    }
    return frame.pixels || apply_effects(job, frame);
}

static bool take_decoded(struct job *job, AVFrame *frame)
{
    if (!job->model && !(job->model = av_frame_clone(frame)))
        return cli_fail(job->cli, EXIT_FAILED, "out of memory");
    const AVFrame *model = job->model;
    int width, height;
    reader_shown_size(&job->reader, model, &width, &height);
    bool as_it_is =
        !job->order->effect_count && job->order->fps == 0 && frame->width == model->width &&
        width == model->width && height == model->height && frame->height == model->height &&
        frame->format == (int)writer_format(&job->writer, model, model->width, model->height) &&
        (is_rgb(frame->format) || (frame->color_range == AVCOL_RANGE_JPEG) ==
                                      writer_is_full_range(&job->writer, model, frame->format));
    if (as_it_is && !job->retimed.next.pixels)
        return writer_add(&job->writer, frame);
    struct blurd_buffer *pixels =
        job->spare ? job->spare
                   : blurd_buffer_create(job->cli->blurd, (uint32_t)width, (uint32_t)height,
                                         convert_format(model), convert_alpha(model), &job->error);
    job->spare = NULL;
    if (!pixels)
        return report(job);
    if (convert_to_buffer(&job->to_buffer, frame, pixels))
        return take_frame(
            job,
            (struct timed_frame){pixels, (double)frame->pts * av_q2d(job->reader.stream->time_base),
                                 frame->pts});
    blurd_buffer_destroy(pixels);
    return fail_frame(job);
}

static bool take_chain(struct job *job)
{
    if (!renew_chain(job))
        return false;
    for (size_t i = 0; blurd_chain_name(job->chain, i); i++) {
        if (blurd_chain_text(job->chain, i, "lookahead"))
            return cli_fail(
                job->cli, EXIT_USAGE,
                "video gives velocity the next frame by itself, so it takes no lookahead");
    }
    /* Given their neighbours, frames need no stream. Those of a later effect would be the wrong
     * ones. */
    const char *first = blurd_chain_name(job->chain, 0);
    job->takes_neighbours =
        first && strcmp(first, "velocity") == 0 && !blurd_chain_text(job->chain, 0, "previous");
    blurd_set_warning_handler(job->cli->blurd, NULL, NULL);
    return true;
}

static bool open_files(struct job *job)
{
    if (!reader_open(&job->reader, job->cli, job->order->input) ||
        !writer_open(&job->writer, &job->reader, job->order))
        return false;
    double fps = job->order->fps, gap = av_q2d(av_inv_q(job->reader.rate));
    job->retimer =
        (struct retimer){job->cli->blurd, fps,
                         fps > 0 && fps * gap < 0.99 ? job->order->shutter / fps : 0, .gap = gap};
    return true;
}

static void run_frames(struct job *job, AVFrame *frame)
{
    const struct reader *reader = &job->reader;
    double frames = reader->stream->nb_frames > 0
                        ? (double)reader->stream->nb_frames
                        : (double)reader->file->duration / AV_TIME_BASE * av_q2d(reader->rate);
    struct progress progress;
    progress_begin(&progress, (size_t)FFMAX(frames, 0));
    size_t done = 0;
    for (; reader_next(&job->reader, frame) && take_decoded(job, frame); done++) {
        if (done && done != progress.total)
            progress_show(&progress, done);
    }
    progress.total = done;
    if (!job->cli->status && take_frame(job, (struct timed_frame){0}) &&
        writer_finish(&job->writer))
        progress_show(&progress, done);
}

void video_run(struct cli *cli, const struct video_order *order)
{
    av_log_set_level(AV_LOG_FATAL);
    struct job job = {cli, order, .request = {.size = sizeof job.request, .check_regions = true},
                      .result = av_frame_alloc()};
    AVFrame *frame = av_frame_alloc();
    if (!frame || !job.result)
        cli_fail(cli, EXIT_FAILED, "out of memory");
    else if (take_chain(&job) && open_files(&job))
        run_frames(&job, frame);
    writer_close(&job.writer);
    reader_close(&job.reader);
    window_finish(&job.decoded);
    window_finish(&job.retimed);
    blurd_buffer_destroy(job.spare);
    blurd_buffer_destroy(job.retimer.sum);
    blurd_buffer_destroy(job.request.output);
    blurd_stream_destroy(job.request.stream);
    blurd_chain_destroy(job.chain);
    sws_freeContext(job.to_buffer);
    sws_freeContext(job.to_frame);
    av_frame_free(&job.model);
    av_frame_free(&job.result);
    av_frame_free(&frame);
}
