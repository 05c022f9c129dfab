/* Sending requests, dispatching replies, and waiting for one. */
#include "lib/connection.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_MS 30000
/* A dispatch reads this many replies beyond those it awaits, such as answers to releases. */
#define SPARE_REPLIES 64

struct blurd *connection_retain(struct blurd *blurd)
{
    blurd->references++;
    return blurd;
}

void connection_release(struct blurd *blurd)
{
    if (--blurd->references > 0)
        return;
    protobuf_c_message_free_unpacked((ProtobufCMessage *)blurd->effects.reply, NULL);
    protobuf_c_message_free_unpacked((ProtobufCMessage *)blurd->encoders.reply, NULL);
    protobuf_c_message_free_unpacked((ProtobufCMessage *)blurd->info_reply, NULL);
    if (blurd->poll_fd >= 0)
        close(blurd->poll_fd);
    protobuf_c_message_free_unpacked((ProtobufCMessage *)blurd->stats_reply, NULL);
    protobuf_c_message_free_unpacked((ProtobufCMessage *)blurd->identity_reply, NULL);
    free(blurd->figures);
    free(blurd->backend);
    free(blurd->program);
    free(blurd->effects.list);
    free(blurd->encoders.list);
    free(blurd->layouts);
    free(blurd->socket);
    free(blurd->named_socket);
    free(blurd);
}

void blurd_set_timeout(struct blurd *blurd, int timeout_ms)
{
    blurd->timeout_ms = timeout_ms ? timeout_ms : DEFAULT_TIMEOUT_MS;
}

int blurd_fd(const struct blurd *blurd)
{
    return blurd->poll_fd;
}

static void settle(struct blurd *blurd, struct pending *pending, Blurd__Reply **reply,
                   struct fd_list *fds, const struct blurd_error *error)
{
    TAILQ_REMOVE(&blurd->pending, pending, link);
    blurd->pending_count--;
    pending->handle(pending, reply, fds, error);
}

void connection_end(struct blurd *blurd, const struct blurd_error *reason)
{
    if (blurd->channel.fd >= 0) {
        blurd->end = *reason;
        /* Closing the socket would not take it out of the epoll set while a forked child has a
         * copy. A child shares the set, and so must leave it alone. */
        if (blurd->parent == getpid())
            epoll_ctl(blurd->poll_fd, EPOLL_CTL_DEL, blurd->channel.fd, NULL);
        channel_finish(&blurd->channel);
    }
    bool nested = blurd->ending;
    blurd->ending = true;
    while (!TAILQ_EMPTY(&blurd->pending))
        settle(blurd, TAILQ_FIRST(&blurd->pending), NULL, NULL, &blurd->end);
    blurd->ending = nested;
}

/* The caller's fd is an epoll set, so that it also turns readable when queued packets can go. */
static void update_poll(struct blurd *blurd)
{
    bool queued = channel_has_queued(&blurd->channel);
    if (queued == blurd->polls_for_room || blurd->channel.fd < 0)
        return;
    struct epoll_event event = {.events = EPOLLIN | (queued ? EPOLLOUT : 0)};
    epoll_ctl(blurd->poll_fd, EPOLL_CTL_MOD, blurd->channel.fd, &event);
    blurd->polls_for_room = queued;
}

bool connection_send(struct blurd *blurd, Blurd__Request *request, const int *fds, int fd_count,
                     struct pending *pending, struct blurd_error *error)
{
    if (blurd->channel.fd < 0)
        return fail(error, blurd->end.code, "%s", blurd->end.message);
    request->id = ++blurd->last_request;
    int status = channel_send(&blurd->channel, &request->base, fds, fd_count);
    if (status == EMSGSIZE)
        return fail(error, BLURD_ERROR_LIMIT, "the request is past the limit of %d bytes",
                    CHANNEL_MAX_PACKET);
    if (status == EBADF)
        return fail(error, BLURD_ERROR_INVALID, "the request names an fd that is not open");
    /* EPIPE is left to the next dispatch, which reads any last error from the daemon and fails the
     * request. */
    if (status && status != EPIPE)
        return fail(error, BLURD_ERROR_RESOURCES, "cannot send the request: %s", strerror(status));
    update_poll(blurd);
    if (pending) {
        pending->id = request->id;
        pending->renders_before = blurd->renders;
        blurd->renders += request->body_case == BLURD__REQUEST__BODY_RENDER;
        TAILQ_INSERT_TAIL(&blurd->pending, pending, link);
        blurd->pending_count++;
    }
    return true;
}

