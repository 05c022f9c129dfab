/* blurd-http's options, their defaults and its help. */
#include "http/options.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/signing.h"
#include "http/presets.h"

#define DEFAULT_ADDRESS "127.0.0.1:8470"
#define MILLION ((uint64_t)1000000)

static const char usage[] =
    "Usage: blurd-http [OPTION...]\n"
    "Renders images over HTTP. Where no daemon is running it starts its own.\n"
    "\n"
    "  --listen HOST:PORT   where to listen (default " DEFAULT_ADDRESS "); port 0 is any\n"
    "  --socket PATH        use the daemon at PATH, and start none\n"
    "  --backend NAME       start a private daemon with this backend: auto, gles or cpu\n"
    "  --page               serve a page at / for trying effects in a browser\n"
    "  --root DIR           serve /v1/image/PATH from the files below DIR\n"
    "  --origin URL         or fetch them from below URL\n"
    "  --fetch-timeout SECONDS  for each fetch (default 10)\n"
    "  --max-age SECONDS    how long caches may keep those pictures (default 86400)\n"
    "  --key-file FILE      render only signed URLs (default: $" SIGNING_KEY_VARIABLE ", if set)\n"
    "  --presets FILE       named recipes, for preset=NAME\n"
    "  --presets-only       render nothing else\n"
    "  --cors ORIGINS       let pages of these origins, with commas between, or *, call it\n"
    "  --hosts NAMES        the host names that it answers to, with commas between, or *;\n"
    "                       on loopback the default is only localhost and addresses\n"
    "  --access-log FILE    append a line of JSON for each request; - is stdout\n"
    "  --max-body MIB       the largest upload or fetch (default 128)\n"
    "  --max-held MIB       uploads and responses in memory together (default 1024)\n"
    "  --max-pixels N       megapixels in any image of an unsigned request (default 64)\n"
    "  --max-memory MIB     for one unsigned request (default 2048)\n"
    "  --max-work N         megasamples for one unsigned request, of which a core does\n"
    "                       about 300 a second (default 6000)\n"
    "  --max-renders N      renders under way (default 128)\n"
    "  --max-connections N  open connections (default 1024)\n"
    "  --timeout SECONDS    for each of uploading, rendering and downloading (default 60)\n"
    "  -h, --help           show this text\n"
    "  --version            show the version\n"
    "\n"
    "Example:\n"
    "  $ curl --data-binary @photo.jpg -o small.webp \\\n"
    "      'http://" DEFAULT_ADDRESS "/v1/render?effect=resize:width=400&format=webp'\n";

static uint64_t number(const char *option, long min, long max)
{
    char *end;
    long value = strtol(optarg, &end, 10);
    if (*optarg && !*end && value >= min && value <= max)
        return (uint64_t)value;
    log_line("%s takes a whole number from %ld to %ld, not \"%s\"", option, min, max, optarg);
    exit(EXIT_USAGE);
}

__attribute__((noreturn)) static void refuse(const char *option, const char *value, const char *why)
{
    log_line("%s %s: %s", option, value, why);
    exit(EXIT_USAGE);
}

static char *real_folder(const char *path)
{
    struct stat status;
    char *real = realpath(path, NULL);
    if (!real || stat(real, &status) < 0 || !S_ISDIR(status.st_mode))
        refuse("--root", path, strerror(real ? ENOTDIR : errno));
    return real;
}

/* Normalises --origin as libcurl spells URLs, since redirects are compared with it. */
static char *origin_url(const char *text)
{
    CURLU *url = curl_url();
    char *normalised = NULL, *origin = NULL;
    if (strpbrk(text, "?#") || curl_url_set(url, CURLUPART_URL, text, 0) ||
        curl_url_get(url, CURLUPART_URL, &normalised, 0) ||
        (strncmp(normalised, "http://", 7) != 0 && strncmp(normalised, "https://", 8) != 0) ||
        asprintf(&origin, "%s%s", normalised,
                 normalised[strlen(normalised) - 1] == '/' ? "" : "/") < 0)
        refuse("--origin", text, "it takes an http:// or https:// URL with no query");
    curl_free(normalised);
    curl_url_cleanup(url);
    return origin;
}

static void take_key(struct site *site, const char *path)
{
    const char *problem;
    site->key = signing_key_read(path, &problem);
    if (problem)
        refuse(path ? "--key-file" : "the variable", path ? path : SIGNING_KEY_VARIABLE, problem);
}

