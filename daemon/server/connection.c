#include "server/connection.h"

#include "server/replies.h"
#include "server/streams.h"
#include "server/validate.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* With this many renders unanswered, the socket is not read, and the client's sends back up. */
#define MOST_IN_FLIGHT 256
/* Requests read before other connections get a turn. */
#define READ_BURST 16

struct request {
    TAILQ_ENTRY(request) link;
    struct connection *connection;
    uint64_t id;
    uint64_t deadline; /* on the loop's clock, or 0 */
    struct job job;
};

enum connection_state {
    CONNECTION_OPEN,
    CONNECTION_DRAINING, /* nothing more is read */
    CONNECTION_ABORTING, /* its jobs are cancelled, and replies that do not fit are dropped */
    CONNECTION_LOST,     /* the same, with no replies at all */
    CONNECTION_CLOSED,
};

struct connection {
    LIST_ENTRY(connection) link;
    struct connection_set *set;
    enum connection_state state;
    uv_poll_t poll;
    int events; /* that `poll` waits for */
    bool half_closed;
    uv_timer_t deadlines;
    struct runner_share share;
    struct channel channel;
    uint32_t version; /* 0 until the Hello */
    struct buffer_table buffers;
    struct stream_table streams;
    TAILQ_HEAD(, request) requests; /* renders, oldest first */
    int in_flight;
};

/* Takes the result of sending. A client that misses a reply would wait for ever. */
static void sent(struct connection *connection, int status)
{
    if (status && connection->state < CONNECTION_LOST)
        connection->state = CONNECTION_LOST;
}

static void complete(struct request *request)
{
    struct connection *connection = request->connection;
    struct channel *channel = &connection->channel;
    const struct job *job = &request->job;
    if (connection->state != CONNECTION_LOST)
        sent(connection, job->error.code ? reply_error(channel, request->id, &job->error)
                                         : reply_rendered(channel, request->id, job));
    TAILQ_REMOVE(&connection->requests, request, link);
    connection->in_flight--;
    job_finish(&request->job);
    free(request);
}

static void update(struct connection *connection);

static void on_job_done(struct job *job)
{
    struct request *request = container_of(job, struct request, job);
    struct connection *connection = request->connection;
    complete(request);
    update(connection);
}

static bool must_wait(const struct request *request)
{
    const struct request *earlier = TAILQ_FIRST(&request->connection->requests);
    while (earlier != request && !job_conflicts(&earlier->job, &request->job))
        earlier = TAILQ_NEXT(earlier, link);
    return earlier != request;
}

static void start_jobs(struct connection *connection)
{
    for (struct request *request = TAILQ_FIRST(&connection->requests), *next; request;
         request = next) {
        next = TAILQ_NEXT(request, link);
        if (request->job.stage == JOB_NEW && !must_wait(request) &&
            !job_start(&request->job, connection->set->renderer, &connection->share, on_job_done))
            complete(request);
    }
}

static void cancel(struct request *request, enum error_code code, const char *why)
{
    request->deadline = 0;
    if (!job_cancel(&request->job, code, why))
        complete(request);
}

/* All of them, for an id of 0. */
static void cancel_jobs(struct connection *connection, uint64_t id, const char *why)
{
    for (struct request *request = TAILQ_FIRST(&connection->requests), *next; request;
         request = next) {
        next = TAILQ_NEXT(request, link);
        if (!id || request->id == id)
            cancel(request, ERROR_CANCELLED, why);
    }
}

static void on_deadline(uv_timer_t *timer)
{
    struct connection *connection = container_of(timer, struct connection, deadlines);
    for (struct request *request = TAILQ_FIRST(&connection->requests), *next; request;
         request = next) {
        next = TAILQ_NEXT(request, link);
        if (request->deadline && request->deadline <= uv_now(timer->loop))
            cancel(request, ERROR_DEADLINE, "the request's deadline has passed");
    }
    update(connection);
}

static void watch_deadlines(struct connection *connection)
{
    uint64_t first = UINT64_MAX, now = uv_now(connection->set->loop);
    const struct request *request;
    TAILQ_FOREACH (request, &connection->requests, link) {
        // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it cannot follow TAILQ_REMOVE
        if (request->deadline && request->deadline < first)
            first = request->deadline;
    }
    if (first == UINT64_MAX)
        uv_timer_stop(&connection->deadlines);
    else
        uv_timer_start(&connection->deadlines, on_deadline, first > now ? first - now : 0, 0);
}

