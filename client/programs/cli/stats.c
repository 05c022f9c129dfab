/* blurctl stats: prints the running daemon's figures. */
#include "cli/cli.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static json_t *as_json(const struct blurd_figure *figure)
{
    json_t *groups = json_object();
    for (; figure->name; figure++) {
        size_t length = strcspn(figure->name, ".");
        if (!json_object_getn(groups, figure->name, length))
            json_object_setn_new(groups, figure->name, length, json_object());
        double value = figure->value;
        json_object_set_new(json_object_getn(groups, figure->name, length),
                            figure->name + length + (figure->name[length] == '.'),
                            value == floor(value) ? json_integer((json_int_t)value)
                                                  : json_real(value));
    }
    return groups;
}

static void run(struct cli *cli, int argc, char **argv)
{
    bool json;
    if (!cli_take_only_json(cli, argc, argv, &json))
        return;
    /* A daemon that was started to be asked would have nothing to tell. */
    if (cli->backend) {
        cli_fail(cli, EXIT_USAGE, "stats asks a running daemon, and --backend starts a new one");
        return;
    }
    cli->needs_running_daemon = true;
    if (!cli_connect(cli))
        return;

    struct blurd_error error;
    const struct blurd_figure *figure = blurd_get_stats(cli->blurd, &error);
    if (!figure)
        cli_report(cli, NULL, &error);
    else if (json)
        cli_print_json(cli, as_json(figure));
    for (; figure && !json && figure->name; figure++)
        printf("%-26s%.*f\n", figure->name, figure->value == floor(figure->value) ? 0 : 3,
               figure->value);
}

const struct command command_stats = {
    .name = "stats",
    .arguments = "[--json]",
    .summary = "Show the running daemon's requests, errors, latency, memory and clients.",
    .help =
        "Counts are since it started. Latency is that of the last 1024 renders that succeeded.\n"
        "\n"
        "  --json            print one JSON object\n",
    .run = run,
};
