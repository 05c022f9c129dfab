/* A connection's state machine: it reads and dispatches requests, and tracks unread replies. */
#include "server/connection.h"

#include "base/log.h"
#include "server/replies.h"
#include "server/requests.h"

#include <errno.h>
#include <linux/sockios.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

/* Requests read before other connections get a turn. */
#define READ_BURST 4
/* In bytes: what a reply is charged while it waits to be sent, and a result on top of its size. */
#define REPLY_BYTES 1024
#define RESULT_BYTES 4096
/* No event says that a client has read all that it was sent, so the socket is polled this often. */
#define UNREAD_POLL_MS 20

enum connection_state {
    CONNECTION_OPEN,
    CONNECTION_DRAINING, /* nothing more is read */
    CONNECTION_ABORTING, /* its jobs are cancelled, and replies that do not fit are dropped */
    CONNECTION_LOST,     /* like ABORTING, but with no replies at all */
    CONNECTION_CLOSED,
};

struct connection {
    LIST_ENTRY(connection) link;
    struct connection_set *set;
    enum connection_state state;
    uv_poll_t poll;
    int events; /* the events that `poll` waits for */
    bool half_closed;
    uv_timer_t timer;
    struct ucred peer;
    struct channel channel;
    uint32_t version; /* 0 until the Hello */
    struct request_queue queue;
    /* Asks the codec what it can write, for a `describe`. No request is read meanwhile. */
    struct codec_task survey;
    uint64_t survey_request; /* the id of that `describe`, or 0 */
    struct charge own;
    struct charge unread; /* the user's charge for replies and results that may be unread */
    int64_t unread_bytes; /* the size of those results */
};

/* Handles the status of sending a reply. A failure ends the connection, since a client that misses
 * a reply would wait for ever. */
static void sent(struct connection *connection, int status)
{
    if (status && connection->state < CONNECTION_LOST)
        connection->state = CONNECTION_LOST;
    if (channel_has_queued(&connection->channel))
        charge_force(&connection->unread, memory_amount(REPLY_BYTES));
}

static void refuse(struct connection *connection, uint64_t id, const struct error *error)
{
    static const int priorities[ERROR_DEADLINE + 1] = {[ERROR_INTERNAL] = LOG_ERR,
                                                       [ERROR_RESOURCES] = LOG_WARNING,
                                                       [ERROR_LIMIT] = LOG_NOTICE,
                                                       [ERROR_BUSY] = LOG_NOTICE,
                                                       [ERROR_PROTOCOL] = LOG_NOTICE};
    log_event(priorities[error->code] ? priorities[error->code] : LOG_DEBUG, "refused",
              &connection->peer, "%s", error->message);
    connection->set->stats.errors[error->code]++;
    if (connection->state != CONNECTION_LOST)
        sent(connection, reply_error(&connection->channel, id, error));
}

static void answer(struct request_queue *queue, uint64_t id, const struct job *job)
{
    struct connection *connection = container_of(queue, struct connection, queue);
    if (job->error.code) {
        refuse(connection, id, &job->error);
        return;
    }
    if (connection->state == CONNECTION_LOST)
        return;
    int status = reply_rendered(&connection->channel, id, job);
    if (status == EMFILE || status == ENFILE || status == ETOOMANYREFS)
        refuse(connection, id,
               &(struct error){ERROR_RESOURCES, "the daemon is out of file descriptors"});
    else
        sent(connection, status);
    for (int i = 0; !job->target && i < job->output_count; i++) {
        struct stat result = {0};
        const struct buffer *buffer =
            job->outputs[i].file ? job->outputs[i].file : job->outputs[i].pixels;
        if (buffer)
            fstat(buffer->fd, &result);
        connection->unread_bytes += result.st_size;
        admission_note_unread(&queue->renderer->admission, &queue->owner.shares.admission,
                              result.st_size);
        charge_force(&connection->unread,
                     (struct amounts){
                         {[RESOURCE_FDS] = 1, [RESOURCE_MEMORY] = result.st_size + RESULT_BYTES}});
    }
}

static void update(struct connection *connection);

static void on_queue_changed(struct request_queue *queue)
{
    update(container_of(queue, struct connection, queue));
}

