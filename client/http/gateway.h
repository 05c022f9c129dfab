/* The gateway's state. One thread runs it all, and nothing in it waits for a client or a render. */
#pragma once

#include <microhttpd.h>
#include <sys/queue.h>

#include "http/backend.h"
#include "http/metrics.h"

struct gateway_limits {
    uint64_t body, held; /* bytes: of one upload, and of all uploads and responses together */
    uint64_t renders, connections;
    uint64_t timeout_ms; /* for each of uploading, rendering and downloading */
};

/* One client's connection. */
struct peer {
    LIST_ENTRY(peer) link;
    int fd;
    int64_t since; /* it began to wait for its client */
    bool in_request;
    bool surplus;          /* past the limit of connections, and let in only to be told so */
    const void *rendering; /* the `user` of its render under way, or NULL */
};

struct gateway {
    struct gateway_limits limits;
    struct backend backend;
    struct metrics metrics;
    LIST_HEAD(, peer) peers;
    uint64_t peer_count, renders, held;
    bool draining;
};

/* Serves a listening socket until SIGTERM or SIGINT, which the caller has blocked, and then until
 * the requests under way are answered. Fails only while starting. */
bool gateway_run(int listener, struct gateway_limits limits, struct blurd_options daemon,
                 struct blurd_error *error);
