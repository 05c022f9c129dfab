/* blurd-http's entry point: it opens the socket, prepares the process and runs the gateway. */
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "http/options.h"
#include "http/serve.h"

/* Resolves HOST:PORT or [HOST]:PORT, or exits. With no host it is loopback. */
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

static bool is_loopback(const struct sockaddr *address)
{
    if (address->sa_family == AF_INET)
        return ntohl(((const struct sockaddr_in *)address)->sin_addr.s_addr) >> 24 ==
               IN_LOOPBACKNET;
    const struct in6_addr *own = &((const struct sockaddr_in6 *)address)->sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(own) ||
           (IN6_IS_ADDR_V4MAPPED(own) && own->s6_addr[12] == IN_LOOPBACKNET);
}

static int listen_on(const char *address, struct site *site)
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
    site->is_loopback = is_loopback(found->ai_addr);
    bool brackets = found->ai_family == AF_INET6;
    log_line("listening on http://%s%s%s:%s", brackets ? "[" : "", host, brackets ? "]" : "", port);
    freeaddrinfo(found);
    return fd;
}

static void prepare_process(void)
{
    /* Fill closed standard streams, or a socket would take one's number and be sent the log. */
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
    static struct options options;
    options = options_parse(argc, argv);
    prepare_process();
    struct blurd_error error;
    int listener = listen_on(options.address, &options.site);
    if (gateway_run(listener, options.limits, options.site, options.daemon, &error))
        return EXIT_SUCCESS;
    log_line("%s", error.message);
    return error.code == BLURD_ERROR_INVALID ? EXIT_USAGE : EXIT_FAILURE;
}