static void on_timer(uv_timer_t *timer)
{
    update(container_of(timer, struct connection, timer));
}

static void forget_unread(struct connection *connection)
{
    charge_release(&connection->unread);
    admission_note_unread(&connection->set->renderer->admission,
                          &connection->queue.owner.shares.admission, -connection->unread_bytes);
    connection->unread_bytes = 0;
}

static bool has_unread(const struct connection *connection)
{
    return connection->unread.amounts.of[RESOURCE_MEMORY];
}

static void check_unread(struct connection *connection)
{
    int in_socket = 0;
    if (has_unread(connection) && !channel_has_queued(&connection->channel) &&
        ioctl(connection->channel.fd, SIOCOUTQ, &in_socket) <= 0 && !in_socket)
        forget_unread(connection);
}

/* Ends the requests that are past their deadlines, starts those that may start, and sets the timer
 * for the next call. */
static void tend_queue(struct connection *connection)
{
    uint64_t now = uv_now(connection->set->loop), next = request_queue_expire(&connection->queue);
    check_unread(connection);
    if (connection->state < CONNECTION_ABORTING && request_queue_start(&connection->queue))
        next = now + 1;
    if (has_unread(connection) && next > now + UNREAD_POLL_MS)
        next = now + UNREAD_POLL_MS;
    if (next == UINT64_MAX)
        uv_timer_stop(&connection->timer);
    else
        uv_timer_start(&connection->timer, on_timer, next - now, 0);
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

static void on_surveyed(struct codec_task *task, const struct error *error)
{
    struct connection *connection = container_of(task, struct connection, survey);
    uint64_t id = connection->survey_request;
    connection->survey_request = 0;
    /* With no codec that can run, there is nothing to list. */
    if (error && error->code != ERROR_UNSUPPORTED)
        refuse(connection, id, error);
    else
        sent(connection,
             reply_description(&connection->channel, id,
                               codec_pool_encodings(connection->set->renderer->codecs)));
    update(connection);
}

static void describe(struct connection *connection, const Blurd__Request *message)
{
    struct codec_pool *codecs = connection->set->renderer->codecs;
    uint32_t encodings = message->effects_only ? 0 : codec_pool_encodings(codecs);
    if (encodings || message->effects_only) {
        sent(connection, reply_description(&connection->channel, message->id, encodings));
        return;
    }
    connection->survey_request = message->id;
    connection->survey = (struct codec_task){.owner = &connection->queue.owner.shares.codec,
                                             .operation = CODEC_SURVEY,
                                             .done = on_surveyed};
    codec_submit(codecs, &connection->survey);
}

/* Dispatches one request. On success it has been answered or queued. */
static bool handle(struct connection *connection, const Blurd__Request *message,
                   struct fd_list *fds, struct error *error)
{
    struct channel *channel = &connection->channel;
    size_t size = protobuf_c_message_get_packed_size(&message->base);
    if (size > (size_t)limit_of(LIMIT_PACKET))
        return fail_limit(error, ERROR_LIMIT, LIMIT_PACKET, "the packet has %zu bytes,", size);
    if (!message->id)
        return fail(error, ERROR_PROTOCOL, "the request has no id");
    if (message->body_case == BLURD__REQUEST__BODY_HELLO)
        return greet(connection, message, error);
    if (!connection->version)
        return fail(error, ERROR_PROTOCOL, "the first request must be a Hello");

    switch (message->body_case) {
    case BLURD__REQUEST__BODY_RENDER:
        return request_queue_add(&connection->queue, message, fds, error);
    case BLURD__REQUEST__BODY_STATS:
        sent(connection, reply_stats(channel, message->id, &connection->set->stats));
        return true;
    case BLURD__REQUEST__BODY_DESCRIBE:
        describe(connection, message);
        return true;
    case BLURD__REQUEST__BODY_INFO:
        sent(connection,
             reply_info(channel, message->id, runner_backends(connection->set->renderer->runner)));
        return true;
    case BLURD__REQUEST__BODY_ADD_BUFFER:
        if (!buffer_table_add(&connection->queue.buffers, message->add_buffer, fds, error))
            return false;
        break;
    case BLURD__REQUEST__BODY_RELEASE_BUFFER:
        if (!buffer_table_release(&connection->queue.buffers, message->release_buffer->buffer,
                                  error))
            return false;
        break;
    case BLURD__REQUEST__BODY_RELEASE_STREAM:
        stream_table_release(&connection->queue.streams, message->release_stream->stream);
        break;
    case BLURD__REQUEST__BODY_MISSED_FRAMES:
        connection->set->stats.missed_frames += message->missed_frames->count;
        break;
    case BLURD__REQUEST__BODY_CANCEL:
        if (message->cancel->request)
            request_queue_cancel(&connection->queue, message->cancel->request,
                                 "the request was cancelled");
        break;
    default:
        return fail(error, ERROR_PROTOCOL, "the request is of no kind that this daemon knows");
    }
    sent(connection, reply_done(channel, message->id));
    return true;
}

/* Reads and handles one packet. Returns whether there was one. */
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
        fail_limit(&error, ERROR_LIMIT, LIMIT_PACKET, "the packet is");
        break;
    case RECEIVED_MESSAGE:
        id = ((Blurd__Request *)message)->id;
        handled = handle(connection, (Blurd__Request *)message, &fds, &error);
        protobuf_c_message_free_unpacked(message, NULL);
        fd_list_close(&fds);
        break;
    }
    if (!handled)
        refuse(connection, id, &error);
    return true;
}

