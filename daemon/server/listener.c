/* Binds the daemon's socket, or inherits it from systemd. */
#include "server/listener.h"

#include "proto/address.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <string.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#define SOCKET_TYPE (SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC)

/* In milliseconds: how long lock_folder tries. Anyone can lock a shared folder, so it is short. */
#define LOCK_WAIT_MS 1000

/* Keeps two daemons that start together from each taking the other's socket for a stale one.
 * Returns an fd to close, or -1. */
static int lock_folder(struct sockaddr_un address)
{
    int fd = open(dirname(address.sun_path), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (int tries = 0; fd >= 0 && tries < LOCK_WAIT_MS; tries++) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)
            break;
        usleep(1000);
    }
    return fd;
}

static bool remove_if_stale(const struct sockaddr_un *address, struct error *error)
{
    const char *path = address->sun_path;
    struct stat status;
    if (lstat(path, &status) < 0)
        return true;
    if (!S_ISSOCK(status.st_mode))
        return fail(error, ERROR_INVALID, "%s exists and is not a socket", path);

    int probe = socket(AF_UNIX, SOCKET_TYPE, 0);
    if (probe < 0)
        return fail(error, ERROR_RESOURCES, "cannot make a socket: %s", strerror(errno));
    int cause = connect(probe, (const struct sockaddr *)address, sizeof *address) < 0 ? errno : 0;
    close(probe);
    if (cause == 0 || cause == EAGAIN || cause == EPROTOTYPE)
        return fail(error, ERROR_BUSY, "another program is listening on %s", path);
    if (cause != ECONNREFUSED || unlink(path) < 0)
        return fail(error, ERROR_INVALID, "cannot replace %s: %s", path,
                    strerror(cause == ECONNREFUSED ? errno : cause));
    return true;
}

static bool bind_and_listen(struct listener *listener, struct error *error)
{
    const char *path = listener->address.sun_path;
    struct stat status;
    listener->fd = socket(AF_UNIX, SOCKET_TYPE, 0);
    mode_t mask = umask(0177);
    bool bound =
        listener->fd >= 0 && bind(listener->fd, (const struct sockaddr *)&listener->address,
                                  sizeof listener->address) == 0;
    umask(mask);
    if (!bound || listen(listener->fd, SOMAXCONN) < 0 || stat(path, &status) < 0)
        return fail(error, ERROR_INVALID, "cannot listen on %s: %s", path, strerror(errno));
    listener->device = status.st_dev;
    listener->inode = status.st_ino;
    return true;
}

static bool inherit(struct listener *listener, int count, struct error *error)
{
    int fd = SD_LISTEN_FDS_START;
    if (count != 1 || sd_is_socket_unix(fd, SOCK_SEQPACKET, 1, NULL, 0) <= 0)
        return fail(error, ERROR_INVALID,
                    "systemd has to pass one socket, from ListenSequentialPacket=");
    *listener = (struct listener){.fd = fd, .inherited = true};
    getsockname(fd, (struct sockaddr *)&listener->address,
                &(socklen_t){sizeof listener->address - 1});
    return true;
}

bool listener_open(struct listener *listener, const char *path, struct error *error)
{
    *listener = (struct listener){.fd = -1};
    int passed = sd_listen_fds(1);
    if (passed > 0)
        return inherit(listener, passed, error);
    if (!address_set(&listener->address, path))
        return fail(error, ERROR_INVALID, "a socket's path must have 1 to %zu bytes: \"%s\"",
                    sizeof listener->address.sun_path - 1, path);
    int lock = lock_folder(listener->address);
    bool opened = remove_if_stale(&listener->address, error) && bind_and_listen(listener, error);
    if (lock >= 0)
        close(lock);
    if (!opened)
        listener_close(listener);
    return opened;
}

void listener_close(struct listener *listener)
{
    if (listener->fd < 0)
        return;
    struct stat status;
    if (!listener->inherited && lstat(listener->address.sun_path, &status) == 0 &&
        status.st_dev == listener->device && status.st_ino == listener->inode)
        unlink(listener->address.sun_path);
    close(listener->fd);
    listener->fd = -1;
}
