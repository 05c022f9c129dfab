/* The main loop of blurd-video. Frames go from the reader, through a change of rate if there is
 * one, then through the effects, to the writer. A "piece" is the part that --start and --duration
 * select. */
#include "cli/progress.h"
#include "cli/saving.h"
#include "video/pixels.h"
#include "video/render.h"
#include "video/retime.h"

#include <libavutil/avstring.h>
#include <strings.h>
#include <unistd.h>

/* This many frames on either side of a piece are read too, so that it comes out as it does in the
 * full video. An effect such as trail needs more before it. */
#define NEIGHBOUR_FRAMES 2.5
/* The tolerance for equal times, as a share of a frame's length. Containers round their times. */
#define SAME_TIME 0.05
/* The default shutter where frames are dropped, in frames of the output: film's 180 degrees. */
#define DEFAULT_SHUTTER 0.5

struct job {
    struct cli *cli;
    struct video_order *order;
    struct pool pool;
    struct reader reader;
    bool retimes; /* the frames go through `repeats` and `retimer` */
    struct repeats repeats;
    struct retimer retimer;
    struct renderer renderer;
    struct writer writer;
    AVFrame *first, *frame;
    bool is_still;               /* the input is one picture, which is held for --duration */
    int64_t count;               /* the frames taken so far */
    struct blurd_buffer *latest; /* the last frame taken */
    double latest_time;
    struct progress progress;
};

/* Sends a frame down the pipeline, or NULL after the last. */
static bool pass_on(struct job *job, const struct blurd_frame *frame)
{
    struct blurd_error error = {0};
    if (job->retimes && frame && job->retimer.fps == 0)
        retimer_want(&job->retimer, frame);
    if (job->retimes && !repeats_push(&job->repeats, frame, &error))
        return !job->cli->status && cli_report(job->cli, NULL, &error);
    return (job->retimes && frame) || renderer_push(&job->renderer, frame);
}

static bool take_retimed(void *user, const struct blurd_frame *frame)
{
    return renderer_push(user, frame);
}

/* The time of job->frame, in seconds from --start. */
static double time_of_frame(const struct job *job)
{
    return job->is_still ? (double)job->count * job->order->speed / av_q2d(job->writer.rate)
                         : reader_time(&job->reader, job->frame) - job->order->start;
}

/* How far to read beyond a piece, in seconds: that many frames at the lower of the two rates, plus
 * what a change of rate looks at. */
static double margin(const struct job *job, double frames)
{
    double gap = 1 / av_q2d(job->reader.rate),
           own = frames * fmax(gap, job->order->speed / av_q2d(job->writer.rate));
    return own +
           (job->retimes ? job->retimer.shutter / 2 + 2 * MAX_LAG + (EVENED_FRAMES + 3) * gap : 0);
}

static bool show_latest(struct job *job, double time)
{
    job->latest_time = time;
    return pass_on(job, &(struct blurd_frame){
                            sizeof(struct blurd_frame), job->latest, NULL, job->count++, time,
                            llround(time / job->order->speed / av_q2d(job->writer.time_base))});
}

/* Repeats the latest frame at the start or the end of the piece, if it lasts over that. A screen
 * recording may hold a frame for long. */
static bool hold_latest(struct job *job, double until, bool is_last)
{
    const struct video_order *order = job->order;
    double length = 1 / av_q2d(job->reader.rate), epsilon = SAME_TIME * length,
           last_place = fmin(until, order->duration) - length;
    if (!job->latest || job->is_still || (order->start == 0 && isinf(order->duration)))
        return true;
    if (job->latest_time < -epsilon && until > length + epsilon && !show_latest(job, 0))
        return false;
    return (!is_last && until < order->duration) ||
           last_place < fmax(job->latest_time + length / 2, 0) || show_latest(job, last_place);
}

static bool take_frame(struct job *job)
{
    struct blurd_error error;
    blurd_buffer_destroy(job->latest);
    job->latest = pool_share(&job->pool, job->frame, &error);
    return job->latest ? show_latest(job, time_of_frame(job)) : cli_report(job->cli, NULL, &error);
}

/* Reads the next frame. Returns false if the piece needs no more, or on failure. */
static bool read_frame(struct job *job)
{
    if (job->is_still || reader_next(&job->reader, job->frame))
        return hold_latest(job, time_of_frame(job), false) &&
               time_of_frame(job) < job->order->duration + margin(job, NEIGHBOUR_FRAMES);
    if (!job->cli->status)
        hold_latest(job, reader_end(&job->reader) - job->order->start, true);
    return false;
}

