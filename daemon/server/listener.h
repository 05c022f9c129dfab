/* The listening socket and its file. */
#pragma once

#include "base/error.h"

#include <sys/types.h>
#include <sys/un.h>

struct listener {
    int fd;
    struct sockaddr_un address;
    bool inherited; /* the socket came from systemd, which owns its file */
    dev_t device;
    ino_t inode;
};

/* Takes the socket that systemd passes, if there is one.
 * Replaces a socket that nobody listens on. Leaves a live one, or any other file, alone.
 * It changes the umask for a moment, so call it before any thread starts. */
bool listener_open(struct listener *listener, const char *path, struct error *error);

/* Closes the socket and removes its file, unless that was inherited or has been replaced. */
void listener_close(struct listener *listener);