static bool take_site_option(int code, struct site *site)
{
    struct blurd_error error;
    switch (code) {
    case 'r':
        site->root = real_folder(optarg);
        return true;
    case 'o':
        site->origin = origin_url(optarg);
        return true;
    case 'f':
        site->fetch_ms = number("--fetch-timeout", 1, 86400) * 1000;
        return true;
    case 'a':
        site->max_age = number("--max-age", 0, INT32_MAX);
        return true;
    case 'k':
        take_key(site, optarg);
        return true;
    case 'p':
        if (!(site->presets = presets_load(optarg, &error)))
            refuse("--presets", "cannot be used", error.message);
        site->presets_text = json_dumps(site->presets, JSON_COMPACT);
        return true;
    case 'P':
        site->presets_only = true;
        return true;
    case 'g':
        site->has_page = true;
        return true;
    case 'c':
        site->cors = optarg;
        return true;
    case 'n':
        site->hosts = optarg;
        return true;
    case 'A':
        if (!(site->access_log = strcmp(optarg, "-") == 0 ? stdout : fopen(optarg, "ae")))
            refuse("--access-log", optarg, strerror(errno));
        return true;
    default:
        return false;
    }
}

static void take_option(int code, struct options *options)
{
    switch (code) {
    case 'l':
        options->address = optarg;
        break;
    case 's':
        options->daemon.socket = optarg;
        break;
    case 'b':
        options->daemon.backend = optarg;
        options->daemon.daemon = BLURD_DAEMON_PRIVATE;
        break;
    case 'B':
        options->limits.body = number("--max-body", 1, 1 << 16) << 20;
        break;
    case 'H':
        options->limits.held = number("--max-held", 1, 1 << 24) << 20;
        break;
    case 'X':
        options->limits.pixels = number("--max-pixels", 1, 1 << 20) * MILLION;
        break;
    case 'M':
        options->limits.memory = number("--max-memory", 1, 1 << 30) << 20;
        break;
    case 'W':
        options->limits.work = number("--max-work", 1, 1 << 30) * MILLION;
        break;
    case 'R':
        options->limits.renders = number("--max-renders", 1, 500);
        break;
    case 'C':
        options->limits.connections = number("--max-connections", 1, 1 << 20);
        break;
    case 't':
        options->limits.timeout_ms = number("--timeout", 1, 86400) * 1000;
        break;
    case 'h':
        fputs(usage, stdout);
        exit(EXIT_SUCCESS);
    case 'v':
        puts("blurd-http " BLURD_VERSION);
        exit(EXIT_SUCCESS);
    default:
        log_line("see blurd-http --help");
        exit(EXIT_USAGE);
    }
}

struct options options_parse(int argc, char **argv)
{
    static const struct option table[] = {
        {"listen", required_argument, NULL, 'l'},
        {"socket", required_argument, NULL, 's'},
        {"backend", required_argument, NULL, 'b'},
        {"page", no_argument, NULL, 'g'},
        {"root", required_argument, NULL, 'r'},
        {"origin", required_argument, NULL, 'o'},
        {"fetch-timeout", required_argument, NULL, 'f'},
        {"max-age", required_argument, NULL, 'a'},
        {"key-file", required_argument, NULL, 'k'},
        {"presets", required_argument, NULL, 'p'},
        {"presets-only", no_argument, NULL, 'P'},
        {"cors", required_argument, NULL, 'c'},
        {"hosts", required_argument, NULL, 'n'},
        {"access-log", required_argument, NULL, 'A'},
        {"max-body", required_argument, NULL, 'B'},
        {"max-held", required_argument, NULL, 'H'},
        {"max-pixels", required_argument, NULL, 'X'},
        {"max-memory", required_argument, NULL, 'M'},
        {"max-work", required_argument, NULL, 'W'},
        {"max-renders", required_argument, NULL, 'R'},
        {"max-connections", required_argument, NULL, 'C'},
        {"timeout", required_argument, NULL, 't'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    struct options options = {
        DEFAULT_ADDRESS,
        {.body = 128 << 20,
         .held = 1024 << 20,
         .renders = 128,
         .connections = 1024,
         .timeout_ms = 60000,
         .pixels = 64 * MILLION,
         .memory = (uint64_t)2048 << 20,
         .work = 6000 * MILLION},
        {.max_age = 86400, .fetch_ms = 10000},
        {.size = sizeof options.daemon, .daemon = BLURD_DAEMON_ANY},
    };
    for (int code; (code = getopt_long(argc, argv, "h", table, NULL)) != -1;) {
        if (!take_site_option(code, &options.site))
            take_option(code, &options);
    }
    if (!options.site.key)
        take_key(&options.site, NULL);
    if (options.site.has_page && (options.site.key || options.site.presets_only))
        refuse("--page", "cannot work", "it sends neither signatures nor presets");
    if (options.site.presets_only && !options.site.presets)
        refuse("--presets-only", "is of no use alone", "add --presets FILE");
    if (optind < argc) {
        log_line("\"%s\" is not an option; see blurd-http --help", argv[optind]);
        exit(EXIT_USAGE);
    }
    if (options.limits.body > options.limits.held)
        options.limits.body = options.limits.held;
    return options;
}
