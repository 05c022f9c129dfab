/* Option parsing, messages and the connection, for all of blurctl's commands. */
#include "cli/cli.h"

#include "proto/timecode.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The defaults of --timeout. A running daemon greets at once, but a render may take minutes. */
#define CONNECT_SECONDS 10
#define REQUEST_SECONDS 600

static void say(const char *format, va_list arguments)
{
    char line[2048];
    vsnprintf(line, sizeof line, format, arguments);
    /* Control characters in a file's name must not reach the terminal. */
    for (char *at = line; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
    }
    fflush(stdout);
    fprintf(stderr, "%sblurctl: %s\n", isatty(STDERR_FILENO) ? "\033[K" : "", line);
}

void cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

bool cli_fail(struct cli *cli, int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    cli->status = status;
    return false;
}

bool cli_report(struct cli *cli, const char *subject, const struct blurd_error *error)
{
    /* An error that starts with an effect's name is about that effect's own image. */
    bool named = error->message[strcspn(error->message, ": ")] == ':';
    if (subject && !named &&
        (error->code == BLURD_ERROR_IMAGE || error->code == BLURD_ERROR_FORMAT ||
         error->code == BLURD_ERROR_LIMIT))
        return cli_fail(cli, EXIT_FAILED, "%s: %s", strcmp(subject, "-") == 0 ? "stdin" : subject,
                        error->message);
    return cli_fail(cli, error->code == BLURD_ERROR_INVALID ? EXIT_USAGE : EXIT_FAILED, "%s",
                    error->message);
}

double cli_option_number(struct cli *cli, const char *option, double low, double high)
{
    char *end;
    double number = strtod(optarg, &end);
    if (end != optarg && !*end && number >= low && number <= high)
        return number;
    cli_fail(cli, EXIT_USAGE, "%s takes a number from %g to %g, not \"%s\"", option, low, high,
             optarg);
    exit(EXIT_USAGE);
}

double cli_option_rate(struct cli *cli, const char *option)
{
    char *end;
    double rate = strtod(optarg, &end);
    if (*end == '/')
        rate /= strtod(end + 1, &end);
    if (!*end && rate >= 0.001 && rate <= 100000)
        return rate;
    cli_fail(cli, EXIT_USAGE,
             "%s is a number or a fraction such as 24000/1001, from 0.001 to 100000, not \"%s\"",
             option, optarg);
    exit(EXIT_USAGE);
}

int cli_option_integer(struct cli *cli, const char *option, int low, int high)
{
    double number = cli_option_number(cli, option, low, high);
    if (number == floor(number))
        return (int)number;
    cli_fail(cli, EXIT_USAGE, "%s takes a whole number, not \"%s\"", option, optarg);
    exit(EXIT_USAGE);
}

void cli_option_size(struct cli *cli, const char *option, int max, uint32_t *width,
                     uint32_t *height)
{
    char *end;
    long across = strtol(optarg, &end, 10);
    long down = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || across < 1 || across > max || down < 1 || down > max) {
        cli_fail(cli, EXIT_USAGE, "%s is WIDTHxHEIGHT, each from 1 to %d, not \"%s\"", option, max,
                 optarg);
        exit(EXIT_USAGE);
    }
    *width = (uint32_t)across;
    *height = (uint32_t)down;
}

enum blurd_format cli_option_pixels(struct cli *cli, const char *option)
{
    /* FFmpeg's names, such as yuva422p10le, differ from the library's in their letters alone. */
    char name[32], alpha[2] = "", chroma[4], bits[3] = "";
    const char *rest = strncmp(optarg, "yuv", 3) == 0 ? optarg + 3 : "";
    if (*rest == 'a')
        *alpha = *rest++;
    if (sscanf(rest, "%3[0-9]p%2[0-9]", chroma, bits) >= 1 && !strstr(rest, "be"))
        snprintf(name, sizeof name, "i%s%s%s%s", chroma, alpha, *bits ? "p" : "", bits);
    else
        snprintf(name, sizeof name, "%.*s%s", strcmp(optarg, "p010le") == 0 ? 4 : 16, optarg,
                 strcmp(optarg, "rgba") == 0 || strcmp(optarg, "bgra") == 0 ? "8" : "");
    enum blurd_format format = blurd_pixel_format_named(name);
    if (format)
        return format;
    cli_fail(cli, EXIT_USAGE,
             "%s is a pixel format such as rgba8, rgba16, nv12, p010, i420 or i422p10, not \"%s\"",
             option, optarg);
    exit(EXIT_USAGE);
}

double cli_option_time(struct cli *cli, const char *option)
{
    double seconds = timecode_read(optarg);
    if (seconds >= 0 && seconds <= TIMECODE_MAX)
        return seconds;
    cli_fail(cli, EXIT_USAGE, "%s is a time such as 1.5, 200ms or 1:02.5, not \"%s\"", option,
             optarg);
    exit(EXIT_USAGE);
}

int cli_option_choice(struct cli *cli, const char *option, const char *const *words)
{
    char list[128] = "";
    for (int i = 0; words[i]; i++) {
        if (strcmp(optarg, words[i]) == 0)
            return i;
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s",
                 i == 0         ? ""
                 : words[i + 1] ? ", "
                                : " or ",
                 words[i]);
    }
    cli_fail(cli, EXIT_USAGE, "%s is %s, not \"%s\"", option, list, optarg);
    exit(EXIT_USAGE);
}