static bool wants_requests(const struct connection *connection)
{
    return connection->state == CONNECTION_OPEN && !connection->survey_request &&
           !channel_has_queued(&connection->channel);
}

/* Whether the client has closed both directions. One that has only shut down its sending side still
 * wants its replies. */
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
    struct connection *connection = container_of(handle, struct connection, timer);
    struct connection_set *set = connection->set;
    LIST_REMOVE(connection, link);
    channel_finish(&connection->channel);
    forget_unread(connection);
    charge_release(&connection->own);
    request_queue_finish(&connection->queue);
    set->stats.clients--;
    free(connection);
    set->closed(set);
}

static void on_poll_closed(uv_handle_t *handle)
{
    uv_close((uv_handle_t *)&container_of(handle, struct connection, poll)->timer, on_closed);
}

/* Does whatever the connection's state now calls for. */
static void update(struct connection *connection)
{
    if (connection->state == CONNECTION_CLOSED)
        return;
    tend_queue(connection);
    bool ending = connection->state >= CONNECTION_ABORTING;
    if (ending)
        request_queue_cancel(&connection->queue, 0,
                             connection->state == CONNECTION_LOST ? "the client has gone"
                                                                  : "the daemon is shutting down");
    if (ending && connection->survey_request) {
        codec_cancel(connection->set->renderer->codecs, &connection->survey);
        connection->survey_request = 0;
    }

    bool queued = channel_has_queued(&connection->channel);
    if (connection->state != CONNECTION_OPEN && !connection->queue.count &&
        !connection->survey_request && (ending || !queued)) {
        connection->state = CONNECTION_CLOSED;
        uv_timer_stop(&connection->timer);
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
    if (!connection) {
        close(socket);
        return false;
    }
    getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &connection->peer,
               &(socklen_t){sizeof connection->peer});
    struct request_queue *queue = &connection->queue;
    *queue = (struct request_queue){.renderer = set->renderer,
                                    .stats = &set->stats,
                                    .answer = answer,
                                    .changed = on_queue_changed};
    bool has_queue = request_queue_init(queue, connection->peer.uid);
    if (!has_queue || uv_poll_init(set->loop, &connection->poll, socket) < 0) {
        if (has_queue)
            request_queue_finish(queue);
        free(connection);
        close(socket);
        return false;
    }
    connection->set = set;
    uv_timer_init(set->loop, &connection->timer);
    channel_init(&connection->channel, socket);
    set->stats.connections++;
    set->stats.clients++;
    connection->own.account = connection->unread.account = &queue->owner.user->account;
    struct error error;
    if (!charge_add(&connection->own,
                    (struct amounts){{[RESOURCE_CLIENTS] = 1, [RESOURCE_FDS] = 1}}, &error)) {
        refuse(connection, 0, &error);
        connection->state = CONNECTION_LOST;
    }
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
