/* Runs libmicrohttpd, the fetches and the daemon's connection in one loop, and drains at the
 * end. */
#include "http/serve.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "http/exchange.h"
#include "http/presets.h"
#include "http/render.h"

#define TICK_MS 100 /* the longest wait between checks of timeouts and of the daemon */
/* While draining, a request may already be on its way over a connection that looks idle. */
#define DRAIN_IDLE_MS 500
/* This many connections past --max-connections are accepted, to be told so with a 503. */
#define SURPLUS_CONNECTIONS 64
/* A connection's buffer, which holds a request's line and headers, and is the size of one read. */
#define CONNECTION_BYTES ((size_t)128 << 10)

static void *on_target(void *user, const char *target, struct MHD_Connection *connection)
{
    (void)user;
    struct peer *peer =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (peer) {
        free(peer->target);
        peer->target = strdup(target);
    }
    return NULL;
}

static void on_connection(void *user, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode code)
{
    struct gateway *gateway = user;
    struct peer *peer = *context;
    if (code == MHD_CONNECTION_NOTIFY_STARTED && (*context = peer = calloc(1, sizeof *peer))) {
        peer->fd =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        peer->since = now_ms();
        LIST_INSERT_HEAD(&gateway->peers, peer, link);
        peer->surplus = ++gateway->peer_count > gateway->limits.connections;
    } else if (peer) {
        LIST_REMOVE(peer, link);
        gateway->peer_count--;
        free(peer->target);
        free(peer);
    }
}

/* Closes connections that have run out of time. libmicrohttpd's own timeout is for silence, which a
 * client that trickles never reaches. */
static void drop_slow_peers(const struct gateway *gateway)
{
    int64_t now = now_ms();
    const struct peer *peer;
    LIST_FOREACH (peer, &gateway->peers, link) {
        bool idle = (gateway->draining || peer->surplus) && !peer->in_request;
        /* libmicrohttpd does not watch a suspended connection, so check here for a hang-up. */
        if (peer->waiting && poll(&(struct pollfd){peer->fd, POLLRDHUP, 0}, 1, 0) > 0)
            render_abandon(peer->waiting);
        if (!peer->waiting &&
            now - peer->since > (idle ? DRAIN_IDLE_MS : (int64_t)gateway->limits.timeout_ms))
            shutdown(peer->fd, SHUT_RDWR);
    }
}

static void begin_draining(struct gateway *gateway, struct MHD_Daemon *server)
{
    /* Accept what the kernel has queued first, since closing the socket would reset those
     * connections. */
    MHD_run(server);
    close(MHD_quiesce_daemon(server));
    gateway->draining = true;
    log_line("draining %d connections", (int)gateway->peer_count);
}

/* Fails if the daemon, once it answers, finds fault with the presets. */
static bool serve(struct gateway *gateway, struct MHD_Daemon *server, int signals,
                  struct blurd_error *error)
{
    json_t *unchecked = gateway->site.presets;
    for (int64_t swept = 0; !gateway->draining || gateway->peer_count;) {
        backend_run(&gateway->backend);
        if (unchecked && gateway->backend.effects) {
            if (!presets_check(unchecked, gateway->backend.blurd, error))
                return false;
            unchecked = NULL;
        }
        fetches_run(gateway);
        MHD_run(server);
        if (now_ms() - swept >= TICK_MS) {
            drop_slow_peers(gateway);
            swept = now_ms();
        }

        MHD_UNSIGNED_LONG_LONG wait = TICK_MS;
        MHD_get_timeout(server, &wait);
        curl_multi_poll(gateway->fetches,
                        &(struct curl_waitfd){gateway->backend.poll_set, CURL_WAIT_POLLIN, 0}, 1,
                        wait < TICK_MS ? (int)wait : TICK_MS, NULL);
        struct signalfd_siginfo signal;
        if (read(signals, &signal, sizeof signal) < 0)
            continue;
        if (gateway->draining)
            break;
        begin_draining(gateway, server);
    }
    return true;
}

static bool watch(int poll_set, int fd)
{
    return epoll_ctl(poll_set, EPOLL_CTL_ADD, fd,
                     &(struct epoll_event){.events = EPOLLIN, .data.fd = fd}) == 0;
}

bool gateway_run(int listener, struct gateway_limits limits, struct site site,
                 struct blurd_options daemon, struct blurd_error *error)
{
    static struct gateway gateway;
    gateway.limits = limits;
    gateway.site = site;
    gateway.fetches = curl_multi_init();
    sigset_t blocked;
    sigprocmask(SIG_BLOCK, NULL, &blocked);
    int poll_set = epoll_create1(EPOLL_CLOEXEC),
        signals = signalfd(-1, &blocked, SFD_CLOEXEC | SFD_NONBLOCK);
    struct MHD_Daemon *server = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, exchange_continue, &gateway,
        MHD_OPTION_LISTEN_SOCKET, listener, MHD_OPTION_CONNECTION_LIMIT,
        (unsigned)limits.connections + SURPLUS_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        CONNECTION_BYTES, MHD_OPTION_NOTIFY_CONNECTION, on_connection, &gateway,
        MHD_OPTION_NOTIFY_COMPLETED, exchange_end, &gateway, MHD_OPTION_URI_LOG_CALLBACK, on_target,
        NULL, MHD_OPTION_END);

    bool started =
        (server && gateway.fetches && watch(poll_set, signals) &&
         watch(poll_set, MHD_get_daemon_info(server, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd)) ||
        fail(error, BLURD_ERROR_RESOURCES, "cannot start serving: %s", strerror(errno));
    started = started && backend_init(&gateway.backend, daemon, poll_set, error) &&
              serve(&gateway, server, signals, error);
    const struct peer *peer;
    LIST_FOREACH (peer, &gateway.peers, link) {
        if (peer->waiting)
            render_abandon(peer->waiting);
    }
    backend_finish(&gateway.backend);
    curl_multi_cleanup(gateway.fetches);
    if (server)
        MHD_stop_daemon(server);
    close(signals);
    close(poll_set);
    return started;
}