/* How many earlier frames the effects can take from a stream. */
static double history_frames(const struct job *job)
{
    const struct blurd_effect *const *effects = blurd_describe(job->cli->blurd, NULL);
    double frames = 0;
    const char *name;
    for (size_t i = 0; (name = blurd_chain_name(job->renderer.chain, i)); i++) {
        for (const struct blurd_effect *const *at = effects; at && *at; at++)
            frames += strcasecmp((*at)->name, name) == 0 ? (*at)->frames_before : 0;
    }
    return blurd_queue_has_history(job->renderer.queue) ? frames : 0;
}

static size_t frames_expected(const struct job *job)
{
    const struct reader *reader = &job->reader;
    const struct video_order *order = job->order;
    double seconds =
        job->is_still
            ? order->duration
            : fmin((double)reader->file->duration / AV_TIME_BASE - order->start, order->duration);
    bool keeps_all_frames = order->fps == 0 && order->start == 0 && isinf(order->duration);
    return keeps_all_frames && reader->stream->nb_frames > 0
               ? (size_t)reader->stream->nb_frames
               : (size_t)fmax(round(seconds / order->speed * av_q2d(job->writer.rate)), 0);
}

static bool fail_for_no_frames(const struct job *job)
{
    return !job->cli->status &&
           cli_fail(job->cli, EXIT_FAILED, "%s has no frame in the piece that starts at %g seconds",
                    file_label(job->order->input), job->order->start);
}

/* The position of an effect that blurs along estimated motion, or -1. */
static int find_estimator(const struct blurd_chain *chain)
{
    for (size_t i = 0; blurd_chain_name(chain, i); i++) {
        if (strcmp(blurd_chain_name(chain, i), "velocity") == 0 &&
            !blurd_chain_text(chain, i, "map") && !blurd_chain_text(chain, i, "") &&
            !blurd_chain_text(chain, i, "show"))
            return (int)i;
    }
    return -1;
}

/* Sets up the removal of repeats and the change of rate. `gap` is the time between the input's
 * frames. */
static void plan_rate(struct job *job, double gap)
{
    struct video_order *order = job->order;
    int estimator = find_estimator(job->renderer.chain);
    double fps = job->is_still ? 0 : order->fps / order->speed;
    double shutter = order->shutter >= 0 ? order->shutter : fps * gap < 0.99 ? DEFAULT_SHUTTER : 0;
    if (!order->mask && estimator >= 0)
        order->mask = blurd_chain_text(job->renderer.chain, (size_t)estimator, "mask");
    job->retimes = fps > 0 || (estimator >= 0 && !order->keeps_repeats && !job->is_still);
    job->retimer = (struct retimer){&job->pool,
                                    order,
                                    job->first,
                                    fps,
                                    fps > 0 ? shutter / fps : 0,
                                    gap,
                                    job->renderer.keys,
                                    take_retimed,
                                    .user = &job->renderer};
    job->repeats = (struct repeats){job->cli->blurd, gap, order->keeps_repeats, retimer_push,
                                    .user = &job->retimer};
    job->renderer.spread = job->retimer.shutter / 2 + (job->retimes ? gap / 2 : 0);
}

/* The video as a film, which each play opens with a reader of its own. */
static void play(void *user, double from, film_viewer *view, void *viewer)
{
    struct job *job = user;
    struct blurd_error error;
    struct reader reader = {job->cli, job->order->input, .pool = &job->pool};
    AVFrame *frame = cli_or_exit(av_frame_alloc());
    bool goes_on = reader_open(&reader);
    if (goes_on && from > 0)
        reader_seek(&reader, from);
    while (goes_on && reader_next(&reader, frame)) {
        double time = reader_time(&reader, frame);
        struct blurd_buffer *pixels = pool_share(&job->pool, frame, &error);
        goes_on = pixels ? view(viewer, pixels, time) : cli_report(job->cli, NULL, &error);
        blurd_buffer_destroy(pixels);
    }
    av_frame_free(&frame);
    reader_close(&reader);
}

static bool find_regions(struct job *job)
{
    const struct video_order *order = job->order;
    struct renderer *renderer = &job->renderer;
    if (!following_is_needed(renderer->chain))
        return !order->keyframes ||
               cli_fail(job->cli, EXIT_USAGE, "--keyframes needs an effect with follow=yes");
    if (!reader_can_reopen(&job->reader))
        return cli_fail(job->cli, EXIT_USAGE,
                        "follow=yes and files of boxes read the video more than once, so it has to "
                        "be a file, and not a pipe");
    struct film film = {job->cli, av_q2d(job->reader.rate), play, job};
    double reach = margin(job, 1);
    if (!following_find(&renderer->following, &film, renderer->chain, order->effects,
                        order->start - reach, order->start + order->duration + reach))
        return false;
    /* The queue holds a copy of the chain, which following_find has changed. */
    blurd_queue_destroy(renderer->queue);
    return (renderer->queue = cli_queue(job->cli, renderer->chain, false)) &&
           (!order->keyframes || following_save(&renderer->following, job->cli, order->keyframes));
}

