/* blurctl effects and blurctl formats: the daemon's descriptions, as text or Markdown. */
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

static void print_values(const struct blurd_parameter *parameter)
{
    if (parameter->type == BLURD_TYPE_IMAGE)
        fputs("an image", stdout);
    if (parameter->type == BLURD_TYPE_COLOUR)
        fputs("RRGGBB[AA]", stdout);
    if (parameter->type == BLURD_TYPE_REGION)
        fputs("LEFT/TOP/WIDTH/HEIGHT[/RADIUS]", stdout);
    if (parameter->type == BLURD_TYPE_POINT)
        fputs("X/Y", stdout);
    for (const char *const *choice = parameter->choices; *choice; choice++)
        printf("%s%s", choice == parameter->choices ? "" : choice[1] ? ", " : " or ", *choice);
    if (parameter->type == BLURD_TYPE_NUMBER || parameter->type == BLURD_TYPE_INTEGER)
        printf("%.10g to %.10g%s%s%s", parameter->min, parameter->max, *parameter->unit ? " " : "",
               parameter->unit, parameter->type == BLURD_TYPE_INTEGER ? ", whole" : "");
    if (parameter->repeats)
        printf(", up to %u times", (unsigned)parameter->repeats);
}

static const char *default_of(const struct blurd_parameter *parameter)
{
    if (parameter->required)
        return "required";
    return *parameter->default_text ? parameter->default_text : "optional";
}

/* Prints a line for each choice that gives other keys their defaults. */
static void print_choice_defaults(const struct blurd_parameter *parameter, bool markdown)
{
    for (int i = 0; parameter->choice_defaults[i]; i++) {
        if (*parameter->choice_defaults[i])
            printf(markdown ? "- `%s=%s` stands for `%s`\n" : "                      %s=%s: %s\n",
                   parameter->name, parameter->choices[i], parameter->choice_defaults[i]);
    }
    if (markdown && *parameter->choice_defaults)
        putchar('\n');
}

static void print_text(const struct blurd_effect *effect)
{
    printf("%s: %s\n\n", effect->name, effect->summary);
    for (const struct blurd_parameter *const *at = effect->parameters; *at; at++) {
        printf("  %-20s", (*at)->name);
        print_values(*at);
        printf("; %s%s\n  %-20s%s\n", *(*at)->default_text ? "default " : "", default_of(*at), "",
               (*at)->help);
        print_choice_defaults(*at, false);
    }
    printf("\nExample: %s\n", effect->example);
}

static void print_table(const struct blurd_effect *effect, bool shared)
{
    puts("| Key | Values | Default | Meaning |\n|---|---|---|---|");
    for (const struct blurd_parameter *const *at = effect->parameters; *at; at++) {
        if ((*at)->shared != shared)
            continue;
        printf("| `%s` | ", (*at)->name);
        print_values(*at);
        printf(" | %s | %s |\n", default_of(*at), (*at)->help);
    }
    putchar('\n');
}

static void print_markdown(const struct blurd_effect *effect)
{
    printf("## %s\n\n%s\n\n    %s\n\n", effect->name, effect->summary, effect->example);
    if (*effect->parameters)
        print_table(effect, false);
    for (const struct blurd_parameter *const *at = effect->parameters; *at; at++)
        print_choice_defaults(*at, true);
}

static void print_keys(const struct blurd_effect *effect)
{
    for (const struct blurd_parameter *const *at = effect->parameters; *at; at++) {
        printf("%s %s", effect->name, (*at)->name);
        if ((*at)->type == BLURD_TYPE_IMAGE)
            fputs(" FILE", stdout);
        for (const char *const *choice = (*at)->choices; *choice; choice++)
            printf(" %s", *choice);
        putchar('\n');
    }
}

static void print_line(const struct blurd_effect *effect)
{
    printf("%-12s%s\n", effect->name, effect->summary);
}

/* Provokes the daemon's error for an unknown effect, so that it suggests the names that it would
 * for a render. */
