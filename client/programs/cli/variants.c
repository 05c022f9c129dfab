/* blurctl variants, which makes several outputs of one input, and blurctl placeholder, its short
 * form for a placeholder alone. */
#include "cli/chain.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct variant {
    const char *path; /* NULL for a placeholder */
    int first_word;   /* the index in order.words at which this variant's effects start */
    struct blurd_chain *chain;
};

struct order {
    char **words; /* the input, the shared effects, then each variant's */
    int word_count, count;
    struct variant variants[BLURD_MAX_OUTPUTS];
    struct blurd_output outputs[BLURD_MAX_OUTPUTS];
    bool json;
};

static enum blurd_format placeholder_named(struct cli *cli, const char *option, const char *name)
{
    if (strcasecmp(name, "blurhash") == 0)
        return BLURD_FORMAT_BLURHASH;
    if (strcasecmp(name, "thumbhash") == 0)
        return BLURD_FORMAT_THUMBHASH;
    cli_fail(cli, EXIT_USAGE, "%s is blurhash or thumbhash, not \"%s\"", option, name);
    exit(EXIT_USAGE);
}

/* Saves the files, and prints the placeholders or the JSON. A name that is not UTF-8 is null
 * there. */
static void report(struct cli *cli, const struct order *order, struct blurd_buffer **results,
                   const uint32_t source[2])
{
    for (int i = 0; i < order->count; i++) {
        if (order->variants[i].path && !file_may_replace(cli, order->variants[i].path, results[i]))
            return;
    }
    json_t *list = json_array();
    for (int i = 0; i < order->count; i++) {
        const struct blurd_layout *layout = blurd_buffer_layout(results[i]);
        const char *path = order->variants[i].path, *text = blurd_buffer_data(results[i]);
        size_t length = blurd_buffer_size(results[i]);
        const char *kind = layout->format == BLURD_FORMAT_BLURHASH ? "blurhash" : "thumbhash";
        if (path && !file_save(cli, path, results[i]))
            break;
        if (!path && !order->json)
            printf("%.*s\n", (int)length, text);
        json_array_append_new(list,
                              path ? json_pack("{s:o?, s:i, s:i, s:I}", "file", json_string(path),
                                               "width", layout->width, "height", layout->height,
                                               "bytes", (json_int_t)length)
                                   : json_pack("{s:s%}", kind, text, length));
    }
    if (order->json && !cli->status)
        cli_print_json(cli, json_pack("{s:{s:i, s:i}, s:O}", "source", "width", source[0], "height",
                                      source[1], "outputs", list));
    json_decref(list);
}

static void carry_out(struct cli *cli, struct order *order)
{
    struct blurd_chain *shared =
        cli_chain(cli, order->variants[0].first_word - 1, order->words + 1);
    for (int i = 0; i < order->count && !cli->status; i++) {
        struct variant *variant = &order->variants[i];
        int end = i + 1 < order->count ? variant[1].first_word : order->word_count;
        order->outputs[i].size = sizeof order->outputs[i];
        order->outputs[i].chain = variant->chain =
            cli_chain(cli, end - variant->first_word, order->words + variant->first_word);
    }

    struct blurd_error error;
    struct blurd_buffer *results[BLURD_MAX_OUTPUTS] = {0};
    struct blurd_request request = {.size = sizeof request,
                                    .animated = cli->animated,
                                    .clock = cli->clock,
                                    .chain = shared,
                                    .outputs = order->outputs,
                                    .output_count = (size_t)order->count};
    uint32_t source[2];
    if (!cli->status) {
        request.input = file_load_original(cli, order->words[0], &error);
        if (request.input && blurd_run_outputs(cli->blurd, &request, results, source, &error))
            report(cli, order, results, source);
        else
            cli_report(cli, order->words[0], &error);
    }
    for (int i = 0; i < order->count; i++) {
        blurd_buffer_destroy(results[i]);
        blurd_chain_destroy(order->variants[i].chain);
    }
    blurd_buffer_destroy(request.input);
    blurd_chain_destroy(shared);
}

static bool check_path(struct cli *cli, const struct order *order, const char *path)
{
    if (strcmp(path, "-") == 0 || cli_looks_like_effect(path))
        return cli_fail(cli, EXIT_USAGE, "--to takes the name of a file, not \"%s\"", path);
    for (int i = 0; i < order->count; i++) {
        if (order->variants[i].path && file_is_same(order->variants[i].path, path))
            return cli_fail(cli, EXIT_USAGE, "%s is named for two outputs", path);
    }
    return true;
}