/* Opens the input and the output. It reads the first frame too, which describes the video better
 * than its header. */
static bool open_files(struct job *job)
{
    struct reader *reader = &job->reader;
    struct video_order *order = job->order;
    bool has_rate = order->fps > 0 || order->speed != 1 || order->shutter >= 0;
    *reader =
        (struct reader){job->cli, order->input, &job->pool, true, .shown.splits_fields = has_rate};
    if (strcmp(order->input, "-") == 0)
        file_protect_fd(job->cli, STDIN_FILENO);
    else
        file_protect(job->cli, order->input);
    if (!reader_open(reader))
        return false;
    job->is_still = reader_is_still(reader) && isfinite(order->duration);
    AVRational rate = order->fps > 0 ? av_d2q(order->fps, 1001000) : reader->rate;
    order->fps = has_rate ? av_q2d(rate) : 0;
    job->writer = (struct writer){
        reader, order, has_rate || job->is_still ? av_inv_q(rate) : reader->stream->time_base,
        .rate = rate};
    job->renderer.keys.rate = av_q2d(job->is_still ? rate : reader->rate);
    plan_rate(job, 1 / av_q2d(reader->rate));
    if (order->start > 0 && !job->is_still)
        reader_seek(reader, order->start - margin(job, history_frames(job) + NEIGHBOUR_FRAMES));
    if (!reader_next(reader, job->frame))
        return fail_for_no_frames(job);
    copy_shape(job->first, job->frame);
    job->renderer.first = job->first;
    /* Only a frame tells whether the video is interlaced. */
    if (reader->shown.deinterlaces && has_rate)
        plan_rate(job, 0.5 / av_q2d(reader->rate));
    return writer_open(&job->writer, job->first) && find_regions(job);
}

static void run_frames(struct job *job)
{
    const struct video_order *order = job->order;
    size_t shown = 0;
    progress_begin(&job->progress, frames_expected(job));
    while (take_frame(job) && read_frame(job)) {
        if (job->renderer.written > shown && job->renderer.written != job->progress.total)
            progress_show(&job->progress, shown = job->renderer.written);
    }
    if (job->cli->status || !pass_on(job, NULL) ||
        (!job->renderer.written && !fail_for_no_frames(job)))
        return;
    if (isfinite(order->duration))
        reader_catch_up(&job->reader, order->start + order->duration);
    job->progress.total = job->renderer.written;
    if (writer_finish(&job->writer))
        progress_show(&job->progress, job->renderer.written);
}

/* Sorts the words of --audio into tracks and an encoder, which only FFmpeg can tell apart. */
static bool sort_audio(struct cli *cli, struct video_order *order)
{
    for (int i = 0; i < order->audio_count; i++) {
        const char *word = order->audio_words[i];
        const char **place =
            encoder_named(word, AVMEDIA_TYPE_AUDIO, NULL) ? &order->audio_codec : &order->audio;
        if (*place)
            return cli_fail(cli, EXIT_USAGE,
                            "--audio names the %s twice; put commas between tracks",
                            place == &order->audio ? "tracks" : "encoder");
        *place = av_match_name(word, "copy,keep") ? NULL
                 : av_match_name(word, "no,drop") ? "none"
                                                  : word;
    }
    return true;
}

void video_run(struct cli *cli, struct video_order *order)
{
    av_log_set_level(AV_LOG_FATAL);
    struct job job = {cli, order, .first = cli_or_exit(av_frame_alloc()),
                      .frame = cli_or_exit(av_frame_alloc())};
    job.renderer = (struct renderer){cli, order, &job.pool, .writer = &job.writer};
    if (sort_audio(cli, order) && renderer_open(&job.renderer)) {
        pool_init(&job.pool, cli->blurd);
        if (open_files(&job))
            run_frames(&job);
    }
    blurd_buffer_destroy(job.latest);
    renderer_close(&job.renderer);
    repeats_finish(&job.repeats);
    retimer_finish(&job.retimer);
    writer_close(&job.writer);
    reader_close(&job.reader);
    av_frame_free(&job.first);
    av_frame_free(&job.frame);
    pool_finish(&job.pool);
}
