/* blurctl check: renders a test card by every method on the GPU and on the CPU, and compares
 * them. */
#include "cli/timing.h"
#include "proto/methods.h"
#include "proto/test_card.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define RUN_MS 300  /* how long each method is timed for */
#define MIN_SIDE 64 /* of the card, in pixels */

/* Effects that compositors ask for every frame. The report lists them after the methods. */
static const struct method_info everyday_effects[] = {
    {"motion, 64 px", .example = "motion:length=64,angle=30"},
    {"zoom", .example = "zoom:amount=0.0563"},
    {"shake", .example = "shake:trauma=1,time=1.21"},
    {"frost", .example = "frost:sigma=20"},
};

/* One side of the comparison: a private daemon with one backend, and its buffers. */
struct side {
    struct blurd *blurd;
    struct blurd_buffer *card[CARD_IMAGES], *output;
    struct blurd_buffer *yuv_picture, *yuv_output;
    struct timing timing;
    double compile_ms;
};

static struct blurd *start_daemon(const struct cli *cli, const char *backend,
                                  struct blurd_error *error)
{
    return blurd_connect(&(struct blurd_options){sizeof(struct blurd_options),
                                                 .daemon = BLURD_DAEMON_PRIVATE, .backend = backend,
                                                 .timeout_ms = cli_timeout_ms(cli)},
                         error);
}

/* Prints what a daemon with the default settings uses. Returns whether that is a GPU. */
static bool describe_default(const struct cli *cli)
{
    struct blurd_error error;
    struct blurd *blurd = start_daemon(cli, "auto", &error);
    const struct blurd_info *info = blurd ? blurd_get_info(blurd, &error) : NULL;
    if (info)
        printf("blurd %s\nauto: %s\n", info->version, info->backend);
    else
        printf("auto: %s\n", error.message);
    for (size_t i = 0; info && i < info->cpu_reason_count; i++)
        printf("      %s\n", info->cpu_reasons[i]);
    bool has_gpu = info && strcmp(info->backend, "gles") == 0;
    blurd_disconnect(blurd);
    return has_gpu;
}

static struct blurd_buffer *create_image(struct side *side, struct card_layout layout,
                                         struct blurd_error *error)
{
    return blurd_buffer_create(side->blurd, (uint32_t)layout.width, (uint32_t)layout.height,
                               (enum blurd_format)layout.format, BLURD_ALPHA_PREMULTIPLIED, error);
}

static bool open_side(const struct cli *cli, struct side *side, const char *backend,
                      struct card_layout picture, struct blurd_error *error)
{
    side->blurd = start_daemon(cli, backend, error);
    const struct blurd_info *info = side->blurd ? blurd_get_info(side->blurd, error) : NULL;
    if (!info)
        return false;
    printf("%s:%*s%s\n", backend, 5 - (int)strlen(backend), "", info->device);
    for (enum card_image i = 0; i < CARD_IMAGES; i++) {
        struct card_layout layout = card_layout(i, picture.width, picture.height);
        if (!(side->card[i] = create_image(side, layout, error)))
            return false;
        card_paint(i, layout, blurd_buffer_data(side->card[i]));
    }
    struct blurd_layout yuv = {sizeof yuv, 2 * (uint32_t)picture.width, (uint32_t)picture.height,
                               BLURD_FORMAT_I422, .colour.transfer = BLURD_TRANSFER_PQ};
    if (!(side->yuv_picture = blurd_buffer_create_with(side->blurd, &yuv, error)))
        return false;
    card_paint(CARD_PICTURE, picture, blurd_buffer_data(side->yuv_picture));
    return (side->yuv_output = blurd_buffer_create_with(side->blurd, &yuv, error)) &&
           (side->output = create_image(side, picture, error));
}

static void close_side(struct side *side)
{
    for (int i = 0; i < CARD_IMAGES; i++)
        blurd_buffer_destroy(side->card[i]);
    blurd_buffer_destroy(side->output);
    blurd_buffer_destroy(side->yuv_picture);
    blurd_buffer_destroy(side->yuv_output);
    blurd_disconnect(side->blurd);
}

static struct blurd_buffer *load_card_image(void *user, const char *text, struct blurd_error *error)
{
    (void)error;
    struct side *side = user;
    return blurd_buffer_retain(side->card[card_image_named(text)]);
}

/* The time that the daemon has spent compiling shaders, or NaN if it does not say. */
static double compile_ms_so_far(struct blurd *blurd)
{
    const struct blurd_figure *figure = blurd_get_stats(blurd, NULL);
    while (figure && figure->name && strcmp(figure->name, "gles.compile_seconds") != 0)
        figure++;
    return figure && figure->name ? 1000 * figure->value : NAN;
}

static struct blurd_buffer *output_of(const struct side *side, const struct method_info *method)
{
    return method->is_yuv ? side->yuv_output : side->output;
}

