/* blurctl bench: times round trips of one request. */
#include "cli/chain.h"
#include "cli/timing.h"

#include <stdio.h>

/* After the untimed warm-up, a run lasts at least MIN_FRAMES frames and RUN_MS. */
#define WARM_UP_FRAMES 2
#define MIN_FRAMES 10
#define RUN_MS 2000

struct bench {
    const char *input; /* a file's path, or NULL for noise */
    uint32_t width, height;
    enum blurd_format format;
    bool json;
    struct blurd_queue *queue;   /* for a file: it adds a stream only if an effect needs one */
    struct blurd_stream *stream; /* for noise */
    struct timing timing;
};

static void fill_with_noise(struct blurd_buffer *buffer)
{
    uint8_t *bytes = blurd_buffer_data(buffer);
    uint32_t state = 1;
    for (size_t i = 0; i < blurd_buffer_size(buffer); i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = i % 4 == 3 ? 255 : (uint8_t)(state >> 24);
    }
}

static bool measure(struct cli *cli, struct blurd_request *request, struct bench *bench,
                    struct blurd_error *error)
{
    struct blurd *blurd = cli->blurd;
    /* The daemon keeps a file's pixels in shared memory once it has decoded them. */
    request->keep_decoded = true;
    request->input = bench->input ? file_load(cli, bench->input, error)
                                  : blurd_buffer_create(blurd, bench->width, bench->height,
                                                        request->format, request->alpha, error);
    if (!request->input)
        return false;
    if (bench->input ? !(bench->queue = blurd_queue_create(blurd, request->chain, true, error)) ||
                           !blurd_queue_push(bench->queue,
                                             &(struct blurd_frame){sizeof(struct blurd_frame),
                                                                   .input = request->input},
                                             error) ||
                           !blurd_queue_prepare(bench->queue, request, 0, error)
                     : !(request->stream = bench->stream = blurd_stream_create(blurd, error)))
        return false;
    const struct blurd_identity *identity =
        bench->input ? blurd_identify(blurd, request->input, error) : NULL;
    if (identity) {
        bench->width = identity->width;
        bench->height = identity->height;
    }
    /* The first frame makes the output, whose size the effects decide. */
    request->output = blurd_run(blurd, request, error);
    if (!request->output)
        return false;
    if (!bench->input)
        fill_with_noise(request->input);

    return time_request(blurd, request, WARM_UP_FRAMES, 0, cli_timeout_ms(cli), &bench->timing,
                        error) &&
           time_request(blurd, request, MIN_FRAMES, RUN_MS, cli_timeout_ms(cli), &bench->timing,
                        error);
}

static void report(struct cli *cli, const struct bench *bench, const struct blurd_info *info)
{
    double median = bench->timing.median_ms, p99 = bench->timing.p99_ms, gpu = bench->timing.gpu_ms;
    if (bench->json) {
        cli_print_json(cli, json_pack("{sf sf so? ss ss sI sI si}", "median_ms", median, "p99_ms",
                                      p99, "gpu_ms", gpu > 0 ? json_real(gpu) : NULL, "backend",
                                      info->backend, "device", info->device, "width",
                                      (json_int_t)bench->width, "height", (json_int_t)bench->height,
                                      "frames", bench->timing.frames));
        return;
    }
    printf("median %.3f ms, p99 %.3f ms over %d frames of %ux%u on %s (%s)\n", median, p99,
           bench->timing.frames, bench->width, bench->height, info->backend, info->device);
    if (gpu > 0)
        printf("the GPU drew for a median of %.3f ms\n", gpu);
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {
        {"size", required_argument, NULL, 's'},
        {"input", required_argument, NULL, 'i'},
        {"pixels", required_argument, NULL, 'p'},
        {"json", no_argument, NULL, 'j'},
        CHAIN_OPTIONS,
        COMMON_OPTIONS,
    };
    struct bench bench = {.width = 1920, .height = 1080, .format = BLURD_FORMAT_RGBA8};
    bool sized = false;
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        sized |= code == 's';
        if (code == 'i')
            bench.input = optarg;
        else if (code == 'p')
            bench.format = cli_option_pixels(cli, "--pixels");
        else if (code == 's')
            cli_option_size(cli, "--size", UINT16_MAX, &bench.width, &bench.height);
        else
            bench.json = true;
    }
    if (sized && bench.input) {
        cli_fail(cli, EXIT_USAGE, "--input has its own size, so it takes no --size");
        return;
    }
    struct blurd_chain *chain = cli_chain(cli, argc - optind, argv + optind);
    if (!chain)
        return;

    struct blurd_request request = {.size = sizeof request,
                                    .chain = chain,
                                    .format = bench.format,
                                    .alpha = BLURD_ALPHA_PREMULTIPLIED};
    struct blurd_error error;
    const struct blurd_info *info =
        measure(cli, &request, &bench, &error) ? blurd_get_info(cli->blurd, &error) : NULL;
    if (info)
        report(cli, &bench, info);
    else
        cli_report(cli, bench.input, &error);
    blurd_stream_destroy(bench.stream);
    blurd_queue_destroy(bench.queue);
    blurd_buffer_destroy(request.output);
    blurd_buffer_destroy(request.input);
    blurd_chain_destroy(chain);
}

const struct command command_bench = {
    .name = "bench",
    .arguments = "[OPTION...] [EFFECT...]",
    .summary = "Time whole round trips through the socket.",
    .help =
        "It renders between two shared buffers, for about two seconds.\n"
        "The frames are one stream. With no effect it times a copy.\n"
        "\n"
        "  --size WxH        the frame's size (default 1920x1080)\n"
        "  --pixels FORMAT   that of the buffers, such as nv12 (default rgba8, premultiplied)\n"
        "  --input FILE      that picture's pixels as the input, decoded beforehand, and in a\n"
        "                    stream only if an effect needs one\n" CHAIN_HELP
        "  --json            print one JSON object, with median_ms, p99_ms, gpu_ms and backend\n",
    .run = run,
};