void connection_cancel(struct blurd *blurd, const struct pending *pending)
{
    Blurd__Cancel cancel = BLURD__CANCEL__INIT;
    cancel.request = pending->id;
    Blurd__Request request = BLURD__REQUEST__INIT;
    request.body_case = BLURD__REQUEST__BODY_CANCEL;
    request.cancel = &cancel;
    if (pending->expected == BLURD__REPLY__BODY_RENDERED)
        connection_send(blurd, &request, NULL, 0, NULL, NULL);
}

static struct pending *find_pending(const struct blurd *blurd, uint64_t id)
{
    struct pending *pending = TAILQ_FIRST(&blurd->pending);
    while (pending && pending->id != id)
        pending = TAILQ_NEXT(pending, link);
    return pending;
}

static void deliver(struct blurd *blurd, Blurd__Reply **reply, struct fd_list *fds)
{
    const Blurd__Reply *message = *reply;
    struct pending *pending = find_pending(blurd, message->id);
    struct blurd_error error;
    if (message->body_case == BLURD__REPLY__BODY_ERROR && message->error->code)
        set_error(&error, (enum blurd_code)message->error->code, "%s", message->error->message);
    else
        set_error(&error, BLURD_ERROR_PROTOCOL, "the daemon's reply does not fit the request");

    if (message->id == 0)
        connection_end(blurd, &error);
    else if (pending && pending->expected == message->body_case)
        settle(blurd, pending, reply, fds, NULL);
    else if (pending)
        settle(blurd, pending, NULL, NULL, &error);
}

/* Handles one reply. Returns whether more may be waiting. */
static bool receive(struct blurd *blurd)
{
    ProtobufCMessage *message;
    struct fd_list fds;
    struct blurd_error error;
    switch (channel_receive(&blurd->channel, &blurd__reply__descriptor, &message, &fds)) {
    case RECEIVED_MESSAGE: {
        Blurd__Reply *reply = (Blurd__Reply *)message;
        deliver(blurd, &reply, &fds);
        protobuf_c_message_free_unpacked((ProtobufCMessage *)reply, NULL);
        fd_list_close(&fds);
        return true;
    }
    case RECEIVED_NOTHING:
        return false;
    case RECEIVED_END:
        set_error(&error, BLURD_ERROR_DISCONNECTED, "the daemon closed the connection");
        break;
    default:
        set_error(&error, BLURD_ERROR_PROTOCOL, "the daemon sent a malformed reply");
        break;
    }
    connection_end(blurd, &error);
    return false;
}

bool blurd_dispatch(struct blurd *blurd, struct blurd_error *error)
{
    connection_retain(blurd);
    int status = channel_flush(&blurd->channel);
    /* The loop is bounded, since callbacks that submit new requests could keep it going for
     * ever. */
    for (int left = blurd->pending_count + SPARE_REPLIES; left > 0 && blurd->channel.fd >= 0;
         left--) {
        if (!receive(blurd))
            break;
    }
    if (status && status != EPIPE) {
        struct blurd_error reason;
        set_error(&reason, BLURD_ERROR_DISCONNECTED, "cannot send to the daemon: %s",
                  strerror(status));
        connection_end(blurd, &reason);
    }
    update_poll(blurd);
    bool open = blurd->channel.fd >= 0 || fail(error, blurd->end.code, "%s", blurd->end.message);
    connection_release(blurd);
    return open;
}

