#include "cli/chain.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>

#define WARM_UP_FRAMES 2
#define LEAST_FRAMES 10
#define MOST_FRAMES 2000
#define RUN_MS 2000

struct bench {
    const char *input; /* or NULL */
    uint32_t width, height;
    bool json;
    int frames;
    double times[MOST_FRAMES], gpu_times[MOST_FRAMES];
};

static int by_value(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void fill_with_noise(struct blurd_buffer *buffer)
{
    uint8_t *bytes = blurd_buffer_data(buffer);
    uint32_t state = 1;
    for (size_t i = 0; i < blurd_buffer_size(buffer); i++) {
        state = state * 1664525 + 1013904223;
        bytes[i] = i % 4 == 3 ? 255 : (uint8_t)(state >> 24);
    }
}

struct outcome {
    bool done;
    double gpu_ms;
    struct blurd_error error;
};

static void on_frame(void *user, const struct blurd_result *result)
{
    struct outcome *outcome = user;
    *outcome = (struct outcome){true, (double)result->gpu_nanoseconds / 1e6,
                                result->error ? *result->error : (struct blurd_error){0}};
}

static bool render_frame(struct cli *cli, const struct blurd_request *request, double *gpu_ms,
                         struct blurd_error *error)
{
    /* After a timeout, its callback comes when the connection is closed. */
    static struct outcome outcome;
    outcome = (struct outcome){.error = {BLURD_ERROR_TIMEOUT, "the daemon did not answer in time"}};
    if (!blurd_submit(cli->blurd, request, on_frame, &outcome, error))
        return false;
    while (!outcome.done &&
           poll(&(struct pollfd){blurd_fd(cli->blurd), POLLIN, 0}, 1, cli_timeout_ms(cli)))
        blurd_dispatch(cli->blurd, NULL);
    *gpu_ms = outcome.gpu_ms;
    *error = outcome.error;
    return !error->code;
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
    if ((!bench->input || cli_needs_stream(cli, *request)) &&
        !(request->stream = blurd_stream_create(blurd, error)))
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

    double total = 0;
    for (int frame = -WARM_UP_FRAMES; frame < MOST_FRAMES; frame++) {
        double start = cli_now_ms();
        if (!render_frame(cli, request, &bench->gpu_times[bench->frames], error))
            return false;
        if (frame >= 0)
            total += bench->times[bench->frames++] = cli_now_ms() - start;
        if (bench->frames >= LEAST_FRAMES && total >= RUN_MS)
            break;
    }
    return true;
}

static void report(struct cli *cli, struct bench *bench, const struct blurd_info *info)
{
    qsort(bench->times, (size_t)bench->frames, sizeof(double), by_value);
    double median = bench->times[bench->frames / 2];
    double p99 = bench->times[(int)ceil(0.99 * bench->frames) - 1];
    qsort(bench->gpu_times, (size_t)bench->frames, sizeof(double), by_value);
    double gpu = bench->gpu_times[bench->frames / 2];
    if (bench->json) {
        cli_print_json(cli, json_pack("{sf sf so? ss ss sI sI si}", "median_ms", median, "p99_ms",
                                      p99, "gpu_ms", gpu > 0 ? json_real(gpu) : NULL, "backend",
                                      info->backend, "device", info->device, "width",
                                      (json_int_t)bench->width, "height", (json_int_t)bench->height,
                                      "frames", bench->frames));
        return;
    }
    printf("median %.3f ms, p99 %.3f ms over %d frames of %ux%u on %s (%s)\n", median, p99,
           bench->frames, bench->width, bench->height, info->backend, info->device);
    if (gpu > 0)
        printf("the GPU drew for a median of %.3f ms\n", gpu);
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {
        {"size", required_argument, NULL, 's'},
        {"input", required_argument, NULL, 'i'},
        {"json", no_argument, NULL, 'j'},
        CHAIN_OPTIONS,
        COMMON_OPTIONS,
    };
    struct bench bench = {.width = 1920, .height = 1080};
    bool sized = false;
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        sized |= code == 's';
        if (code == 'i')
            bench.input = optarg;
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
                                    .format = BLURD_FORMAT_RGBA8,
                                    .alpha = BLURD_ALPHA_PREMULTIPLIED};
    struct blurd_error error;
    const struct blurd_info *info =
        measure(cli, &request, &bench, &error) ? blurd_get_info(cli->blurd, &error) : NULL;
    if (info)
        report(cli, &bench, info);
    else
        cli_report(cli, bench.input, &error);
    blurd_stream_destroy(request.stream);
    blurd_buffer_destroy(request.output);
    blurd_buffer_destroy(request.input);
    blurd_chain_destroy(chain);
}

const struct command command_bench = {
    .name = "bench",
    .arguments = "[OPTION...] [EFFECT...]",
    .summary = "Time whole round trips through the socket.",
    .help =
        "It renders between two shared buffers of premultiplied RGBA8, for about two seconds.\n"
        "The frames are one stream. With no effect it times a copy.\n"
        "\n"
        "  --size WxH        the frame's size (default 1920x1080)\n"
        "  --input FILE      that picture's pixels as the input, decoded beforehand, and in a\n"
        "                    stream only if an effect needs one\n" CHAIN_HELP
        "  --json            print one JSON object, with median_ms, p99_ms, gpu_ms and backend\n",
    .run = run,
};
