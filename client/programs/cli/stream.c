/* blurctl stream: raw frames from stdin to stdout, with reading, rendering and writing
 * overlapped. */
#include "cli/chain.h"
#include "proto/parameter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Frames in flight: one being read, one being rendered and one being written. */
#define SLOTS 3
/* Inputs outnumber slots, since the queue retains earlier frames. */
#define MAX_INPUTS (2 * SLOTS)

struct slot {
    struct pipeline *pipeline;
    struct blurd_buffer *output;
    bool answered;
};

struct pipeline {
    struct cli *cli;
    struct blurd_chain *chain;
    struct blurd_queue *queue;
    struct blurd_layout layout;
    struct blurd_buffer *inputs[MAX_INPUTS], *reading;
    struct slot slots[SLOTS];
    uint64_t submitted, written;
    size_t filled; /* bytes of the frame being read */
    double fps;
    bool ended;
    size_t lag; /* how many frames the output lags: one for each effect that looks ahead */
};

static void on_rendered(void *user, const struct blurd_result *result)
{
    struct slot *slot = user;
    struct cli *cli = slot->pipeline->cli;
    if (result->error && !cli->status)
        cli_report(cli, NULL, result->error);
    if (result->created)
        slot->output = result->created;
    slot->answered = !result->error;
}

static bool take_input(struct pipeline *pipeline, struct blurd_error *error)
{
    struct blurd_buffer **input = pipeline->inputs;
    while (input < pipeline->inputs + MAX_INPUTS - 1 && *input && !blurd_buffer_is_idle(*input))
        input++;
    if (!*input)
        *input = blurd_buffer_create_with(pipeline->cli->blurd, &pipeline->layout, error);
    return (pipeline->reading = *input);
}

static struct blurd_request request_for(const struct pipeline *pipeline, const struct slot *slot)
{
    return (struct blurd_request){
        .size = sizeof(struct blurd_request),
        .output = slot->output, /* NULL the first time, so that the effects decide its size */
        .format = pipeline->layout.format,
        .check_regions = true,
    };
}

static void submit(struct pipeline *pipeline)
{
    struct blurd_error error;
    struct slot *slot = &pipeline->slots[pipeline->submitted % SLOTS];
    struct blurd_request request = request_for(pipeline, slot);
    struct blurd_frame frame = {sizeof frame, pipeline->reading, pipeline->chain,
                                (int64_t)pipeline->submitted,
                                .time = (double)pipeline->submitted / pipeline->fps};
    slot->pipeline = pipeline;
    if (!blurd_queue_push(pipeline->queue, &frame, &error) ||
        !blurd_queue_prepare(pipeline->queue, &request, 0, &error) ||
        !blurd_submit(pipeline->cli->blurd, &request, on_rendered, slot, &error) ||
        !take_input(pipeline, &error))
        cli_report(pipeline->cli, NULL, &error);
    pipeline->submitted++;
    pipeline->filled = 0;
}

static void read_some(struct pipeline *pipeline)
{
    size_t size = blurd_buffer_size(pipeline->reading);
    ssize_t count =
        read(STDIN_FILENO, (char *)blurd_buffer_data(pipeline->reading) + pipeline->filled,
             size - pipeline->filled);
    if (count < 0 && errno != EAGAIN)
        cli_fail(pipeline->cli, EXIT_FAILED, "cannot read stdin: %s", strerror(errno));
    pipeline->ended = count == 0;
    if (count > 0 && (pipeline->filled += (size_t)count) == size)
        submit(pipeline);
}