static bool join_stream(struct connection *connection, struct job *job, uint32_t id,
                        struct error *error)
{
    struct stream *stream = id ? stream_table_open(&connection->streams, id, error) : NULL;
    if (stream)
        job->stream = stream_retain(stream);
    return stream || !id;
}

static bool queue_render(struct connection *connection, const Blurd__Request *message,
                         struct fd_list *fds, struct error *error)
{
    struct request *request = malloc(sizeof *request);
    if (!request)
        return fail_memory(error);
    request->connection = connection;
    request->id = message->id;
    /* The clock is rounded down, and a deadline must not come early. */
    uint32_t patience = message->render->deadline_ms;
    request->deadline = patience ? uv_now(connection->set->loop) + patience + 1 : 0;
    job_init(&request->job);
    if (!validate_render(&request->job, message->render, &connection->buffers, fds, error) ||
        !join_stream(connection, &request->job, message->render->stream, error)) {
        job_finish(&request->job);
        free(request);
        return false;
    }
    TAILQ_INSERT_TAIL(&connection->requests, request, link);
    connection->in_flight++;
    return true;
}

static bool greet(struct connection *connection, const Blurd__Request *message, struct error *error)
{
    if (connection->version)
        return fail(error, ERROR_PROTOCOL, "the version is settled already");
    if (!message->hello->version)
        return fail(error, ERROR_PROTOCOL, "there is no protocol version 0; this daemon speaks %d",
                    PROTOCOL_VERSION);
    connection->version = PROTOCOL_VERSION;
    sent(connection, reply_hello(&connection->channel, message->id, connection->version));
    return true;
}

/* On success the request has been answered or queued. */
static bool handle(struct connection *connection, const Blurd__Request *message,
                   struct fd_list *fds, struct error *error)
{
    struct channel *channel = &connection->channel;
    if (!message->id)
        return fail(error, ERROR_PROTOCOL, "the request has no id");
    if (message->body_case == BLURD__REQUEST__BODY_HELLO)
        return greet(connection, message, error);
    if (!connection->version)
        return fail(error, ERROR_PROTOCOL, "the first request must be a Hello");

    switch (message->body_case) {
    case BLURD__REQUEST__BODY_RENDER:
        return queue_render(connection, message, fds, error);
    case BLURD__REQUEST__BODY_DESCRIBE:
        sent(connection, reply_description(channel, message->id));
        return true;
    case BLURD__REQUEST__BODY_INFO:
        sent(connection,
             reply_info(channel, message->id, runner_executor(connection->set->renderer->runner)));
        return true;
    case BLURD__REQUEST__BODY_ADD_BUFFER:
        if (!buffer_table_add(&connection->buffers, message->add_buffer, fds, error))
            return false;
        break;
    case BLURD__REQUEST__BODY_RELEASE_BUFFER:
        if (!buffer_table_release(&connection->buffers, message->release_buffer->buffer, error))
            return false;
        break;
    case BLURD__REQUEST__BODY_RELEASE_STREAM:
        stream_table_release(&connection->streams, message->release_stream->stream);
        break;
    case BLURD__REQUEST__BODY_CANCEL:
        if (message->cancel->request)
            cancel_jobs(connection, message->cancel->request, "the request was cancelled");
        break;
    default:
        return fail(error, ERROR_PROTOCOL, "the request is of no kind that this daemon knows");
    }
    sent(connection, reply_done(channel, message->id));
    return true;
}