static bool run_example(const struct cli *cli, struct side *side, const struct method_info *method,
                        struct blurd_error *error)
{
    const char *example = method->example;
    struct blurd_chain *chain =
        *example ? blurd_chain_parse(example, error) : blurd_chain_create(error);
    struct blurd_request request = {sizeof request, .chain = chain,
                                    .input = method->is_yuv ? side->yuv_picture
                                                            : side->card[CARD_PICTURE],
                                    .output = output_of(side, method)};
    if (chain)
        blurd_chain_set_linear(chain, method->is_yuv);
    /* A driver that has crashed on one method still gets to try the others. */
    bool done = chain && blurd_reconnect(side->blurd, error) &&
                blurd_chain_load_images(chain, side->blurd, load_card_image, side, error);
    double before = compile_ms_so_far(side->blurd);
    done =
        done && blurd_run(side->blurd, &request, error) &&
        time_request(side->blurd, &request, 1, RUN_MS, cli_timeout_ms(cli), &side->timing, error);
    side->compile_ms = compile_ms_so_far(side->blurd) - before;
    blurd_chain_destroy(chain);
    return done;
}

/* Prints one row. Returns whether the two executors agree. */
static bool check_method(const struct cli *cli, struct side *gpu, struct side *cpu,
                         const struct method_info *method, struct card_layout picture)
{
    struct blurd_error error;
    printf("%-24s", method->name);
    fflush(stdout);
    if (!run_example(cli, cpu, method, &error) || !run_example(cli, gpu, method, &error)) {
        printf("FAILED: %s\n", error.message);
        return false;
    }
    double agreement = card_agreement(blurd_buffer_data(output_of(gpu, method)),
                                      blurd_buffer_data(output_of(cpu, method)), picture);
    char drawing[16] = "-";
    if (gpu->timing.gpu_ms > 0)
        snprintf(drawing, sizeof drawing, "%.2f", gpu->timing.gpu_ms);
    printf("%9.1f %9.0f %9s %9.2f %9.2f%s\n", agreement, gpu->compile_ms, drawing,
           gpu->timing.median_ms, cpu->timing.median_ms,
           agreement >= CARD_MIN_AGREEMENT ? "" : "  DIFFERS");
    return agreement >= CARD_MIN_AGREEMENT;
}

static void check_all(struct cli *cli, struct side *gpu, struct side *cpu,
                      struct card_layout picture)
{
    printf("\n%-24s%9s %9s %9s %9s %9s\n", "", "agreement", "compiling", "drawing", "gles", "cpu");
    char size[24];
    snprintf(size, sizeof size, "%dx%d", picture.width, picture.height);
    printf("%-24s%9s %9s %9s %9s %9s\n", size, "dB", "ms", "ms", "ms/frame", "ms/frame");
    int faults = 0;
    for (int i = 0; i < METHODS; i++)
        faults += !check_method(cli, gpu, cpu, &method_infos[i], picture);
    for (int i = 0; i < COUNT_OF(everyday_effects); i++)
        faults += !check_method(cli, gpu, cpu, &everyday_effects[i], picture);
    const struct blurd_info *info = blurd_get_info(gpu->blurd, NULL);
    for (size_t i = 0; info && i < info->cpu_reason_count; i++)
        printf("The gles daemon used its CPU for %s\n", info->cpu_reasons[i]);
    fflush(stdout);
    if (faults)
        cli_fail(cli, EXIT_FAILED, "the GPU's driver gets %d of these wrong", faults);
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"size", required_argument, NULL, 's'}, COMMON_OPTIONS};
    uint32_t width = 0, height = 0;
    while (cli_next_option(cli, argc, argv, options))
        cli_option_size(cli, "--size", UINT16_MAX, &width, &height);
    if (optind < argc || cli->socket || cli->backend) {
        cli_fail(cli, EXIT_USAGE,
                 "check starts daemons of its own, and takes only --size and --timeout");
        return;
    }
    if (width && (width < MIN_SIDE || height < MIN_SIDE)) {
        cli_fail(cli, EXIT_USAGE, "--size is at least %d each way", MIN_SIDE);
        return;
    }
    int smaller = describe_default(cli) ? 1 : 4;
    struct card_layout picture = card_layout(CARD_PICTURE, width ? (int)width : 1920 / smaller,
                                             width ? (int)height : 1080 / smaller);
    struct side gpu = {0}, cpu = {0};
    struct blurd_error error;
    if (open_side(cli, &cpu, "cpu", picture, &error) &&
        open_side(cli, &gpu, "gles", picture, &error))
        check_all(cli, &gpu, &cpu, picture);
    else
        cli_report(cli, NULL, &error);
    close_side(&gpu);
    close_side(&cpu);
}

const struct command command_check = {
    .name = "check",
    .arguments = "[--size WxH]",
    .summary = "Test the GPU's driver against the CPU, and time both.",
    .help =
        "It renders a test card by every method, in two daemons of its own, and prints a report "
        "to\n"
        "paste into a bug report. It exits with 1 if the GPU fails a method, or differs from the "
        "CPU.\n"
        "Drawing is the GPU's own timer. A frame is a round trip between shared buffers.\n"
        "\n"
        "  --size WxH        the card's size (default 1920x1080, or 480x270 with no working GPU)\n",
    .run = run,
};