static void report_unknown(struct cli *cli, const char *name)
{
    struct blurd_error error = {BLURD_ERROR_INVALID, "effects takes a name alone, with no keys"};
    struct blurd_chain *chain = strchr(name, ':') ? NULL : blurd_chain_parse(name, &error);
    struct blurd_buffer *pixel =
        blurd_buffer_create(cli->blurd, 1, 1, BLURD_FORMAT_RGBA8, BLURD_ALPHA_OPAQUE, &error);
    if (chain && pixel)
        blurd_render(cli->blurd, chain, pixel, pixel, &error);
    cli_report(cli, NULL, &error);
    blurd_buffer_destroy(pixel);
    blurd_chain_destroy(chain);
}

/* Provokes the daemon's error for a format that it cannot write, since that says what to
 * install. */
static void report_unwritable(struct cli *cli, enum blurd_format format)
{
    struct blurd_error error = {BLURD_ERROR_BUSY, "the daemon's formats have changed; try again"};
    struct blurd_request request = {.size = sizeof request, .format = format};
    request.input =
        blurd_buffer_create(cli->blurd, 1, 1, BLURD_FORMAT_RGBA8, BLURD_ALPHA_OPAQUE, &error);
    if (request.input)
        blurd_buffer_destroy(blurd_run(cli->blurd, &request, &error));
    cli_report(cli, NULL, &error);
    blurd_buffer_destroy(request.input);
}

static void list(struct cli *cli, int argc, char **argv, bool formats)
{
    static const struct option options[] = {
        {"markdown", no_argument, NULL, 'm'}, {"keys", no_argument, NULL, 'k'}, COMMON_OPTIONS};
    bool markdown = false, keys = false;
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        markdown = code == 'm';
        keys = code == 'k';
    }
    if (argc - optind > 1) {
        cli_fail(cli, EXIT_USAGE, "%s takes one name at most", cli->command->name);
        return;
    }
    if (!cli_connect(cli))
        return;
    struct blurd_error error;
    const struct blurd_effect *const *effects =
        (formats ? blurd_describe_encoders : blurd_describe)(cli->blurd, &error);
    if (!effects) {
        cli_report(cli, NULL, &error);
        return;
    }

    const char *name = argv[optind];
    if (formats && name && blurd_format_named(name))
        name = blurd_format_name(blurd_format_named(name));
    bool found = false;
    if (markdown && !name && !formats && *effects) {
        puts("## Keys of every effect that keeps the size\n");
        print_table(*effects, true);
    }
    for (; *effects; effects++) {
        if (name && strcmp(name, (*effects)->name) != 0)
            continue;
        (keys ? print_keys : markdown ? print_markdown : name ? print_text : print_line)(*effects);
        found = true;
    }
    if (formats && !found && (!name || blurd_format_named(name)))
        report_unwritable(cli, name ? blurd_format_named(name) : BLURD_FORMAT_PNG);
    else if (formats && !found)
        cli_fail(cli, EXIT_USAGE, "\"%s\" is not a format; blurctl formats lists them", name);
    else if (name && !found)
        report_unknown(cli, name);
    if (found && !name && !markdown && !keys)
        printf("\nblurctl %s NAME shows %s's keys.\n", cli->command->name,
               formats ? "a format" : "an effect");
}

static void run_effects(struct cli *cli, int argc, char **argv)
{
    list(cli, argc, argv, false);
}

static void run_formats(struct cli *cli, int argc, char **argv)
{
    list(cli, argc, argv, true);
}

#define LIST_HELP                                                  \
    "  --markdown        print the tables of the reference page\n" \
    "  --keys            print each name, key and its choices on a line, for completion\n"

const struct command command_formats = {
    .name = "formats",
    .arguments = "[NAME] [--markdown|--keys]",
    .summary = "List the formats that can be written, or show the keys of one.",
    .help = LIST_HELP,
    .run = run_formats,
};

const struct command command_effects = {
    .name = "effects",
    .arguments = "[NAME] [--markdown|--keys]",
    .summary = "List the daemon's effects, or show the keys of one.",
    .help = LIST_HELP,
    .run = run_effects,
};
