/* Finding a daemon, or starting one. */
#include "lib/connection.h"
#include "lib/spawn.h"
#include "proto/address.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

void blurd_disconnect(struct blurd *blurd)
{
    if (!blurd)
        return;
    struct blurd_error reason;
    set_error(&reason, BLURD_ERROR_CANCELLED, "the connection was closed by blurd_disconnect");
    if (blurd->child && blurd->channel.fd >= 0)
        shutdown(blurd->channel.fd, SHUT_RDWR); /* even if a forked child has a copy */
    connection_end(blurd, &reason);
    if (blurd->child)
        reap_daemon(blurd->child);
    connection_release(blurd);
}

static struct blurd *await_greeting(struct blurd *blurd, const struct blurd_options *options,
                                    const char *which, struct blurd_error *error)
{
    if (options->nonblocking)
        return blurd;
    connection_wait(blurd, &blurd->greeting);
    if (blurd->protocol)
        return blurd;
    set_error(error, blurd->end.code, "%s: %s", which, blurd->end.message);
    blurd_disconnect(blurd);
    return NULL;
}

static struct blurd *connect_to(const char *path, const struct blurd_options *options,
                                struct blurd_error *error)
{
    struct sockaddr_un address;
    if (!address_set(&address, path))
        return fail_null(error, BLURD_ERROR_INVALID,
                         "a socket's path must have 1 to %zu bytes: \"%s\"",
                         sizeof address.sun_path - 1, path);
    int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0)
        return fail_null(error, BLURD_ERROR_RESOURCES, "cannot make a socket: %s", strerror(errno));
    if (connect(fd, (struct sockaddr *)&address, sizeof address) < 0) {
        if (errno == EAGAIN)
            set_error(error, BLURD_ERROR_BUSY, "the daemon at %s is not accepting clients", path);
        else
            set_error(error, BLURD_ERROR_NO_DAEMON, "no daemon answers at %s: %s", path,
                      strerror(errno));
        close(fd);
        return NULL;
    }

    struct blurd *blurd = connection_create(fd, options->timeout_ms, error);
    if (!blurd)
        return NULL;
    blurd->socket = strdup(path);
    if (blurd->socket)
        return await_greeting(blurd, options, path, error);
    blurd_disconnect(blurd);
    return fail_null(error, OUT_OF_MEMORY);
}

static struct blurd *connect_private(const struct blurd_options *options, struct blurd_error *error)
{
    pid_t child;
    int fd = spawn_daemon(options, &child, error);
    if (fd < 0)
        return NULL;
    struct blurd *blurd = connection_create(fd, options->timeout_ms, error);
    if (!blurd) {
        reap_daemon(child);
        return NULL;
    }
    blurd->child = child;
    return await_greeting(blurd, options, "cannot start a private daemon", error);
}

struct blurd *blurd_connect(const struct blurd_options *given, struct blurd_error *error)
{
    struct blurd_options options = {0};
    if (given && !read_sized(&options, sizeof options, given, "blurd_options", error))
        return NULL;
    if (options.daemon == BLURD_DAEMON_PRIVATE)
        return connect_private(&options, error);
    const char *named = address_named(options.socket);
    if (named)
        return connect_to(named, &options, error);

    char storage[PATH_MAX];
    const char *path = address_default(storage);
    struct blurd *blurd = connect_to(path, &options, error);
    if (!blurd && strcmp(path, SYSTEM_SOCKET) != 0)
        blurd = connect_to(SYSTEM_SOCKET, &options, NULL);
    if (!blurd && options.daemon == BLURD_DAEMON_ANY)
        blurd = connect_private(&options, error);
    return blurd;
}
