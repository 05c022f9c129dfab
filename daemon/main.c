/* The blurd program: parses the options, sets up the process, and runs the server. */
#include "base/account.h"
#include "base/host.h"
#include "base/log.h"
#include "image/shm.h"
#include "proto/address.h"
#include "server/replies.h"
#include "server/server.h"

#include <fcntl.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#define EXIT_USAGE 2
#define MAX_THREADS 256

static const char usage[] =
    "Usage: blurd [OPTION...]\n"
    "Blurs images for clients on a Unix socket, until SIGTERM or SIGINT.\n"
    "\n"
    "  --socket PATH     where to listen; by default $BLURD_SOCKET, else\n"
    "                    $XDG_RUNTIME_DIR/blurd.sock, else " SYSTEM_SOCKET "\n"
    "  --backend NAME    gles, cpu, or auto (the default): gles where there is a GPU\n"
    "                    that passes a trial, except for short work on files\n"
    "  --device N|PATH   use gles on this EGL device, counted from 0, or DRM node\n"
    "  --shaders KIND    fragment, compute, or auto (the default), which takes fragment\n"
    "  --threads N       threads of the cpu backend, and codec workers\n"
    "                    (default: one for each core that the cgroup allows)\n"
    "  --simd NAME       the widest that the cpu backend uses: avx512, avx2 or portable\n"
    "  --limit NAME=N    set one of the limits below; it may repeat\n"
    "  --verbose         log every refused request, and not only faults and limits\n"
    "  --private FD      serve only this connected socket, and end with it\n"
    "  -h, --help        show this text\n"
    "  --version         show the version\n"
    "\n"
    "$BLURD_LIMITS (NAME=N,NAME=N...), $BLURD_SHADERS and $BLURD_SIMD do the same, for a\n"
    "private daemon too.\n"
    "\n"
    "Limits:\n";

static void print_help(void)
{
    fputs(usage, stdout);
    for (const struct limit_info *limit = limits; limit < limits + LIMIT_COUNT; limit++) {
        printf("  %-17s %s %s ", limit->name, limit->unit, limit->help);
        if (limit->eighths)
            printf("(%g%% of %s)\n", 12.5 * limit->eighths,
                   limit == &limits[LIMIT_MEMORY] ? "the cgroup's or the machine's" : "memory");
        else
            printf("(%lld)\n", (long long)limit->value);
    }
}

static bool parse_number(const char *option, int low, int high, int *value, struct error *error)
{
    char *end;
    long number = strtol(optarg, &end, 10);
    if (end == optarg || *end || number < low || number > high)
        return fail(error, ERROR_INVALID, "%s takes a number from %d to %d, not \"%s\"", option,
                    low, high, optarg);
    *value = (int)number;
    return true;
}

static int choose(const char *option, const char *value, const char *first, const char *second,
                  const char *third, struct error *error)
{
    const char *const names[] = {first, second, third};
    for (int i = 0; i < COUNT_OF(names); i++) {
        if (strcmp(value, names[i]) == 0)
            return i;
    }
    error_set(error, ERROR_INVALID, "%s is %s, %s or %s, not \"%s\"", option, first, second, third,
              value);
    return 0;
}

static bool take_option(int code, struct server_options *options, struct error *error)
{
    switch (code) {
    case 's':
        options->socket = optarg;
        return true;
    case 'b':
        options->runner.backend =
            (enum backend)choose("--backend", optarg, "auto", "gles", "cpu", error);
        return !error->code;
    case 'k':
        options->runner.shaders =
            (enum shaders)choose("--shaders", optarg, "auto", "fragment", "compute", error);
        return !error->code;
    case 'd':
        options->runner.device = optarg;
        return true;
    case 't':
        return parse_number("--threads", 1, MAX_THREADS, &options->runner.threads, error);
    case 'p':
        options->runner.simd =
            (enum simd)choose("--simd", optarg, "avx512", "avx2", "portable", error);
        return !error->code;
    case 'f':
        return parse_number("--private", 0, INT_MAX, &options->private_fd, error);
    case 'l':
        return limits_parse(optarg, error);
    case 'V':
        log_init(true);
        return true;
    case 'h':
        print_help();
        exit(EXIT_SUCCESS);
    case 'v':
        puts("blurd " BLURD_VERSION);
        exit(EXIT_SUCCESS);
    default:
        return fail(error, ERROR_INVALID, "see blurd --help");
    }
}