static void pump(struct pipeline *pipeline)
{
    struct cli *cli = pipeline->cli;
    struct slot *oldest = &pipeline->slots[pipeline->written % SLOTS];
    if (oldest->answered) {
        if (pipeline->written >= pipeline->lag)
            file_save(cli, "-", oldest->output);
        oldest->answered = false;
        pipeline->written++;
        return;
    }
    uint64_t in_flight = pipeline->submitted - pipeline->written;
    struct pollfd fds[] = {{.fd = blurd_fd(cli->blurd), .events = POLLIN},
                           {.fd = STDIN_FILENO, .events = POLLIN}};
    int ready = poll(fds, !pipeline->ended && in_flight < SLOTS ? 2 : 1,
                     in_flight ? cli_timeout_ms(cli) : -1);
    struct blurd_error error;
    if (ready == 0)
        cli_fail(cli, EXIT_FAILED, "the daemon did not answer within %d ms", cli_timeout_ms(cli));
    else if (fds[0].revents && !blurd_dispatch(cli->blurd, &error) && !cli->status)
        cli_report(cli, NULL, &error);
    else if (fds[1].revents && !cli->status)
        read_some(pipeline);
}

static bool looks_ahead(const struct blurd_chain *chain, size_t effect)
{
    return parameter_says_yes(blurd_chain_text(chain, effect, "lookahead"));
}

/* Drains the frame that each effect that looks ahead still holds. */
static void flush(struct pipeline *pipeline)
{
    struct blurd_error error;
    for (size_t i = 0;
         pipeline->submitted && !pipeline->cli->status && blurd_chain_name(pipeline->chain, i);
         i++) {
        if (!looks_ahead(pipeline->chain, i))
            continue;
        if (!blurd_chain_set_text(pipeline->chain, i, "lookahead", "end", &error))
            cli_report(pipeline->cli, NULL, &error);
        submit(pipeline);
        while (!pipeline->cli->status && pipeline->written < pipeline->submitted)
            pump(pipeline);
    }
}

/* Reports a wrong effect at once, and not only when the first frame comes. */
static bool check_effects(struct pipeline *pipeline, struct blurd_error *error)
{
    struct blurd *blurd = pipeline->cli->blurd;
    struct blurd_request request = request_for(pipeline, pipeline->slots);
    request.chain = pipeline->chain;
    request.input = pipeline->reading;
    request.stream = blurd_stream_create(blurd, error);
    bool fine =
        request.stream && blurd_get_size(blurd, &request, &(uint32_t){0}, &(uint32_t){0}, error);
    blurd_stream_destroy(request.stream);
    return fine;
}

static void run_pipeline(struct pipeline *pipeline, const char *format)
{
    struct cli *cli = pipeline->cli;
    struct blurd_error error;
    if (!take_input(pipeline, &error) || !check_effects(pipeline, &error))
        cli_report(cli, NULL, &error);
    for (size_t i = 0; blurd_chain_name(pipeline->chain, i); i++)
        pipeline->lag += looks_ahead(pipeline->chain, i);
    while (!cli->status && (!pipeline->ended || pipeline->written < pipeline->submitted))
        pump(pipeline);
    if (!cli->status && pipeline->filled)
        cli_fail(cli, EXIT_FAILED,
                 "stdin ended %zu bytes into frame %llu, and a frame of %ux%u %s takes %zu; is "
                 "--size right?",
                 pipeline->filled, (unsigned long long)pipeline->submitted + 1,
                 pipeline->layout.width, pipeline->layout.height, format,
                 blurd_buffer_size(pipeline->reading));
    flush(pipeline);
}

