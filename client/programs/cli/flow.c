/* blurctl flow: writes the estimated motion between two frames. */
#include "cli/chain.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Returns a buffer whose bytes are a .flo file of the first two channels. */
static struct blurd_buffer *as_flo(struct blurd *blurd, const struct blurd_buffer *map,
                                   struct blurd_error *error)
{
    const struct blurd_layout *layout = blurd_buffer_layout(map);
    size_t size = 12 + (size_t)8 * layout->width * layout->height;
    char *bytes = malloc(size), *to = bytes;
    if (!bytes) {
        *error = (struct blurd_error){BLURD_ERROR_RESOURCES, "out of memory"};
        return NULL;
    }
    to = mempcpy(mempcpy(to, "PIEH", 4), (uint32_t[]){layout->width, layout->height}, 8);
    for (size_t y = 0; y < layout->height; y++) {
        for (size_t x = 0; x < layout->width; x++)
            to = mempcpy(to, (const char *)blurd_buffer_data(map) + y * layout->stride + 16 * x, 8);
    }
    struct blurd_buffer *file = blurd_buffer_from_bytes(blurd, bytes, size, error);
    free(bytes);
    return file;
}

static void estimate(struct cli *cli, char **names, const char *quality,
                     struct blurd_request request)
{
    struct blurd_error error;
    struct blurd_chain *chain = cli_parse_chain(cli, 1, (char *[]){"velocity"});
    if (!chain)
        return;
    bool numbers = request.format == BLURD_FORMAT_RGBA32F || request.format == BLURD_FORMAT_EXR ||
                   request.format == BLURD_FORMAT_PFM;
    request.chain = chain;
    request.input = file_load(cli, names[0], &error);
    struct blurd_buffer *previous = request.input ? file_load(cli, names[1], &error) : NULL;
    bool ready = previous && blurd_chain_set_buffer(chain, 0, "previous", previous, &error) &&
                 blurd_chain_set_text(chain, 0, "show", numbers ? "vectors" : "wheel", &error) &&
                 (!quality || blurd_chain_set_text(chain, 0, "quality", quality, &error));
    struct blurd_buffer *map = ready ? blurd_run(cli->blurd, &request, &error) : NULL;
    struct blurd_buffer *flo =
        map && request.format == BLURD_FORMAT_RGBA32F ? as_flo(cli->blurd, map, &error) : NULL;
    if (flo || (map && request.format != BLURD_FORMAT_RGBA32F))
        file_save(cli, names[2], flo ? flo : map);
    else
        cli_report(cli, names[0], &error);
    struct blurd_buffer *const buffers[] = {flo, map, previous, request.input};
    for (int i = 0; i < COUNT_OF(buffers); i++)
        blurd_buffer_destroy(buffers[i]);
    blurd_chain_destroy(chain);
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"quality", required_argument, NULL, 'q'},
                                            COMMON_OPTIONS};
    const char *quality = NULL;
    while (cli_next_option(cli, argc, argv, options))
        quality = optarg;
    if (argc - optind != 3) {
        cli_fail(cli, EXIT_USAGE, "flow takes a frame, the one before it, and an output");
        return;
    }
    const char *extension = file_extension(argv[optind + 2]);
    struct blurd_request request = {.size = sizeof request, .alpha = BLURD_ALPHA_PREMULTIPLIED};
    if (extension && strcasecmp(extension, "flo") == 0)
        request.format = BLURD_FORMAT_RGBA32F;
    if (file_choose_format(cli, argv[optind + 2], &request.format))
        estimate(cli, argv + optind, quality, request);
}

const struct command command_flow = {
    .name = "flow",
    .arguments = "FRAME PREVIOUS OUT [OPTION...]",
    .summary = "Estimate how far each pixel has moved since the previous frame.",
    .help = "A .flo, .exr or .pfm OUT holds the vectors, as velocity's map takes them. Any other\n"
            "shows them on a colour wheel.\n"
            "\n"
            "  --quality LEVEL   fast, normal (the default) or best\n"
            "\n"
            "Example:\n"
            "  $ blurctl flow frame11.png frame10.png out.flo\n",
    .run = run,
};