/* Starts another output. `name` is a file's path, or a kind of placeholder. */
static bool begin_variant(struct cli *cli, struct order *order, bool is_file, const char *name)
{
    if (order->count == BLURD_MAX_OUTPUTS)
        return cli_fail(cli, EXIT_USAGE, "there are more than %d outputs", BLURD_MAX_OUTPUTS);
    if (is_file && !check_path(cli, order, name))
        return false;
    if (!is_file)
        order->outputs[order->count].format = placeholder_named(cli, "--placeholder", name);
    order->variants[order->count++] =
        (struct variant){is_file ? name : NULL, order->word_count, NULL};
    return true;
}

static bool take_option(struct cli *cli, struct order *order, int code)
{
    if (code == OPTION_WORD)
        order->words[order->word_count++] = optarg;
    order->json |= code == 'j';
    if (code == OPTION_WORD || code == 'j')
        return true;
    if (code == 't' || code == 'p')
        return begin_variant(cli, order, code == 't', optarg);
    if (!order->count)
        return cli_fail(cli, EXIT_USAGE, "an output's options go after its --to or --placeholder");
    struct blurd_output *output = &order->outputs[order->count - 1];
    if (code == OPTION_FORMAT && !order->variants[order->count - 1].path)
        return cli_fail(cli, EXIT_USAGE, "--format is for a file, not a placeholder");
    if (!file_take_option(cli, code, output))
        cli_option_size(cli, "--components", 9, &output->components_x, &output->components_y);
    return true;
}

static void run_variants(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {
        {"to", required_argument, NULL, 't'},
        {"placeholder", required_argument, NULL, 'p'},
        {"components", required_argument, NULL, 'c'},
        {"json", no_argument, NULL, 'j'},
        FILE_OPTIONS,
        TIME_OPTIONS,
        CHAIN_OPTIONS,
        COMMON_OPTIONS,
    };
    /* The words are gathered at the start of argv, in slots that getopt has already read. */
    struct order order = {.words = argv + 1};
    cli->in_order = true;
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        if (!take_option(cli, &order, code))
            return;
    }
    while (optind < argc)
        order.words[order.word_count++] = argv[optind++];
    if (!order.count || !order.variants[0].first_word)
        cli_fail(cli, EXIT_USAGE,
                 "variants takes an input, then a --to or a --placeholder for each output");
    for (int i = 0; i < order.count && !cli->status; i++) {
        if (order.variants[i].path)
            file_choose_format(cli, order.variants[i].path, &order.outputs[i].format);
    }
    if (!cli->status)
        carry_out(cli, &order);
}

static void run_placeholder(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {
        {"type", required_argument, NULL, 't'},
        {"components", required_argument, NULL, 'c'},
        {"background", required_argument, NULL, OPTION_BACKGROUND},
        {"json", no_argument, NULL, 'j'},
        CHAIN_OPTIONS,
        COMMON_OPTIONS,
    };
    struct order order = {.count = 1, .outputs = {{.format = BLURD_FORMAT_BLURHASH}}};
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        if (code == 't')
            order.outputs[0].format = placeholder_named(cli, "--type", optarg);
        else if (code != OPTION_WORD)
            take_option(cli, &order, code);
    }
    order.words = argv + optind;
    order.word_count = order.variants[0].first_word = argc - optind;
    if (order.word_count)
        carry_out(cli, &order);
    else
        cli_fail(cli, EXIT_USAGE, "placeholder takes an input; see blurctl placeholder --help");
}

#define COMPONENTS_HELP \
    "  --components XxY  a BlurHash's detail, 1 to 9 a side (default 4x3, or 3x4 if tall)\n"

const struct command command_variants = {
    .name = "variants",
    .arguments = "IN [EFFECT...] (--to OUT | --placeholder TYPE) [OPTION...] [EFFECT...] ...",
    .summary = "Make several outputs of one image, which is decoded once.",
    .help = "Effects before the first output are shared. Those after an output, and the options\n"
            "below it here, are its own. Placeholders are printed, one a line.\n"
            "\n" CHAIN_HELP TIME_HELP
            "  --json            print the sizes and the placeholders as JSON\n"
            "  --to OUT          begin an output file\n"
            "  --placeholder T   begin a blurhash or a thumbhash\n" FORMAT_HELP
            "                    (default: by OUT's extension)\n" FILE_HELP COMPONENTS_HELP "\n"
            "Example:\n"
            "  $ blurctl variants photo.jpg --to large.webp resize:width=1600 \\\n"
            "      --to small.jpg --quality 70 resize:width=400 --placeholder thumbhash\n",
    .run = run_variants,
};

const struct command command_placeholder = {
    .name = "placeholder",
    .arguments = "IN [OPTION...] [EFFECT...]",
    .summary = "Print an image's BlurHash or ThumbHash.",
    .help = "  --type NAME       blurhash (the default), or thumbhash, which is printed in base64\n"
            "  --background RGB  RRGGBB, behind a BlurHash's transparent pixels (default ffffff)\n"
            "  --json            print the image's size too, as JSON\n" COMPONENTS_HELP CHAIN_HELP,
    .run = run_placeholder,
};