/* Returns whether there was a packet. */
static bool read_request(struct connection *connection)
{
    ProtobufCMessage *message;
    struct fd_list fds;
    struct error error;
    uint64_t id = 0;
    bool handled = false;
    switch (channel_receive(&connection->channel, &blurd__request__descriptor, &message, &fds)) {
    case RECEIVED_END:
        connection->state = CONNECTION_DRAINING;
        return false;
    case RECEIVED_NOTHING:
        return false;
    case RECEIVED_MALFORMED:
        error_set(&error, ERROR_PROTOCOL, "the packet is malformed: it is no blurd.Request");
        break;
    case RECEIVED_OVERSIZED:
        error_set(&error, ERROR_LIMIT, "the packet is past the limit of %d bytes",
                  CHANNEL_MAX_PACKET);
        break;
    case RECEIVED_MESSAGE:
        id = ((Blurd__Request *)message)->id;
        handled = handle(connection, (Blurd__Request *)message, &fds, &error);
        protobuf_c_message_free_unpacked(message, NULL);
        fd_list_close(&fds);
        break;
    }
    if (!handled)
        sent(connection, reply_error(&connection->channel, id, &error));
    return true;
}

static bool wants_requests(const struct connection *connection)
{
    return connection->state == CONNECTION_OPEN && connection->in_flight < MOST_IN_FLIGHT &&
           !channel_has_queued(&connection->channel);
}

/* A client that has only shut down its sending side still wants its replies. */
static bool has_hung_up(const struct connection *connection)
{
    return poll(&(struct pollfd){.fd = connection->channel.fd}, 1, 0) > 0;
}

static void on_poll(uv_poll_t *poll, int status, int events)
{
    struct connection *connection = container_of(poll, struct connection, poll);
    connection->half_closed |= (events & UV_DISCONNECT) != 0;
    if (status < 0 || (connection->half_closed && has_hung_up(connection)))
        connection->state = CONNECTION_LOST;
    else
        sent(connection, channel_flush(&connection->channel));
    for (int i = 0; i < READ_BURST && wants_requests(connection) && read_request(connection); i++)
        continue;
    update(connection);
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = container_of(handle, struct connection, deadlines);
    struct connection_set *set = connection->set;
    LIST_REMOVE(connection, link);
    channel_finish(&connection->channel);
    buffer_table_finish(&connection->buffers);
    stream_table_finish(&connection->streams);
    free(connection);
    set->closed(set);
}

static void on_poll_closed(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&container_of(handle, struct connection, poll)->deadlines, on_closed);
}

/* Does whatever the connection's state now calls for. */
static void update(struct connection *connection)
{
    if (connection->state == CONNECTION_CLOSED)
        return;
    if (connection->state < CONNECTION_ABORTING)
        start_jobs(connection);
    bool ending = connection->state >= CONNECTION_ABORTING;
    if (ending)
        cancel_jobs(connection, 0, "the daemon is shutting down");
    watch_deadlines(connection);

    bool queued = channel_has_queued(&connection->channel);
    if (connection->state != CONNECTION_OPEN && !connection->in_flight && (ending || !queued)) {
        connection->state = CONNECTION_CLOSED;
        uv_close((uv_handle_t *)&connection->poll, on_poll_closed);
        return;
    }
    int events = (connection->half_closed ? 0 : UV_DISCONNECT) |
                 (wants_requests(connection) ? UV_READABLE : 0) | (queued ? UV_WRITABLE : 0);
    if (ending)
        uv_poll_stop(&connection->poll);
    else if (events != connection->events)
        uv_poll_start(&connection->poll, events, on_poll);
    connection->events = events;
}

bool connection_open(struct connection_set *set, int socket)
{
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection || uv_poll_init(set->loop, &connection->poll, socket) < 0) {
        free(connection);
        close(socket);
        return false;
    }
    connection->set = set;
    uv_timer_init(set->loop, &connection->deadlines);
    connection->buffers.runner = set->renderer->runner;
    connection->streams.discard = runner_sink(set->renderer->runner);
    channel_init(&connection->channel, socket);
    TAILQ_INIT(&connection->requests);
    LIST_INSERT_HEAD(&set->all, connection, link);
    update(connection);
    return true;
}

static void move_all_to(struct connection_set *set, enum connection_state state)
{
    struct connection *connection;
    LIST_FOREACH (connection, &set->all, link) {
        if (connection->state < state)
            connection->state = state;
        update(connection);
    }
}

void connections_drain(struct connection_set *set)
{
    move_all_to(set, CONNECTION_DRAINING);
}

void connections_abort(struct connection_set *set)
{
    move_all_to(set, CONNECTION_ABORTING);
}
