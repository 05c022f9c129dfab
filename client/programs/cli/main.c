/* blurctl's entry point: the table of commands, and the options that come before one. */
#include "cli/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct command *const commands[] = {
    &command_apply,   &command_batch, &command_variants, &command_placeholder, &command_sequence,
    &command_video,   &command_flow,  &command_stream,   &command_identify,    &command_effects,
    &command_formats, &command_info,  &command_stats,    &command_compare,     &command_bench,
    &command_check,   &command_sign,
};

static void print_help(const struct command *command)
{
    if (command) {
        printf("Usage: blurctl %s %s\n%s\n\n%s", command->name, command->arguments,
               command->summary, command->help);
        return;
    }
    puts("Usage: blurctl [--socket PATH] [--backend auto|gles|cpu] COMMAND\n"
         "Blurs images through the blurd daemon. Where none is running it starts its own.\n"
         "\n"
         "Commands (each has a --help):");
    for (int i = 0; i < COUNT_OF(commands); i++)
        printf("  %-12s %s\n", commands[i]->name, commands[i]->summary);
    puts("\n"
         "Options:\n"
         "  --socket PATH      use the daemon at PATH; by default $BLURD_SOCKET, else\n"
         "                     $XDG_RUNTIME_DIR/blurd.sock, else /run/blurd.sock\n"
         "  --backend NAME     start a private daemon with this backend, whatever else runs\n"
         "  --timeout SECONDS  how long to wait for each answer (default 600, and 10 for\n"
         "                     a running daemon's greeting)\n"
         "  --version          show the version\n"
         "\n"
         "Example:\n"
         "  $ blurctl apply photo.jpg out.png motion:length=40,angle=30\n"
         "\n"
         "Exit status: 0 done, 1 failed, 2 wrong usage.");
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"version", no_argument, NULL, 'v'}, COMMON_OPTIONS};
    if (cli_next_option(cli, argc, argv, options)) {
        printf("blurctl %s\n", blurd_version());
        return;
    }
    if (optind == argc) {
        cli_fail(cli, EXIT_USAGE, "a command is missing; see blurctl --help");
        return;
    }
    for (int i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[optind], commands[i]->name) == 0)
            cli->command = commands[i];
    }
    if (!cli->command) {
        cli_fail(cli, EXIT_USAGE, "\"%s\" is not a command; see blurctl --help", argv[optind]);
        return;
    }
    int skipped = optind;
    argv[skipped] = argv[0];
    optind = 0; /* starts getopt afresh */
    cli->command->run(cli, argc - skipped, argv + skipped);
}

int main(int argc, char **argv)
{
    struct cli cli = {.print_help = print_help, .words = calloc((size_t)argc + 1, sizeof *argv)};
    if (!cli.words)
        return EXIT_FAILED;
    memcpy(cli.words, argv, (size_t)argc * sizeof *argv);
    argv[0] = "blurctl";
    /* Fill closed standard streams, or the socket would take one's number. /dev/null is opened for
     * the other direction, so that using the stream still fails. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
    }
    /* A write past the file size limit then fails like any other, and is cleaned up after. */
    signal(SIGXFSZ, SIG_IGN);
    run(&cli, argc, argv);
    blurd_disconnect(cli.blurd);
    free(cli.parameter_files);
    tdestroy(cli.protected_files, free);
    json_decref(cli.warnings_given);
    free(cli.words);
    if (fflush(stdout) != 0)
        cli_fail(&cli, EXIT_FAILED, "cannot write the output: %s", strerror(errno));
    return cli.status;
}
