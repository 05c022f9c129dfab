/* A private daemon's process. It ends when its socket closes, however its owner ends. */
#pragma once

#include <blurd.h>
#include <sys/types.h>

/* Starts the daemon and sets `child`. Returns our end of its socket, or -1. */
int spawn_daemon(const struct blurd_options *options, pid_t *child, struct blurd_error *error);

/* Waits for the daemon to exit, and kills it after a second. Close its socket first. */
void reap_daemon(pid_t child);
