/* blurctl sign: signs URLs for blurd-http. */
#include "cli/cli.h"
#include "common/signing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* Escapes what a browser or curl would, so that the URL arrives as it was signed. */
static void print_escaped(FILE *to, const char *url)
{
    for (const unsigned char *at = (const unsigned char *)url; *at; at++) {
        bool is_escape = *at == '%' && strspn((const char *)at + 1, "0123456789abcdefABCDEF") >= 2;
        fprintf(to,
                *at <= ' ' || *at > '~' || (strchr("\"#%'<>[\\]^`{|}", *at) && !is_escape)
                    ? "%%%02X"
                    : "%c",
                *at);
    }
}

static bool sign(struct cli *cli, const char *url, const char *key, int seconds)
{
    const char *scheme = *url == '/' ? NULL : strstr(url, "://"),
               *path = scheme ? strchr(scheme + 3, '/') : url;
    path = path ? strstr(path, "/v1/") : NULL;
    if (!path)
        return cli_fail(
            cli, EXIT_USAGE,
            "\"%s\" is no URL of blurd-http, such as /v1/image/photo.jpg?effect=resize:width=400",
            url);
    char *target = NULL, signature[SIGNATURE_SIZE];
    size_t length = 0;
    FILE *to = open_memstream(&target, &length);
    if (!to)
        return cli_fail(cli, EXIT_FAILED, "out of memory");
    print_escaped(to, path);
    if (seconds)
        fprintf(to, "%cexpires=%lld", strchr(path, '?') ? '&' : '?',
                (long long)time(NULL) + seconds);
    fclose(to);
    signature_make(signature, key, target, length);
    printf("%.*s%s%csignature=%s\n", (int)(path - url), url, target,
           strchr(target, '?') ? '&' : '?', signature);
    free(target);
    return true;
}

static void run(struct cli *cli, int argc, char **argv)
{
    static const struct option options[] = {{"key-file", required_argument, NULL, 'k'},
                                            {"expires", required_argument, NULL, 'e'},
                                            COMMON_OPTIONS};
    const char *path = NULL, *problem;
    int seconds = 0;
    for (int code; (code = cli_next_option(cli, argc, argv, options));) {
        if (code == 'k')
            path = optarg;
        else
            seconds = cli_option_integer(cli, "--expires", 1, INT32_MAX);
    }
    char *key = signing_key_read(path, &problem);
    if (problem)
        cli_fail(cli, EXIT_FAILED, "%s: %s", path ? path : SIGNING_KEY_VARIABLE, problem);
    else if (!key || optind == argc)
        cli_fail(cli, EXIT_USAGE,
                 "sign takes a URL, and a key in --key-file or $" SIGNING_KEY_VARIABLE);
    while (!cli->status && optind < argc)
        sign(cli, argv[optind++], key, seconds);
    free(key);
}

const struct command command_sign = {
    .name = "sign",
    .arguments = "[OPTION...] URL...",
    .summary = "Sign URLs for a blurd-http that has the same key.",
    .help = "A URL may be whole, or start at /v1/. Only what follows from there is signed.\n"
            "\n"
            "  --key-file FILE    the key is its first line (default: $" SIGNING_KEY_VARIABLE ")\n"
            "  --expires SECONDS  how long from now the URL works (default: for ever)\n"
            "\n"
            "Example:\n"
            "  $ blurctl sign --key-file key '/v1/image/photo.jpg?effect=resize:width=400'\n",
    .run = run,
};