static bool parse_options(int argc, char **argv, struct server_options *options,
                          struct error *error)
{
    static const struct option table[] = {
        {"socket", required_argument, NULL, 's'},  {"backend", required_argument, NULL, 'b'},
        {"device", required_argument, NULL, 'd'},  {"threads", required_argument, NULL, 't'},
        {"simd", required_argument, NULL, 'p'},    {"private", required_argument, NULL, 'f'},
        {"shaders", required_argument, NULL, 'k'}, {"limit", required_argument, NULL, 'l'},
        {"verbose", no_argument, NULL, 'V'},       {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},       {0},
    };
    struct error in_variables = {0};
    const char *shaders = getenv("BLURD_SHADERS"), *given_limits = getenv("BLURD_LIMITS");
    if (shaders)
        options->runner.shaders = (enum shaders)choose("BLURD_SHADERS", shaders, "auto", "fragment",
                                                       "compute", &in_variables);
    const char *simd = getenv("BLURD_SIMD");
    if (simd)
        options->runner.simd =
            (enum simd)choose("BLURD_SIMD", simd, "avx512", "avx2", "portable", &in_variables);
    if (given_limits)
        limits_parse(given_limits, &in_variables);
    for (int code; (code = getopt_long(argc, argv, "h", table, NULL)) != -1;) {
        if (!take_option(code, options, error))
            return false;
    }
    /* A bad variable is reported only now, when --private has said whether there is an owner to
     * tell. */
    if (in_variables.code)
        return fail(error, in_variables.code, "%s", in_variables.message);
    if (optind < argc)
        return fail(error, ERROR_INVALID, "\"%s\" is not an option; see blurd --help",
                    argv[optind]);
    if (options->runner.device && options->runner.backend == BACKEND_CPU)
        return fail(error, ERROR_INVALID, "--device chooses a GPU, which --backend cpu never uses");
    return true;
}

static void prepare_process(const struct server_options *options)
{
    /* Fill any closed standard stream, or a socket would take its number and be sent the log. */
    for (int fd = 0; fd < 3; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    }
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    shm_catch_truncation();
    /* Every client and every encoded image holds an fd. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
        /* A sixteenth of the fds is left for the daemon itself, its driver and its workers. */
        accounts_set_fds(files.rlim_max < INT32_MAX ? (int64_t)files.rlim_max * 15 / 16
                                                    : INT32_MAX);
    }
    if (options->private_fd >= 0) {
        limits[LIMIT_USER_SHARE].value = 100; /* there is no other user */
        fcntl(options->private_fd, F_SETFD, FD_CLOEXEC);
        /* A private daemon leaves no files behind. */
        setenv("MESA_SHADER_CACHE_DISABLE", "true", 0);
        setenv("__GL_SHADER_DISK_CACHE", "0", 0);
    }
}

int main(int argc, char **argv)
{
    struct host host = host_measure("");
    log_init(false);
    struct server_options options = {
        .private_fd = -1,
        .runner.threads = min_int(host.cores, MAX_THREADS),
    };
    struct error error = {0};
    bool parsed = parse_options(argc, argv, &options, &error);
    if (parsed) {
        limits_fit(host.memory);
        char fallback[PATH_MAX];
        options.socket = address_named(options.socket);
        if (!options.socket)
            options.socket = address_default(fallback);
        prepare_process(&options);
        if (server_run(&options, &error))
            return EXIT_SUCCESS;
    }

    log_event(LOG_ERR, "failed", NULL, "%s", error.message);
    if (options.private_fd >= 0) {
        struct channel owner;
        channel_init(&owner, options.private_fd);
        reply_error(&owner, 0, &error);
        channel_finish(&owner);
    }
    return parsed ? EXIT_FAILURE : EXIT_USAGE;
}
