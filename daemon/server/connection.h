/* One client: reading its requests, and sending their replies. */
#pragma once

#include "render/job.h"
#include "server/stats.h"

struct connection;

struct connection_set {
    uv_loop_t *loop;
    struct renderer *renderer;
    struct stats stats;
    LIST_HEAD(, connection) all;
    /* Called after a connection has gone, with all of its jobs. */
    void (*closed)(struct connection_set *set);
};

/* Takes over the socket, even on failure. */
bool connection_open(struct connection_set *set, int socket);

/* Reads no further requests, and closes each connection once it has had its replies. */
void connections_drain(struct connection_set *set);
/* Cancels all jobs, and closes each connection without waiting for it to read. */
void connections_abort(struct connection_set *set);
