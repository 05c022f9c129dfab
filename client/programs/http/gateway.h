/* The gateway's state. One thread runs it all, and nothing in it waits for a client or a render. */
#pragma once

#include <curl/curl.h>
#include <microhttpd.h>
#include <sys/queue.h>

#include "http/backend.h"
#include "http/metrics.h"
#include "http/site.h"

struct gateway_limits {
    uint64_t body, held; /* bytes: of one upload, and of all uploads and responses together */
    uint64_t renders, connections;
    uint64_t timeout_ms;           /* for each of uploading, rendering and downloading */
    uint64_t pixels, memory, work; /* of one unsigned request, as in blurd_request */
};

/* One client's connection. */
struct peer {
    LIST_ENTRY(peer) link;
    int fd;
    int64_t since; /* it began to wait for its client */
    bool in_request;
    bool surplus;                /* past the limit of connections, and let in only to be told so */
    struct waiter *waiting;      /* for a render, or NULL */
    const struct body *download; /* that it is being sent, or NULL */
    bool dropped;                /* to make room, and about to be closed */
    char *target; /* of its last request: the path and the query, as they were sent */
};

struct gateway {
    struct gateway_limits limits;
    struct site site;
    struct backend backend;
    CURLM *fetches;
    struct metrics metrics;
    LIST_HEAD(, peer) peers;
    LIST_HEAD(, render) renders;
    uint64_t peer_count, render_count, held;
    bool draining;
};

/* Both may make room by dropping the downloads of clients that have stopped reading. */

/* Whether an upload or a fetch that holds `before` bytes may grow to `after`. `what` names it. */
bool gateway_has_room(struct gateway *gateway, const char *what, uint64_t before, uint64_t after,
                      struct blurd_error *error);
/* Large responses leave a quarter of the limit to uploads and to small ones. */
bool gateway_has_room_for_response(struct gateway *gateway, uint64_t size,
                                   struct blurd_error *error);
