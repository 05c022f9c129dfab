/* Where the daemon's socket is, worked out the same way at both ends. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <sys/un.h>

#define SYSTEM_SOCKET "/run/blurd.sock"

/* Returns `given`, else $BLURD_SOCKET, else NULL. */
const char *address_named(const char *given);

/* $XDG_RUNTIME_DIR/blurd.sock in `storage`, or SYSTEM_SOCKET where that variable is unset. */
const char *address_default(char storage[PATH_MAX]);

/* Fails for an empty path, or one too long for a socket. */
bool address_set(struct sockaddr_un *address, const char *path);

/* The path of `name` in the running program's folder. */
bool address_of_sibling(char path[PATH_MAX], const char *name);
