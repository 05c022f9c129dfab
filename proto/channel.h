/* One end of a SOCK_SEQPACKET connection: whole protobuf messages with their fds. It never blocks
 * and never raises SIGPIPE. The daemon, its codec worker and the library all use it. */
#pragma once

#include <protobuf-c/protobuf-c.h>
#include <stdbool.h>
#include <sys/queue.h>

#define PROTOCOL_VERSION 1
#define CHANNEL_MAX_PACKET 131072
#define CHANNEL_MAX_FDS 16

struct fd_list {
    int count;
    int fds[CHANNEL_MAX_FDS];
    bool incomplete; /* more fds were sent than arrived */
};

/* Hands over ownership of one fd. Returns -1 if there is none at that position. */
int fd_list_take(struct fd_list *list, uint32_t position);
void fd_list_close(struct fd_list *list);

struct channel {
    int fd;
    STAILQ_HEAD(, queued_packet) queue; /* the packets that the socket had no room for */
};

/* Takes over the fd. The struct must not move afterwards. */
void channel_init(struct channel *channel, int fd);
/* Closes the fd and drops what is queued. Can be called twice. */
void channel_finish(struct channel *channel);

/* Sends the message or queues it. The caller keeps its fds. Returns 0, or an errno value:
 * EMSGSIZE for a message past CHANNEL_MAX_PACKET, EPIPE if the other end has gone. */
int channel_send(struct channel *channel, const ProtobufCMessage *message, const int *fds,
                 int fd_count);

/* Sends what it can of the queue. Returns 0 or an errno value. */
int channel_flush(struct channel *channel);

static inline bool channel_has_queued(const struct channel *channel)
{
    return !STAILQ_EMPTY(&channel->queue);
}

enum received {
    RECEIVED_MESSAGE, /* free it with protobuf_c_message_free_unpacked, and close the fds */
    RECEIVED_NOTHING,
    RECEIVED_END,
    RECEIVED_MALFORMED,
    RECEIVED_OVERSIZED,
};

enum received channel_receive(struct channel *channel, const ProtobufCMessageDescriptor *type,
                              ProtobufCMessage **message, struct fd_list *fds);
