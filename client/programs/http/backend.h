/* The gateway's daemon: connecting to it, proving that it renders, and replacing it. */
#pragma once

#include "http/common.h"

/* A health check: a tiny render that is sent again and again. */
struct probe {
    struct backend *backend;
    enum blurd_format format;
    int64_t sent; /* when it was last sent, by now_ms */
    bool in_flight;
    struct blurd_error failure; /* the last outcome; its code is 0 if the probe worked */
};

struct backend {
    struct blurd_options options;
    int poll_set;        /* the epoll set that gets the connection's fd */
    struct blurd *blurd; /* NULL while there is no connection */
    struct blurd_buffer *pixel;
    struct probe pixels, codec; /* one renders pixels, and one writes a PNG */
    /* The daemon's descriptions, which the connection owns. Both are valid while `effects` is not
     * NULL. */
    const struct blurd_effect *const *effects, *const *encoders;
    int64_t connected;       /* when connecting was last tried, by now_ms */
    struct blurd_error lost; /* why there is no connection */
    bool has_answered;       /* this daemon has rendered something */
    bool was_healthy;
    uint64_t losses; /* how many daemons were given up */
};

/* Makes a first try at connecting. Fails only for options that can never work. */
bool backend_init(struct backend *backend, struct blurd_options options, int poll_set,
                  struct blurd_error *error);
/* Disconnects, which runs the callbacks of unanswered requests. */
void backend_finish(struct backend *backend);

/* Runs the requests' callbacks, sends probes, and replaces a dead daemon. Call it when the fd is
 * readable, and a few times a second. */
void backend_run(struct backend *backend);

/* Fetches `effects` and `encoders` if they are missing. Fails until a new daemon has passed both
 * probes. */
bool backend_describe(struct backend *backend, struct blurd_error *error);

/* Why the daemon cannot render, or NULL if it is healthy. */
const char *backend_trouble(const struct backend *backend);
