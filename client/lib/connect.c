/* Finding a daemon, or starting one. */
#include "lib/connection.h"
#include "lib/spawn.h"
#include "proto/address.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

/* The pause between blurd_keep_connected's tries, so that a missing daemon costs a frame little. */
#define RETRY_MS 250

void blurd_disconnect(struct blurd *blurd)
{
    if (!blurd)
        return;
    blurd->disconnected = true;
    struct blurd_error reason;
    set_error(&reason, BLURD_ERROR_CANCELLED, "the connection was closed by blurd_disconnect");
    /* In a forked child, the private daemon is the parent's to shut down and reap. */
    if (blurd->parent != getpid())
        blurd->child = 0;
    if (blurd->child && blurd->channel.fd >= 0)
        /* Ends the daemon even if a forked child holds a copy of the socket. */
        shutdown(blurd->channel.fd, SHUT_RDWR);
    connection_end(blurd, &reason);
    if (blurd->child)
        reap_daemon(blurd->child);
    connection_release(blurd);
}

static int open_socket(const char *path, struct blurd_error *error)
{
    struct sockaddr_un address;
    if (!address_set(&address, path)) {
        set_error(error, BLURD_ERROR_INVALID, "a socket's path must have 1 to %zu bytes: \"%s\"",
                  sizeof address.sun_path - 1, path);
        return -1;
    }
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd >= 0 && connect(fd, (struct sockaddr *)&address, sizeof address) == 0)
        return fd;
    if (fd < 0)
        set_error(error, BLURD_ERROR_RESOURCES, "cannot make a socket: %s", strerror(errno));
    else if (errno == EAGAIN)
        set_error(error, BLURD_ERROR_BUSY, "the daemon at %s is not accepting clients", path);
    else
        set_error(error, BLURD_ERROR_NO_DAEMON, "no daemon answers at %s: %s", path,
                  strerror(errno));
    if (fd >= 0)
        close(fd);
    return -1;
}

static bool reach_daemon(struct blurd *blurd, struct blurd_error *error)
{
    if (blurd->child)
        reap_daemon(blurd->child);
    blurd->child = 0;
    pid_t child = 0;
    struct blurd_options private = {.backend = blurd->backend, .program = blurd->program};
    int fd =
        blurd->socket ? open_socket(blurd->socket, error) : spawn_daemon(&private, &child, error);
    if (fd < 0)
        return false;
    blurd->child = child;
    blurd->parent = getpid();
    if (!connection_begin(blurd, fd, error))
        return false;
    if (blurd->nonblocking)
        return true;
    connection_wait(blurd, &blurd->greeting);
    return blurd->protocol || fail(error, blurd->end.code, "%s: %s",
                                   blurd->socket ? blurd->socket : "cannot start a private daemon",
                                   blurd->end.message);
}

static bool copy_text(char **to, const char *from)
{
    return !from || (*to = strdup(from));
}

/* Connects to the socket at `path`, or starts a private daemon if `path` is NULL. */
static bool try_socket(struct blurd *blurd, const char *path, struct blurd_error *error)
{
    free(blurd->socket);
    blurd->socket = NULL;
    return (copy_text(&blurd->socket, path) || fail(error, OUT_OF_MEMORY)) &&
           reach_daemon(blurd, error);
}

static bool find_daemon(struct blurd *blurd, struct blurd_error *error)
{
    if (blurd->daemon == BLURD_DAEMON_PRIVATE || blurd->named_socket)
        return try_socket(blurd, blurd->named_socket, error);
    char storage[PATH_MAX];
    const char *path = address_default(storage);
    return try_socket(blurd, path, error) ||
           (strcmp(path, SYSTEM_SOCKET) != 0 && try_socket(blurd, SYSTEM_SOCKET, NULL)) ||
           (blurd->daemon == BLURD_DAEMON_ANY && try_socket(blurd, NULL, error));
}

struct blurd *blurd_create(const struct blurd_options *given, struct blurd_error *error)
{
    struct blurd_options options = {0};
    if (given && !read_sized(&options, sizeof options, given, "blurd_options", error))
        return NULL;
    struct blurd *blurd = connection_create(options.timeout_ms, error);
    if (!blurd)
        return NULL;
    blurd->nonblocking = options.nonblocking;
    blurd->daemon = options.daemon;
    set_error(&blurd->end, BLURD_ERROR_DISCONNECTED, "the connection is not open yet");
    if (copy_text(&blurd->named_socket,
                  options.daemon == BLURD_DAEMON_PRIVATE ? NULL : address_named(options.socket)) &&
        copy_text(&blurd->backend, options.backend) && copy_text(&blurd->program, options.program))
        return blurd;
    blurd_disconnect(blurd);
    return fail_null(error, OUT_OF_MEMORY);
}

struct blurd *blurd_connect(const struct blurd_options *options, struct blurd_error *error)
{
    struct blurd *blurd = blurd_create(options, error);
    if (!blurd || find_daemon(blurd, error))
        return blurd;
    blurd_disconnect(blurd);
    return NULL;
}

bool blurd_reconnect(struct blurd *blurd, struct blurd_error *error)
{
    if (blurd->ending)
        return fail(error, BLURD_ERROR_INVALID, "blurd_reconnect cannot be called from a callback");
    /* Dispatch first, since the loss may not have been noticed yet. A callback may then disconnect,
     * hence the reference. */
    bool open = blurd_dispatch(connection_retain(blurd), error);
    open = open ||
           (!blurd->disconnected && (blurd->generation ? reach_daemon : find_daemon)(blurd, error));
    connection_release(blurd);
    return open;
}

bool blurd_keep_connected(struct blurd *blurd, struct blurd_error *error)
{
    bool open = blurd_dispatch(connection_retain(blurd), error);
    if (!open && !blurd->ending && !blurd->disconnected && now_ms() >= blurd->next_try_ms) {
        struct blurd_error cause;
        open = find_daemon(blurd, &cause) || fail(error, cause.code, "%s", cause.message);
        blurd->end = open ? blurd->end : cause;
        blurd->next_try_ms = now_ms() + RETRY_MS;
    }
    connection_release(blurd);
    return open;
}
