#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "http/gateway.h"

#define EXIT_USAGE 2
#define DEFAULT_ADDRESS "127.0.0.1:8470"

static const char usage[] =
    "Usage: blurd-http [OPTION...]\n"
    "Renders uploaded images over HTTP. Where no daemon is running it starts its own.\n"
    "\n"
    "  --listen HOST:PORT   where to listen (default " DEFAULT_ADDRESS "); port 0 is any\n"
    "  --socket PATH        use the daemon at PATH, and start none\n"
    "  --backend NAME       start a private daemon with this backend: auto, gles or cpu\n"
    "  --max-body MIB       the largest upload (default 128)\n"
    "  --max-held MIB       uploads and responses in memory together (default 1024)\n"
    "  --max-renders N      renders under way (default 128)\n"
    "  --max-connections N  open connections (default 1024)\n"
    "  --timeout SECONDS    for each of uploading, rendering and downloading (default 60)\n"
    "  -h, --help           show this text\n"
    "  --version            show the version\n"
    "\n"
    "Example:\n"
    "  $ curl --data-binary @photo.jpg -o small.webp \\\n"
    "      'http://" DEFAULT_ADDRESS "/v1/render?effect=resize:width=400&format=webp'\n";

struct options {
    const char *address;
    struct gateway_limits limits;
    struct blurd_options daemon;
};

static uint64_t number(const char *option, long most)
{
    char *end;
    long value = strtol(optarg, &end, 10);
    if (!*end && value >= 1 && value <= most)
        return (uint64_t)value;
    log_line("%s takes a whole number from 1 to %ld, not \"%s\"", option, most, optarg);
    exit(EXIT_USAGE);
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
        options->limits.body = number("--max-body", 1 << 16) << 20;
        break;
    case 'H':
        options->limits.held = number("--max-held", 1 << 24) << 20;
        break;
    case 'R':
        options->limits.renders = number("--max-renders", 500);
        break;
    case 'C':
        options->limits.connections = number("--max-connections", 1 << 20);
        break;
    case 't':
        options->limits.timeout_ms = number("--timeout", 86400) * 1000;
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

static struct options parse_options(int argc, char **argv)
{
    static const struct option table[] = {
        {"listen", required_argument, NULL, 'l'},
        {"socket", required_argument, NULL, 's'},
        {"backend", required_argument, NULL, 'b'},
        {"max-body", required_argument, NULL, 'B'},
        {"max-held", required_argument, NULL, 'H'},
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
         .timeout_ms = 60000},
        {.size = sizeof options.daemon, .daemon = BLURD_DAEMON_ANY},
    };
    for (int code; (code = getopt_long(argc, argv, "h", table, NULL)) != -1;)
        take_option(code, &options);
    if (optind < argc) {
        log_line("\"%s\" is not an option; see blurd-http --help", argv[optind]);
        exit(EXIT_USAGE);
    }
    if (options.limits.body > options.limits.held)
        options.limits.body = options.limits.held;
    return options;
}

/* HOST:PORT or [HOST]:PORT. With no host it is loopback. */
static struct addrinfo *resolve(const char *address)
{
    const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
    int length = colon ? (int)(colon - address) : 0, bracket = length >= 2 && *address == '[';
    char host[NI_MAXHOST], *end;
    snprintf(host, sizeof host, "%.*s", length - 2 * bracket, address + bracket);
    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int status = strtoul(port, &end, 10) > UINT16_MAX || end == port
                     ? EAI_SERVICE
                     : getaddrinfo(*host ? host : "127.0.0.1", port, &hints, &found);
    if (!status)
        return found;
    log_line("--listen takes HOST:PORT, not \"%s\": %s", address, gai_strerror(status));
    exit(EXIT_USAGE);
}

static int listen_on(const char *address)
{
    struct addrinfo *found = resolve(address);
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    char host[NI_MAXHOST], port[NI_MAXSERV];
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0 ||
        getsockname(fd, found->ai_addr, &found->ai_addrlen) < 0 ||
        getnameinfo(found->ai_addr, found->ai_addrlen, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV)) {
        log_line("cannot listen on %s: %s", address, strerror(errno));
        freeaddrinfo(found);
        exit(EXIT_FAILURE);
    }
    bool brackets = found->ai_family == AF_INET6;
    log_line("listening on http://%s%s%s:%s", brackets ? "[" : "", host, brackets ? "]" : "", port);
    freeaddrinfo(found);
    return fd;
}

static void prepare_process(void)
{
    /* Or a socket would take a closed stream's number, and be sent the log. */
    for (int fd = 0; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
    }
    signal(SIGPIPE, SIG_IGN);
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGTERM);
    sigaddset(&endings, SIGINT);
    sigprocmask(SIG_SETMASK, &endings, NULL);
    /* Every connection and every upload holds an fd. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

int main(int argc, char **argv)
{
    argv[0] = "blurd-http";
    struct options options = parse_options(argc, argv);
    prepare_process();
    struct blurd_error error;
    if (gateway_run(listen_on(options.address), options.limits, options.daemon, &error))
        return EXIT_SUCCESS;
    log_line("%s", error.message);
    return error.code == BLURD_ERROR_INVALID ? EXIT_USAGE : EXIT_FAILURE;
}