static void take_colour(struct cli *cli, struct blurd_colour *colour)
{
    enum {
        TRANSFERS = 0,
        MATRICES = 5,
        RANGES = 8,
        SITINGS = 10
    };
    static char *const words[] = {"srgb",  "linear", "pq",       "hlg",     "bt1886",
                                  "bt709", "bt601",  "bt2020",   "limited", "full",
                                  "left",  "centre", "top-left", NULL};
    for (char *rest = optarg, *value; *rest;) {
        int word = getsubopt(&rest, words, &value);
        if (word < 0 || value)
            cli_fail(cli, EXIT_USAGE, "--colour has no \"%s\"; see blurctl stream --help", value);
        else if (word >= SITINGS)
            colour->siting = (enum blurd_siting)(word - SITINGS);
        else if (word >= RANGES)
            colour->range = (enum blurd_range)(word - RANGES);
        else if (word >= MATRICES)
            colour->matrix = (enum blurd_matrix)(word - MATRICES);
        else
            colour->transfer = (enum blurd_transfer)(word - TRANSFERS);
    }
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {
        {"size", required_argument, NULL, 's'},
        {"pixels", required_argument, NULL, 'p'},
        {"colour", required_argument, NULL, 'c'},
        {"fps", required_argument, NULL, 'f'},
        CHAIN_OPTIONS,
        COMMON_OPTIONS,
    };
    struct pipeline pipeline = {
        cli, .layout = {sizeof pipeline.layout, .format = BLURD_FORMAT_RGBA8}, .fps = 60};
    struct blurd_layout *layout = &pipeline.layout;
    const char *format = "RGBA";
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        if (code == 's') {
            cli_option_size(cli, "--size", UINT16_MAX, &layout->width, &layout->height);
        } else if (code == 'p') {
            layout->format = cli_option_pixels(cli, "--pixels");
            format = optarg;
        } else if (code == 'c') {
            take_colour(cli, &layout->colour);
        } else {
            pipeline.fps = cli_option_rate(cli, "--fps");
        }
    }
    if (cli->status)
        return;
    if (!layout->width || isatty(STDOUT_FILENO)) {
        cli_fail(cli, EXIT_USAGE, "%s",
                 layout->width ? "stdout is a terminal; redirect it" : "stream needs --size WxH");
        return;
    }
    pipeline.chain = cli_chain(cli, argc - optind, argv + optind);
    pipeline.queue = pipeline.chain ? cli_queue(cli, pipeline.chain, true) : NULL;
    /* A pipe's usual 64 KiB would wake both sides a hundred times a frame. */
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 1 << 20);
    if (pipeline.queue)
        run_pipeline(&pipeline, format);

    /* Disconnect here, so that the callbacks of unanswered frames run while their slots exist. */
    blurd_disconnect(cli->blurd);
    cli->blurd = NULL;
    for (int i = 0; i < SLOTS; i++)
        blurd_buffer_destroy(pipeline.slots[i].output);
    for (int i = 0; i < MAX_INPUTS; i++)
        blurd_buffer_destroy(pipeline.inputs[i]);
    blurd_queue_destroy(pipeline.queue);
    blurd_chain_destroy(pipeline.chain);
}

const struct command command_stream = {
    .name = "stream",
    .arguments = "--size WxH [OPTION...] [EFFECT...]",
    .summary = "Apply effects to raw frames, from stdin to stdout.",
    .help = "The frames are one stream, so trail and velocity see the earlier ones.\n"
            "\n"
            "  --size WxH        the size of the input frames\n"
            "  --pixels FORMAT   that of the input and the output, such as nv12, p010 or i420,\n"
            "                    or FFmpeg's name for it (default rgba8)\n"
            "  --colour WORDS    what the values stand for, with commas between; the first of\n"
            "                    each is the default: srgb, linear, pq, hlg or bt1886; and for\n"
            "                    YUV bt709, bt601 or bt2020; limited or full; and left, centre\n"
            "                    or top-left for the siting of chroma\n"
            "  --fps N           frames a second, by which the clock advances (default "
            "60)\n" CHAIN_HELP "\n"
            "Example:\n"
            "  $ ffmpeg -i in.mp4 -f rawvideo -pix_fmt nv12 - |\n"
            "    blurctl stream --size 1280x720 --pixels nv12 trail:frames=4 |\n"
            "    ffmpeg -f rawvideo -pix_fmt nv12 -s 1280x720 -r 30 -i - out.mp4\n",
    .run = run,
};
