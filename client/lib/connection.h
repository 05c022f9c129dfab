/* Requests, and matching replies to them. */
#pragma once

#include "blurd.pb-c.h"
#include "lib/common.h"
#include "proto/channel.h"

#include <sys/types.h>

/* A request that awaits its reply. It is embedded in whatever the handler needs. */
struct pending {
    TAILQ_ENTRY(pending) link;
    uint64_t id;
    uint64_t renders_before; /* that the connection had sent */
    Blurd__Reply__BodyCase expected;
    /* Gets either a reply of the expected kind, or an error. It may take the reply, by setting
     * *reply to NULL, and any of the fds. */
    void (*handle)(struct pending *pending, Blurd__Reply **reply, struct fd_list *fds,
                   const struct blurd_error *error);
};

/* The daemon's effects or its encoders, once they have been asked for. */
struct description {
    Blurd__Reply *reply; /* which holds the strings */
    const struct blurd_effect **list;
};

struct blurd {
    int references; /* the user's, one a buffer, and one a dispatch under way */
    struct channel channel;
    int poll_fd;
    bool polls_for_room;
    int timeout_ms;
    char *socket;       /* NULL for a private daemon */
    char *named_socket; /* that the options or the environment name, or NULL */
    enum blurd_daemon daemon;
    int64_t next_try_ms;     /* for blurd_keep_connected */
    char *backend, *program; /* of a private daemon, or NULL */
    bool nonblocking, disconnected;
    bool ending;            /* its requests are being failed */
    uint32_t generation;    /* how many sockets it has had */
    pid_t parent;           /* the process that connected */
    pid_t child;            /* a private daemon, or 0 */
    struct blurd_error end; /* why the connection ended, or is about to */

    blurd_warning_handler *warn;
    void *warn_user;

    uint64_t last_request, renders;
    uint32_t last_buffer, last_stream;
    TAILQ_HEAD(, pending) pending;
    int pending_count;
    struct pending greeting;
    uint32_t protocol; /* 0 until the greeting is answered */

    struct description effects, encoders;
    Blurd__Reply *info_reply, *stats_reply, *identity_reply;
    struct blurd_identity identity;
    struct blurd_figure *figures;
    struct blurd_info info;
    struct blurd_dmabuf_layout *layouts;
};

int64_t now_ms(void);

/* It has no socket yet. */
struct blurd *connection_create(int timeout_ms, struct blurd_error *error);
/* Takes over the socket, even on failure, and sends the greeting. */
bool connection_begin(struct blurd *blurd, int socket, struct blurd_error *error);
/* Closes the socket and fails every pending request with this error. */
void connection_end(struct blurd *blurd, const struct blurd_error *reason);
struct blurd *connection_retain(struct blurd *blurd);
void connection_release(struct blurd *blurd);

/* Fills in the id. With a NULL `pending` the reply is dropped. */
bool connection_send(struct blurd *blurd, Blurd__Request *request, const int *fds, int fd_count,
                     struct pending *pending, struct blurd_error *error);

void connection_cancel(struct blurd *blurd, const struct pending *pending);
/* Dispatches until the handler of `pending` has run. At the timeout it is run with that error. */
void connection_wait(struct blurd *blurd, struct pending *pending);

/* Sends a request and waits. The caller frees the reply. */
Blurd__Reply *connection_ask(struct blurd *blurd, Blurd__Request *request,
                             Blurd__Reply__BodyCase expected, struct blurd_error *error);
