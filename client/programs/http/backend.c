/* Keeps a connection to a daemon, and probes its health. */
#include "http/backend.h"

#include <sys/epoll.h>

/* The intervals between probes, and between tries at connecting. */
#define PROBE_MS 500
#define RECONNECT_MS 250
/* A probe that is unanswered for LATE_MS makes the gateway unhealthy. After HUNG_MS the daemon is
 * given up. */
#define LATE_MS 2000
#define HUNG_MS 6000

static void on_probed(void *user, const struct blurd_result *result)
{
    struct probe *probe = user;
    probe->in_flight = false;
    probe->backend->has_answered |= !result->error;
    blurd_buffer_destroy(result->created);
    /* A daemon that refuses because it is full is still working. */
    if (!result->error || result->error->code == BLURD_ERROR_BUSY)
        probe->failure.code = BLURD_OK;
    /* A missed deadline does not fail a healthy probe either: a hung daemon could not have reported
     * it. */
    else if (result->error->code != BLURD_ERROR_DEADLINE || probe->failure.code)
        probe->failure = *result->error;
}

static void send_probe(struct probe *probe)
{
    struct backend *backend = probe->backend;
    struct blurd_request request = {.size = sizeof request,
                                    .input = backend->pixel,
                                    .format = probe->format,
                                    .deadline_ms = probe == &backend->codec ? HUNG_MS : LATE_MS / 2,
                                    .independent = true};
    if (probe->in_flight || now_ms() - probe->sent < PROBE_MS)
        return;
    probe->sent = now_ms();
    probe->in_flight = blurd_submit(backend->blurd, &request, on_probed, probe, &probe->failure);
}

void backend_finish(struct backend *backend)
{
    struct blurd *blurd = backend->blurd;
    if (!blurd)
        return;
    backend->blurd = NULL;
    backend->effects = backend->encoders = NULL;
    epoll_ctl(backend->poll_set, EPOLL_CTL_DEL, blurd_fd(blurd), NULL);
    blurd_disconnect(blurd);
    blurd_buffer_destroy(backend->pixel);
    backend->pixel = NULL;
}

static void connect_anew(struct backend *backend)
{
    backend->connected = now_ms();
    backend->has_answered = false;
    struct probe fresh = {backend, BLURD_FORMAT_RGBA8,
                          .failure = {BLURD_ERROR_BUSY, "the daemon is starting"}};
    backend->pixels = backend->codec = fresh;
    backend->codec.format = BLURD_FORMAT_PNG;
    backend->blurd = blurd_connect(&backend->options, &backend->lost);
    if (!backend->blurd)
        return;
    backend->pixel = blurd_buffer_create(backend->blurd, 1, 1, BLURD_FORMAT_RGBA8,
                                         BLURD_ALPHA_OPAQUE, &backend->lost);
    if (!backend->pixel || epoll_ctl(backend->poll_set, EPOLL_CTL_ADD, blurd_fd(backend->blurd),
                                     &(struct epoll_event){.events = EPOLLIN, .data.fd = -1}) < 0)
        backend_finish(backend);
}

bool backend_init(struct backend *backend, struct blurd_options options, int poll_set,
                  struct blurd_error *error)
{
    options.nonblocking = true;
    options.timeout_ms = LATE_MS;
    *backend = (struct backend){.options = options, .poll_set = poll_set};
    connect_anew(backend);
    *error = backend->lost;
    if (!backend->blurd && error->code != BLURD_ERROR_INVALID)
        log_line("cannot render: %s", error->message);
    return backend->blurd || error->code != BLURD_ERROR_INVALID;
}

static int64_t silence_ms(const struct backend *backend)
{
    return backend->pixels.in_flight ? now_ms() - backend->pixels.sent : 0;
}

const char *backend_trouble(const struct backend *backend)
{
    if (!backend->blurd)
        return backend->lost.message;
    if (silence_ms(backend) > LATE_MS)
        return "the daemon does not answer";
    if (backend->pixels.failure.code)
        return backend->pixels.failure.message;
    return backend->codec.failure.code ? backend->codec.failure.message : NULL;
}

bool backend_describe(struct backend *backend, struct blurd_error *error)
{
    if (!backend->blurd)
        return fail(error, BLURD_ERROR_NO_DAEMON, "%s", backend->lost.message);
    /* Once the codec has answered its probe, the daemon knows its formats, and this does not wait.
     */
    const struct blurd_error *failure =
        backend->pixels.failure.code ? &backend->pixels.failure : &backend->codec.failure;
    if (!backend->effects && !failure->code &&
        (backend->encoders = blurd_describe_encoders(backend->blurd, NULL)))
        backend->effects = blurd_describe(backend->blurd, NULL);
    return backend->effects || fail(error, BLURD_ERROR_NO_DAEMON, "%s",
                                    failure->code ? failure->message : "the daemon is starting");
}

static bool is_alive(struct backend *backend)
{
    if (!blurd_dispatch(backend->blurd, &backend->lost))
        return false;
    /* A daemon that has never answered may have a GL driver to start. */
    int timeout_ms = backend->has_answered ? HUNG_MS : 5 * HUNG_MS;
    return silence_ms(backend) <= timeout_ms ||
           fail(&backend->lost, BLURD_ERROR_TIMEOUT, "the daemon did not answer for %d seconds",
                timeout_ms / 1000);
}

void backend_run(struct backend *backend)
{
    if (backend->blurd && !is_alive(backend)) {
        /* A daemon that fails again and again is logged only once. */
        if (backend->has_answered || !backend->losses)
            log_line("replacing the daemon: %s", backend->lost.message);
        backend->losses++;
        backend_finish(backend);
    }
    if (!backend->blurd && now_ms() - backend->connected >= RECONNECT_MS)
        connect_anew(backend);
    backend_describe(backend, &(struct blurd_error){0});
    if (backend->blurd) {
        send_probe(&backend->pixels);
        send_probe(&backend->codec);
    }
    const char *trouble = backend_trouble(backend);
    if (backend->was_healthy != !trouble)
        log_line("%s%s", trouble ? "cannot render: " : "ready", trouble ? trouble : "");
    backend->was_healthy = !trouble;
}