int cli_next_option(struct cli *cli, int argc, char **argv, const struct option *table)
{
    for (;;) {
        /* Before the command is known, stop at the first word that is not an option. */
        int code = getopt_long(argc, argv,
                               !cli->command   ? "+h"
                               : cli->in_order ? "-h"
                                               : "h",
                               table, NULL);
        switch (code) {
        case OPTION_SOCKET:
            cli->socket = optarg;
            break;
        case OPTION_BACKEND:
            cli->backend = optarg;
            break;
        case OPTION_TIMEOUT:
            cli->timeout = cli_option_number(cli, "--timeout", 0.001, 1e6);
            break;
        case OPTION_ANIMATED:
            cli->animated = true;
            break;
        case OPTION_CLOCK:
            cli->clock = cli_option_time(cli, "--clock");
            break;
        case OPTION_LINEAR:
            cli->linear = true;
            break;
        case OPTION_EDGE:
            cli->edge = (enum blurd_edge)cli_option_choice(
                cli, "--edge", (const char *[]){"clamp", "mirror", "wrap", "transparent", NULL});
            break;
        case 'h':
            cli->print_help(cli->command);
            exit(EXIT_DONE);
        case '?':
            fprintf(stderr, "See blurctl %s%s--help.\n", cli->command ? cli->command->name : "",
                    cli->command ? " " : "");
            exit(EXIT_USAGE);
        default:
            return code < 0 ? 0 : code;
        }
    }
}

bool cli_take_only_json(struct cli *cli, int argc, char **argv, bool *json)
{
    static const struct option options[] = {{"json", no_argument, NULL, 'j'}, COMMON_OPTIONS};
    *json = false;
    while (cli_next_option(cli, argc, argv, options))
        *json = true;
    return optind == argc || cli_fail(cli, EXIT_USAGE, "%s takes no arguments", cli->command->name);
}

static int timeout_ms(const struct cli *cli, int default_seconds)
{
    return (int)ceil(1000 * (cli->timeout > 0 ? cli->timeout : default_seconds));
}

int cli_timeout_ms(const struct cli *cli)
{
    return timeout_ms(cli, REQUEST_SECONDS);
}

#define MAX_WARNINGS_PER_KIND 4

void cli_warn(void *user, const char *warning)
{
    struct cli *cli = user;
    if (!cli->subject) {
        if (!cli->warnings_given)
            cli->warnings_given = json_object();
        /* A warning's kind is its text without the numbers, since a region that moves gives the
         * same warning with other numbers for every frame. */
        char kind[256], *end = kind;
        for (const char *at = warning; *at && end < kind + sizeof kind - 1; at++)
            end += !strchr("0123456789.-", *end = *at);
        *end = '\0';
        json_t *given = json_object_get(cli->warnings_given, kind);
        if (!given)
            json_object_set_new_nocheck(cli->warnings_given, kind,
                                        given = cli_or_exit(json_object()));
        if (json_object_get(given, warning) || json_object_size(given) == MAX_WARNINGS_PER_KIND)
            return;
        json_object_set_new_nocheck(given, warning, json_true());
    }
    cli_note("%s%s%s", cli->subject ? cli->subject : "", cli->subject ? ": " : "", warning);
}

bool cli_connect(struct cli *cli)
{
    struct blurd_options options = {
        .size = sizeof options,
        .socket = cli->socket,
        .daemon = cli->backend                ? BLURD_DAEMON_PRIVATE
                  : cli->needs_running_daemon ? BLURD_DAEMON_SHARED
                                              : BLURD_DAEMON_ANY,
        .backend = cli->backend,
        /* A private daemon may have a GL driver to start, on a busy machine. */
        .timeout_ms = timeout_ms(cli, cli->backend ? REQUEST_SECONDS : CONNECT_SECONDS),
    };
    struct blurd_error error;
    cli->blurd = blurd_connect(&options, &error);
    if (!cli->blurd)
        return cli_report(cli, NULL, &error);
    blurd_set_warning_handler(cli->blurd, cli_warn, cli);
    blurd_set_timeout(cli->blurd, cli_timeout_ms(cli));
    return true;
}

bool cli_looks_like_effect(const char *word)
{
    size_t name = strspn(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    const char *rest = word + name + 1;
    return name && word[name] == ':' &&
           (strchr(word, '=') || (*rest && !rest[strspn(rest, "0123456789.-pxdeg@~:ms")]));
}

double cli_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

void *cli_or_exit(void *memory)
{
    if (!memory) {
        cli_note("out of memory");
        exit(EXIT_FAILED);
    }
    return memory;
}

bool cli_write_all(int fd, const void *data, size_t size)
{
    for (const char *at = data, *end = at + size; at < end;) {
        ssize_t written = write(fd, at, (size_t)(end - at));
        if (written < 0)
            return false;
        at += written;
    }
    return true;
}

void cli_print_json(struct cli *cli, json_t *json)
{
    if (!json || json_dumpf(json, stdout, JSON_REAL_PRECISION(6)) < 0)
        cli_fail(cli, EXIT_FAILED, "cannot write the JSON");
    else
        putchar('\n');
    json_decref(json);
}
