#include "cli/files.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DIFF_GAIN 8

struct comparison {
    const char *paths[2], *diff_path;
    enum blurd_format diff_format;
    double min_psnr, max_diff;
    bool json;
};

/* In 8-bit levels. */
struct difference {
    double psnr, largest;
    size_t pixels;
};

static struct blurd_buffer *decode(struct cli *cli, const char *path)
{
    struct blurd_error error;
    struct blurd_request request = {
        .size = sizeof request,
        .input = file_load(cli, path, &error),
        .format = BLURD_FORMAT_RGBA16,
    };
    struct blurd_buffer *pixels = request.input ? blurd_run(cli->blurd, &request, &error) : NULL;
    if (!pixels)
        cli_report(cli, path, &error);
    blurd_buffer_destroy(request.input);
    return pixels;
}

/* Colour counts by its alpha, since that is how much of it shows. `picture` may be NULL. */
static struct difference measure(const uint16_t *a, const uint16_t *b, size_t count,
                                 uint8_t *picture)
{
    struct difference result = {0};
    double squares = 0;
    bool transparency = false;
    for (size_t i = 0; i < count; i++, a += 4, b += 4) {
        double alpha = fabs((double)a[3] - b[3]) / 257, largest = alpha;
        squares += alpha * alpha;
        for (size_t c = 0; c < 3; c++) {
            double colour = fabs((double)a[c] * a[3] - (double)b[c] * b[3]) / (65535.0 * 257);
            squares += colour * colour;
            largest = fmax(largest, colour);
            if (picture)
                picture[4 * i + c] = (uint8_t)fmin(ceil(DIFF_GAIN * fmax(colour, alpha)), 255);
        }
        transparency |= a[3] != UINT16_MAX || b[3] != UINT16_MAX;
        result.pixels += largest > 0;
        result.largest = fmax(result.largest, largest);
    }
    /* A fourth channel that cannot differ would only flatter the figure. */
    double samples = (double)count * (transparency ? 4 : 3);
    result.psnr = squares > 0 ? 10 * log10(255 * 255 * samples / squares) : INFINITY;
    return result;
}

static void report(struct cli *cli, const struct comparison *job, struct difference difference,
                   const struct blurd_layout *layout)
{
    bool noisy = difference.psnr<job->min_psnr, far = difference.largest> job->max_diff;
    if (job->json)
        cli_print_json(cli, json_pack("{sI sI so? sf sI sb sb}", "width", (json_int_t)layout->width,
                                      "height", (json_int_t)layout->height, "psnr",
                                      json_real(difference.psnr), "max_diff", difference.largest,
                                      "differing_pixels", (json_int_t)difference.pixels,
                                      "identical", !difference.pixels, "passed", !noisy && !far));
    else if (!difference.pixels)
        puts("identical");
    else
        printf("PSNR %.2f dB, largest difference %.4g, %zu of %zu pixels differ\n", difference.psnr,
               difference.largest, difference.pixels, (size_t)layout->width * layout->height);
    if (noisy)
        cli_fail(cli, EXIT_FAILED, "PSNR %.2f dB is below --min-psnr %g", difference.psnr,
                 job->min_psnr);
    if (far)
        cli_fail(cli, EXIT_FAILED, "the largest difference, %.4g, is above --max-diff %g",
                 difference.largest, job->max_diff);
}

static void compare(struct cli *cli, const struct comparison *job, struct blurd_buffer *pixels[2])
{
    const struct blurd_layout *a = blurd_buffer_layout(pixels[0]);
    const struct blurd_layout *b = blurd_buffer_layout(pixels[1]);
    if (a->width != b->width || a->height != b->height) {
        cli_fail(cli, EXIT_FAILED, "the sizes differ: %s is %ux%u and %s is %ux%u",
                 file_label(job->paths[0]), a->width, a->height, file_label(job->paths[1]),
                 b->width, b->height);
        return;
    }
    struct blurd_error error;
    struct blurd_request request = {.size = sizeof request, .format = job->diff_format};
    if (job->diff_path)
        request.input = blurd_buffer_create(cli->blurd, a->width, a->height, BLURD_FORMAT_RGBA8,
                                            BLURD_ALPHA_OPAQUE, &error);
    report(cli, job,
           measure(blurd_buffer_data(pixels[0]), blurd_buffer_data(pixels[1]),
                   (size_t)a->width * a->height,
                   request.input ? blurd_buffer_data(request.input) : NULL),
           a);

    struct blurd_buffer *file = request.input ? blurd_run(cli->blurd, &request, &error) : NULL;
    if (file)
        file_save(cli, job->diff_path, file);
    else if (job->diff_path)
        cli_report(cli, NULL, &error);
    blurd_buffer_destroy(file);
    blurd_buffer_destroy(request.input);
}

static bool parse(struct cli *cli, int argc, char **argv, struct comparison *job)
{
    static const struct option options[] = {
        {"min-psnr", required_argument, NULL, 'p'},
        {"max-diff", required_argument, NULL, 'm'},
        {"diff", required_argument, NULL, 'd'},
        {"json", no_argument, NULL, 'j'},
        COMMON_OPTIONS,
    };
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        if (code == 'p')
            job->min_psnr = cli_option_number(cli, "--min-psnr", 0, 1000);
        else if (code == 'm')
            job->max_diff = cli_option_number(cli, "--max-diff", 0, 255);
        else if (code == 'd')
            job->diff_path = optarg;
        else
            job->json = true;
    }
    if (argc - optind != 2)
        return cli_fail(cli, EXIT_USAGE, "compare takes two images; see blurctl compare --help");
    job->paths[0] = argv[optind];
    job->paths[1] = argv[optind + 1];
    if (job->diff_path && strcmp(job->diff_path, "-") == 0)
        return cli_fail(cli, EXIT_USAGE, "--diff takes a file, since the figures go to stdout");
    return !job->diff_path || file_choose_format(cli, job->diff_path, &job->diff_format);
}

static void run(struct cli *cli, int argc, char **argv)
{
    struct comparison job = {.max_diff = INFINITY};
    if (!parse(cli, argc, argv, &job) || !cli_connect(cli))
        return;
    struct blurd_buffer *pixels[2] = {decode(cli, job.paths[0])};
    if (pixels[0])
        pixels[1] = decode(cli, job.paths[1]);
    if (pixels[1])
        compare(cli, &job, pixels);
    blurd_buffer_destroy(pixels[0]);
    blurd_buffer_destroy(pixels[1]);
}

const struct command command_compare = {
    .name = "compare",
    .arguments = "A B [OPTION...]",
    .summary = "Measure how far two images differ.",
    .help = "Differences are in 8-bit levels. Alpha counts, and colour counts as far as its alpha\n"
            "lets it show. It fails if the sizes differ, or past a threshold that you give.\n"
            "\n"
            "  --min-psnr DB     fail below this PSNR\n"
            "  --max-diff N      fail if any channel differs by more; 0 demands the same picture\n"
            "  --diff OUT        write the differences, 8 times brighter, as an image\n"
            "  --json            print one JSON object; psnr is null for identical images\n",
    .run = run,
};
