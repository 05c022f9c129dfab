/* The connection to a daemon: sending requests, and matching replies to them. */
#pragma once

#include "blurd.pb-c.h"
#include "lib/common.h"
#include "proto/channel.h"

#include <sys/types.h>

/* A request that awaits its reply. It is embedded in whatever the handler needs. */
struct pending {
    TAILQ_ENTRY(pending) link;
    uint64_t id;
    uint64_t renders_before; /* the connection's `renders` when this request was sent */
    Blurd__Reply__BodyCase expected;
    /* Gets either a reply of the expected kind, or an error. It may take the reply, by setting
     * *reply to NULL, and any of the fds. */
    void (*handle)(struct pending *pending, Blurd__Reply **reply, struct fd_list *fds,
                   const struct blurd_error *error);
};

/* The daemon's effects or its encoders, once they have been asked for. */
struct description {
    Blurd__Reply *reply; /* owns the strings that `list` points to */
    const struct blurd_effect **list;
};

struct blurd {
    /* One for the user, and one for each buffer, stream, queue and call under way. */
    int references;
    struct channel channel;
    int poll_fd;         /* the epoll set that blurd_fd returns */
    bool polls_for_room; /* the set also waits for the socket to be writable */
    int timeout_ms;
    char *socket;       /* the path in use, or NULL for a private daemon */
    char *named_socket; /* the path that the options or the environment name, or NULL */
    enum blurd_daemon daemon;
    int64_t next_try_ms;     /* when blurd_keep_connected may next look for a daemon */
    char *backend, *program; /* the options for a private daemon, or NULL */
    bool nonblocking, disconnected;
    bool ending;            /* connection_end is failing the pending requests */
    uint32_t generation;    /* counts the sockets opened, so that buffers notice a reconnection */
    pid_t parent;           /* the process that connected */
    pid_t child;            /* the private daemon's pid, or 0 */
    struct blurd_error end; /* why the connection ended, or is about to */

    blurd_warning_handler *warn;
    void *warn_user;

    uint64_t last_request, renders; /* the last id given out, and the count of renders sent */
    uint32_t last_buffer, last_stream;
    TAILQ_HEAD(, pending) pending;
    int pending_count;
    struct pending greeting;
    uint32_t protocol; /* the agreed version; 0 until the greeting is answered */

    struct description effects, encoders;
    /* The latest answers of blurd_get_info, blurd_get_stats and blurd_identify. */
    Blurd__Reply *info_reply, *stats_reply, *identity_reply;
    struct blurd_identity identity;
    struct blurd_figure *figures;
    struct blurd_info info;
    struct blurd_dmabuf_layout *layouts;
};

int64_t now_ms(void);

/* Makes a connection with no socket; connection_begin gives it one. */
struct blurd *connection_create(int timeout_ms, struct blurd_error *error);
/* Takes over the socket, even on failure, and sends the greeting. */
bool connection_begin(struct blurd *blurd, int socket, struct blurd_error *error);
/* Closes the socket and fails every pending request with this error. */
void connection_end(struct blurd *blurd, const struct blurd_error *reason);
struct blurd *connection_retain(struct blurd *blurd);
void connection_release(struct blurd *blurd);

/* Gives the request its id, and sends or queues it. With a NULL `pending` the reply is dropped. */
bool connection_send(struct blurd *blurd, Blurd__Request *request, const int *fds, int fd_count,
                     struct pending *pending, struct blurd_error *error);

void connection_cancel(struct blurd *blurd, const struct pending *pending);
/* Dispatches until the handler of `pending` has run. At the timeout, the request is cancelled and
 * the handler gets BLURD_ERROR_TIMEOUT. */
void connection_wait(struct blurd *blurd, struct pending *pending);

/* Sends a request and waits. The caller frees the reply. */
Blurd__Reply *connection_ask(struct blurd *blurd, Blurd__Request *request,
                             Blurd__Reply__BodyCase expected, struct blurd_error *error);