int64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void connection_wait(struct blurd *blurd, struct pending *pending)
{
    uint64_t id = pending->id;
    int timeout = blurd->timeout_ms;
    int64_t deadline = now_ms() + timeout + 1;
    connection_retain(blurd);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the reference just taken keeps it alive
    while (find_pending(blurd, id)) {
        int64_t left = deadline - now_ms();
        if (timeout > 0 && left <= 0) {
            struct blurd_error error;
            set_error(&error, BLURD_ERROR_TIMEOUT, "the daemon did not answer within %d ms",
                      timeout);
            connection_cancel(blurd, pending);
            settle(blurd, pending, NULL, NULL, &error);
            break;
        }
        struct pollfd socket = {.fd = blurd->channel.fd,
                                .events = POLLIN | (blurd->polls_for_room ? POLLOUT : 0)};
        if (poll(&socket, 1, timeout > 0 ? (int)(left < timeout ? left : timeout) : -1) > 0)
            blurd_dispatch(blurd, NULL);
    }
    connection_release(blurd);
}

struct question {
    struct pending pending;
    Blurd__Reply *reply;
    struct blurd_error *error;
};

static void on_answer(struct pending *pending, Blurd__Reply **reply, struct fd_list *fds,
                      const struct blurd_error *error)
{
    (void)fds;
    struct question *question = (struct question *)pending;
    if (error) {
        set_error(question->error, error->code, "%s", error->message);
    } else {
        question->reply = *reply;
        *reply = NULL;
    }
}

Blurd__Reply *connection_ask(struct blurd *blurd, Blurd__Request *request,
                             Blurd__Reply__BodyCase expected, struct blurd_error *error)
{
    struct question question = {{.expected = expected, .handle = on_answer}, NULL, error};
    if (connection_send(blurd, request, NULL, 0, &question.pending, error))
        connection_wait(blurd, &question.pending);
    return question.reply;
}

static void on_greeting(struct pending *pending, Blurd__Reply **reply, struct fd_list *fds,
                        const struct blurd_error *error)
{
    (void)fds;
    struct blurd *blurd =
        (struct blurd *)(void *)((char *)pending - offsetof(struct blurd, greeting));
    if (error)
        connection_end(blurd, error);
    else
        blurd->protocol = (*reply)->hello->version;
}

struct blurd *connection_create(int timeout_ms, struct blurd_error *error)
{
    struct blurd *blurd = calloc(1, sizeof *blurd);
    if (!blurd)
        return fail_null(error, OUT_OF_MEMORY);
    blurd->references = 1;
    blurd_set_timeout(blurd, timeout_ms);
    channel_init(&blurd->channel, -1);
    TAILQ_INIT(&blurd->pending);
    blurd->poll_fd = epoll_create1(EPOLL_CLOEXEC);
    if (blurd->poll_fd >= 0)
        return blurd;
    set_error(error, BLURD_ERROR_RESOURCES, "cannot watch a socket: %s", strerror(errno));
    free(blurd);
    return NULL;
}

bool connection_begin(struct blurd *blurd, int socket, struct blurd_error *error)
{
    channel_init(&blurd->channel, socket);
    blurd->generation++;
    blurd->end.code = BLURD_OK;
    blurd->protocol = 0;
    blurd->polls_for_room = false;
    blurd->greeting = (struct pending){.expected = BLURD__REPLY__BODY_HELLO, .handle = on_greeting};

    Blurd__Hello hello = BLURD__HELLO__INIT;
    hello.version = PROTOCOL_VERSION;
    Blurd__Request request = BLURD__REQUEST__INIT;
    request.body_case = BLURD__REQUEST__BODY_HELLO;
    request.hello = &hello;
    if (epoll_ctl(blurd->poll_fd, EPOLL_CTL_ADD, socket, &(struct epoll_event){.events = EPOLLIN}) <
        0)
        set_error(error, BLURD_ERROR_RESOURCES, "cannot watch the socket: %s", strerror(errno));
    else if (connection_send(blurd, &request, NULL, 0, &blurd->greeting, error))
        return true;
    channel_finish(&blurd->channel);
    return false;
}
