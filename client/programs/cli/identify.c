/* blurctl identify: prints what a file's header says. */
#include "cli/files.h"

#include <stdio.h>

/* A name that is not UTF-8 is printed as null. */
static void print_json(struct cli *cli, const struct blurd_identity *file)
{
    json_t *passes = json_array();
    for (size_t i = 0; i < file->pass_count; i++)
        json_array_append_new(passes, json_pack("o?", json_string(file->passes[i])));
    cli_print_json(cli,
                   json_pack("{si si ss si sb sb so? si so}", "width", file->width, "height",
                             file->height, "format", file->format, "bits", file->bits, "floating",
                             file->floating, "alpha", file->has_alpha, "colour",
                             json_string(file->colour), "frames", file->frames, "passes", passes));
}

static void print_text(const struct blurd_identity *file)
{
    printf("size     %ux%u\nformat   %s, %u-bit%s%s\ncolour   %s\nframes   %u\n", file->width,
           file->height, file->format, file->bits, file->floating ? " floats" : "",
           file->has_alpha ? ", with alpha" : "", file->colour, file->frames);
    for (size_t i = 0; i < file->pass_count; i++)
        printf("%-9s%s\n", i ? "" : "passes", file->passes[i]);
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, COMMON_OPTIONS};
    bool json = false;
    while (cli_next_option(cli, argc, argv, options))
        json = true;
    if (argc - optind != 1) {
        cli_fail(cli, EXIT_USAGE, "identify takes one file; see blurctl identify --help");
        return;
    }
    if (!cli_connect(cli))
        return;
    struct blurd_error error;
    struct blurd_buffer *file = file_load(cli, argv[optind], &error);
    const struct blurd_identity *identity = file ? blurd_identify(cli->blurd, file, &error) : NULL;
    if (!identity)
        cli_report(cli, argv[optind], &error);
    else if (json)
        print_json(cli, identity);
    else
        print_text(identity);
    blurd_buffer_destroy(file);
}

const struct command command_identify = {
    .name = "identify",
    .arguments = "FILE [--json]",
    .summary = "Show a file's size, format, colour, frames and passes.",
    .help = "It reads only the header. The size is that of the upright picture.\n"
            "\n"
            "  --json            print one JSON object\n",
    .run = run,
};
