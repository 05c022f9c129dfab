/* The gateway's state. One thread runs it all, and nothing in it waits for a client or a render. */
#pragma once

#include <curl/curl.h>
#include <microhttpd.h>
#include <sys/queue.h>

#include "http/backend.h"
#include "http/metrics.h"
#include "http/site.h"

struct gateway_limits {
    uint64_t body, held; /* in bytes: for one upload, and for all uploads and responses together */
    uint64_t renders, connections;
    uint64_t timeout_ms;           /* for each of uploading, rendering and downloading */
    uint64_t pixels, memory, work; /* the limits of one unsigned request, as in blurd_request */
};

/* One client's connection. */
struct peer {
    LIST_ENTRY(peer) link;
    int fd;
    int64_t since; /* when the gateway began to wait for this client, by now_ms */
    bool in_request;
    bool surplus;           /* over the limit of connections, and accepted only to be told so */
    struct waiter *waiting; /* set while its request waits for a render */
    const struct body *download; /* the body that is being sent to the client, or NULL */
    bool dropped;                /* shut down to make room, and about to be closed */
    char *target;                /* the last request's path and query, as they were sent */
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

/* Whether an upload or a fetch that holds `before` bytes may grow to `after`. `what` names it in
 * the error. This may make room by dropping the downloads of slow clients. */
bool gateway_has_room(struct gateway *gateway, const char *what, uint64_t before, uint64_t after,
                      struct blurd_error *error);
/* The same for a response. Large ones leave a quarter of the limit to uploads and small ones. */
bool gateway_has_room_for_response(struct gateway *gateway, uint64_t size,
                                   struct blurd_error *error);
