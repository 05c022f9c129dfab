/* blurctl apply: one image file in, one out. */
#include "cli/chain.h"

static void apply(struct cli *cli, const char *from, const char *to, struct blurd_request request)
{
    struct blurd_error error;
    request.input = file_load_original(cli, from, &error);
    struct blurd_buffer *result = request.input ? blurd_run(cli->blurd, &request, &error) : NULL;
    if (result)
        file_save(cli, to, result);
    else
        cli_report(cli, from, &error);
    blurd_buffer_destroy(result);
    blurd_buffer_destroy(request.input);
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {FILE_OPTIONS, TIME_OPTIONS, CHAIN_OPTIONS,
                                            COMMON_OPTIONS};
    struct blurd_output output = {0};
    for (int code; (code = cli_next_option(cli, argc, argv, options));)
        file_take_option(cli, code, &output);
    if (argc - optind < 2 || cli_looks_like_effect(argv[optind + 1])) {
        cli_fail(cli, EXIT_USAGE,
                 "apply takes an input and an output, then the effects; see "
                 "blurctl apply --help");
        return;
    }
    if (!file_choose_format(cli, argv[optind + 1], &output.format))
        return;
    struct blurd_chain *chain = cli_chain(cli, argc - optind - 2, argv + optind + 2);
    struct blurd_request request = {.size = sizeof request,
                                    .chain = chain,
                                    .animated = cli->animated,
                                    .clock = cli->clock,
                                    .format = output.format,
                                    .quality = output.quality,
                                    .background = output.background,
                                    .options = output.options};
    if (chain)
        apply(cli, argv[optind], argv[optind + 1], request);
    blurd_chain_destroy(chain);
}

const struct command command_apply = {
    .name = "apply",
    .arguments = "IN OUT [OPTION...] [EFFECT...]",
    .summary = "Apply effects to an image file.",
    .help =
        "IN and OUT may be - for stdin and stdout. OUT appears whole or not at all.\n"
        "FILE#NAME is a pass of an OpenEXR file, here and in an effect's keys.\n"
        "An EFFECT is name[:key=value,key=value...], and they apply left to right. A backslash\n"
        "escapes the next character. blurctl effects lists them.\n"
        "\n" CHAIN_HELP FORMAT_HELP
        "                    (default: by OUT's extension, else png)\n" FILE_HELP TIME_HELP "\n"
        "Examples:\n"
        "  $ blurctl apply photo.jpg out.png motion:length=40,angle=30\n"
        "  $ blurctl apply sprite.png out.png pad:size=32 motion:length=30,phase=0\n"
        "  $ blurctl apply scene.png out.jpg zoom:amount=0.1 over:image=hero.png,left=80\n",
    .run = run,
};
