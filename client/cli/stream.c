#include "cli/chain.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

/* One being read, one being rendered and one being written. */
#define SLOTS 3

struct slot {
    struct pipeline *pipeline;
    struct blurd_buffer *input, *output;
    bool answered;
};

struct pipeline {
    struct cli *cli;
    struct blurd_chain *chain;
    struct blurd_stream *stream;
    struct slot slots[SLOTS];
    uint64_t submitted, written;
    size_t filled; /* bytes of the frame being read */
    double fps;
    bool ended;
    size_t lag; /* in frames: how many effects look ahead */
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

static void submit(struct pipeline *pipeline, struct slot *slot)
{
    struct blurd_error error;
    struct blurd_request request = {
        .size = sizeof request,
        .chain = pipeline->chain,
        .stream = pipeline->stream,
        .clock = (double)pipeline->submitted / pipeline->fps,
        .input = slot->input,
        .output = slot->output, /* the first time, the effects decide its size */
        .format = BLURD_FORMAT_RGBA8,
        .check_regions = true,
    };
    if (!blurd_submit(pipeline->cli->blurd, &request, on_rendered, slot, &error))
        cli_report(pipeline->cli, NULL, &error);
    pipeline->submitted++;
    pipeline->filled = 0;
}

static void read_some(struct pipeline *pipeline)
{
    struct slot *slot = &pipeline->slots[pipeline->submitted % SLOTS];
    size_t size = blurd_buffer_size(slot->input);
    ssize_t count = read(STDIN_FILENO, (char *)blurd_buffer_data(slot->input) + pipeline->filled,
                         size - pipeline->filled);
    if (count < 0 && errno != EAGAIN)
        cli_fail(pipeline->cli, EXIT_FAILED, "cannot read stdin: %s", strerror(errno));
    pipeline->ended = count == 0;
    if (count > 0 && (pipeline->filled += (size_t)count) == size)
        submit(pipeline, slot);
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
    uint64_t under_way = pipeline->submitted - pipeline->written;
    struct pollfd fds[] = {{.fd = blurd_fd(cli->blurd), .events = POLLIN},
                           {.fd = STDIN_FILENO, .events = POLLIN}};
    int ready = poll(fds, !pipeline->ended && under_way < SLOTS ? 2 : 1,
                     under_way ? cli_timeout_ms(cli) : -1);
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
    const char *text = blurd_chain_text(chain, effect, "lookahead");
    return text && strcmp(text, "yes") == 0;
}

/* Each effect that looks ahead still holds a frame. */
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
        submit(pipeline, &pipeline->slots[pipeline->submitted % SLOTS]);
        while (!pipeline->cli->status && pipeline->written < pipeline->submitted)
            pump(pipeline);
    }
}

static void run_pipeline(struct pipeline *pipeline, uint32_t width, uint32_t height)
{
    struct cli *cli = pipeline->cli;
    struct blurd_error error;
    pipeline->stream = blurd_stream_create(cli->blurd, &error);
    bool ready = pipeline->stream;
    for (struct slot *slot = pipeline->slots; ready && slot < pipeline->slots + SLOTS; slot++) {
        slot->pipeline = pipeline;
        slot->input = blurd_buffer_create(cli->blurd, width, height, BLURD_FORMAT_RGBA8,
                                          BLURD_ALPHA_STRAIGHT, &error);
        ready = slot->input;
    }
    /* A wrong effect is reported at once, and not only when a frame comes. */
    struct blurd_request request = {.size = sizeof request,
                                    .chain = pipeline->chain,
                                    .stream = pipeline->stream,
                                    .input = pipeline->slots->input,
                                    .format = BLURD_FORMAT_RGBA8};
    if (!ready || !blurd_get_reach(cli->blurd, &request, &(uint32_t){0}, &(uint32_t){0}, &error))
        cli_report(cli, NULL, &error);
    for (size_t i = 0; blurd_chain_name(pipeline->chain, i); i++)
        pipeline->lag += looks_ahead(pipeline->chain, i);
    while (!cli->status && (!pipeline->ended || pipeline->written < pipeline->submitted))
        pump(pipeline);
    if (!cli->status && pipeline->filled)
        cli_fail(cli, EXIT_FAILED,
                 "stdin ended %zu bytes into frame %llu, and a frame of %ux%u RGBA takes %zu; is "
                 "--size right?",
                 pipeline->filled, (unsigned long long)pipeline->submitted + 1, width, height,
                 (size_t)4 * width * height);
    flush(pipeline);
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {
        {"size", required_argument, NULL, 's'},
        {"fps", required_argument, NULL, 'f'},
        CHAIN_OPTIONS,
        COMMON_OPTIONS,
    };
    uint32_t width = 0, height = 0;
    double fps = 60;
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        if (code == 's')
            cli_option_size(cli, "--size", UINT16_MAX, &width, &height);
        else
            fps = cli_option_rate(cli, "--fps");
    }
    if (!width || isatty(STDOUT_FILENO)) {
        cli_fail(cli, EXIT_USAGE, "%s",
                 width ? "stdout is a terminal; redirect it" : "stream needs --size WxH");
        return;
    }
    struct pipeline pipeline = {
        .cli = cli, .fps = fps, .chain = cli_chain(cli, argc - optind, argv + optind)};
    if (!pipeline.chain)
        return;
    /* A pipe's usual 64 KiB would wake both sides a hundred times a frame. */
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, 1 << 20);
    fcntl(STDOUT_FILENO, F_SETPIPE_SZ, 1 << 20);
    run_pipeline(&pipeline, width, height);

    /* The callbacks of unanswered frames run now, while their slots exist. */
    blurd_disconnect(cli->blurd);
    cli->blurd = NULL;
    for (int i = 0; i < SLOTS; i++) {
        blurd_buffer_destroy(pipeline.slots[i].input);
        blurd_buffer_destroy(pipeline.slots[i].output);
    }
    blurd_stream_destroy(pipeline.stream);
    blurd_chain_destroy(pipeline.chain);
}

const struct command command_stream = {
    .name = "stream",
    .arguments = "--size WxH [OPTION...] [EFFECT...]",
    .summary = "Apply effects to raw RGBA frames, from stdin to stdout.",
    .help = "The frames are one stream, so trail and velocity see the earlier ones.\n"
            "\n"
            "  --size WxH        the size of the input frames\n"
            "  --fps N           frames a second, by which shake's time advances (default "
            "60)\n" CHAIN_HELP "\n"
            "Example:\n"
            "  $ ffmpeg -i in.mp4 -f rawvideo -pix_fmt rgba - |\n"
            "    blurctl stream --size 1280x720 trail:frames=4 |\n"
            "    ffmpeg -f rawvideo -pix_fmt rgba -s 1280x720 -r 30 -i - out.mp4\n",
    .run = run,
};
