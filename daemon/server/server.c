/* Starts the daemon's parts, accepts clients, and drains them on a signal. */
#include "server/server.h"

#include "base/log.h"
#include "base/reclaim.h"
#include "server/connection.h"
#include "server/listener.h"
#include "server/upkeep.h"

#include <errno.h>
#include <systemd/sd-daemon.h>

/* How long the requests under way at a SIGTERM get to finish. */
#define DRAIN_MILLISECONDS 2000
/* How long to stop accepting when there is no fd for a new client. */
#define PAUSE_MILLISECONDS 100

struct server {
    uv_loop_t loop;
    struct listener listener;
    struct renderer renderer;
    struct connection_set connections;
    struct upkeep upkeep;
    uv_poll_t accepting;
    uv_timer_t timer;
    uv_signal_t signals[2];
    bool ends_when_idle;
};

static void on_acceptable(uv_poll_t *poll, int status, int events);

static void resume_accepting(uv_timer_t *timer)
{
    uv_poll_start(&container_of(timer, struct server, timer)->accepting, UV_READABLE,
                  on_acceptable);
}

static void on_acceptable(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    struct server *server = container_of(poll, struct server, accepting);
    int socket = accept4(server->listener.fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (socket >= 0) {
        connection_open(&server->connections, socket);
    } else if (errno != EAGAIN && errno != ECONNABORTED) {
        uv_poll_stop(poll);
        uv_timer_start(&server->timer, resume_accepting, PAUSE_MILLISECONDS, 0);
    }
}

static void stop_if_idle(struct connection_set *set)
{
    struct server *server = container_of(set, struct server, connections);
    if (server->ends_when_idle && LIST_EMPTY(&set->all))
        uv_stop(&server->loop);
}

static void on_drain_over(uv_timer_t *timer)
{
    connections_abort(&container_of(timer, struct server, timer)->connections);
}

static void on_signal(uv_signal_t *signal, int number)
{
    (void)number;
    struct server *server = signal->data;
    bool again = server->ends_when_idle;
    if (server->listener.fd >= 0) {
        sd_notify(0, "STOPPING=1");
        uv_close((uv_handle_t *)&server->accepting, NULL);
        listener_close(&server->listener);
    }
    server->ends_when_idle = true;
    uv_timer_start(&server->timer, on_drain_over, again ? 0 : DRAIN_MILLISECONDS, 0);
    connections_drain(&server->connections);
    stop_if_idle(&server->connections);
}

static void announce(const struct server *server)
{
    const struct backends *backends = runner_backends(server->renderer.runner);
    const struct executor *executor = backends_main(backends);
    const char *reason = backends_why_no_gpu(backends);
    sd_notifyf(0, "READY=1\nSTATUS=%s backend (%s)", executor->name, executor->device);
    log_event(LOG_INFO, "ready", NULL, "listening on %s with the %s backend (%s)%s%s",
              server->listener.address.sun_path, executor->name, executor->device,
              reason ? ", since " : "", reason ? reason : "");
}

static bool start(struct server *server, const struct server_options *options, struct error *error)
{
    static const int numbers[] = {SIGTERM, SIGINT};
    uv_timer_init(&server->loop, &server->timer);
    admission_init(&server->renderer.admission, &server->loop);
    planner_init(&server->renderer.planner, &server->loop);
    for (int i = 0; i < COUNT_OF(numbers); i++) {
        uv_signal_init(&server->loop, &server->signals[i]);
        server->signals[i].data = server;
        uv_signal_start(&server->signals[i], on_signal, numbers[i]);
    }
    if (options->private_fd < 0 && !listener_open(&server->listener, options->socket, error))
        return false;

    reclaim_start();
    server->renderer.loop = &server->loop;
    server->renderer.runner =
        runner_create(&server->loop, &options->runner, options->private_fd >= 0, error);
    if (!server->renderer.runner)
        return false;
    server->renderer.codecs = codec_pool_create(&server->loop, options->runner.threads, error);
    if (!server->renderer.codecs)
        return false;

    server->connections = (struct connection_set){.loop = &server->loop,
                                                  .renderer = &server->renderer,
                                                  .stats.started = uv_hrtime(),
                                                  .closed = stop_if_idle};
    upkeep_start(&server->upkeep, &server->renderer, options->private_fd < 0);
    if (options->private_fd >= 0) {
        server->ends_when_idle = true;
        return connection_open(&server->connections, options->private_fd) ||
               fail(error, ERROR_INVALID, "fd %d is not a socket", options->private_fd);
    }
    if (uv_poll_init(&server->loop, &server->accepting, server->listener.fd) < 0)
        return fail_memory(error);
    uv_poll_start(&server->accepting, UV_READABLE, on_acceptable);
    announce(server);
    return true;
}

bool server_run(const struct server_options *options, struct error *error)
{
    struct server server = {.listener.fd = -1};
    int status = uv_loop_init(&server.loop);
    if (status < 0)
        return fail(error, ERROR_RESOURCES, "cannot start the event loop: %s", uv_strerror(status));

    bool started = start(&server, options, error);
    if (started)
        uv_run(&server.loop, UV_RUN_DEFAULT);

    listener_close(&server.listener);
    if (server.renderer.codecs)
        codec_pool_close(server.renderer.codecs);
    if (server.renderer.runner)
        runner_close(server.renderer.runner);
    upkeep_close(&server.upkeep);
    uv_close((uv_handle_t *)&server.renderer.admission.caller, NULL);
    uv_close((uv_handle_t *)&server.timer, NULL);
    for (int i = 0; i < COUNT_OF(server.signals); i++)
        uv_close((uv_handle_t *)&server.signals[i], NULL);
    uv_run(&server.loop, UV_RUN_DEFAULT);
    uv_loop_close(&server.loop);
    return started;
}
