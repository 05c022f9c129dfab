/* The gateway's daemon: connecting to it, proving that it renders, and replacing it. */
#pragma once

#include "http/common.h"

/* A tiny render, sent again and again. */
struct probe {
    struct backend *backend;
    enum blurd_format format;
    int64_t sent; /* when it was last */
    bool under_way;
    struct blurd_error failure; /* the code is 0 once the last one has worked */
};

struct backend {
    struct blurd_options options;
    int poll_set;        /* the epoll set that gets the connection's fd */
    struct blurd *blurd; /* or NULL */
    struct blurd_buffer *pixel;
    struct probe pixels, codec;
    /* Valid while `effects` is not NULL. They go with the connection. */
    const struct blurd_effect *const *effects, *const *encoders;
    int64_t connected;       /* when that was last tried */
    struct blurd_error lost; /* why there is no connection */
    bool has_answered;       /* this daemon has rendered something */
    bool was_healthy;
    uint64_t losses;
};

/* Fails only for options that can never work. */
bool backend_init(struct backend *backend, struct blurd_options options, int poll_set,
                  struct blurd_error *error);
/* The callbacks of unanswered requests run now. */
void backend_finish(struct backend *backend);

/* Call it when the fd is readable, and a few times a second. It runs the requests' callbacks. */
void backend_run(struct backend *backend);

/* Makes sure of `effects` and `encoders`. It fails until a new daemon has written a file. */
bool backend_describe(struct backend *backend, struct blurd_error *error);

/* Why it cannot render, or NULL. */
const char *backend_trouble(const struct backend *backend);
