/* Sends, queues and receives packets with their fds. */
#include "proto/channel.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

struct queued_packet {
    STAILQ_ENTRY(queued_packet) link;
    struct fd_list fds;
    size_t size;
    uint8_t data[];
};

union control {
    struct cmsghdr header;
    char space[CMSG_SPACE(sizeof(int) * CHANNEL_MAX_FDS)];
};

int fd_list_take(struct fd_list *list, uint32_t position)
{
    if (position >= (uint32_t)list->count)
        return -1;
    int fd = list->fds[position];
    list->fds[position] = -1;
    return fd;
}

void fd_list_close(struct fd_list *list)
{
    for (int i = 0; i < list->count; i++) {
        if (list->fds[i] >= 0)
            close(list->fds[i]);
    }
    list->count = 0;
}

void channel_init(struct channel *channel, int fd)
{
    channel->fd = fd;
    STAILQ_INIT(&channel->queue);
}

static void drop_first(struct channel *channel)
{
    struct queued_packet *packet = STAILQ_FIRST(&channel->queue);
    STAILQ_REMOVE_HEAD(&channel->queue, link);
    fd_list_close(&packet->fds);
    free(packet);
}

void channel_finish(struct channel *channel)
{
    while (channel_has_queued(channel))
        drop_first(channel);
    if (channel->fd >= 0)
        close(channel->fd);
    channel->fd = -1;
}

static int send_packet(int socket, struct queued_packet *packet, const int *fds, int fd_count)
{
    union control control = {0};
    struct iovec data = {packet->data, packet->size};
    struct msghdr header = {.msg_iov = &data, .msg_iovlen = 1};
    if (fd_count) {
        size_t bytes = sizeof(int) * (size_t)fd_count;
        header.msg_control = &control;
        header.msg_controllen = CMSG_SPACE(bytes);
        control.header.cmsg_level = SOL_SOCKET;
        control.header.cmsg_type = SCM_RIGHTS;
        control.header.cmsg_len = CMSG_LEN(bytes);
        memcpy(control.space + CMSG_LEN(0), fds, bytes);
    }
    if (sendmsg(socket, &header, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
        return 0;
    return errno == ECONNRESET ? EPIPE : errno;
}

static int enqueue(struct channel *channel, struct queued_packet *packet, const int *fds,
                   int fd_count)
{
    for (; packet->fds.count < fd_count; packet->fds.count++) {
        int copy = fcntl(fds[packet->fds.count], F_DUPFD_CLOEXEC, 0);
        if (copy < 0) {
            int status = errno;
            fd_list_close(&packet->fds);
            free(packet);
            return status;
        }
        packet->fds.fds[packet->fds.count] = copy;
    }
    STAILQ_INSERT_TAIL(&channel->queue, packet, link);
    return 0;
}

int channel_send(struct channel *channel, const ProtobufCMessage *message, const int *fds,
                 int fd_count)
{
    size_t size = protobuf_c_message_get_packed_size(message);
    if (size > CHANNEL_MAX_PACKET || fd_count > CHANNEL_MAX_FDS)
        return EMSGSIZE;
    struct queued_packet *packet = calloc(1, sizeof *packet + size);
    if (!packet)
        return ENOMEM;
    packet->size = protobuf_c_message_pack(message, packet->data);

    int status =
        channel_has_queued(channel) ? EAGAIN : send_packet(channel->fd, packet, fds, fd_count);
    if (status == EAGAIN)
        return enqueue(channel, packet, fds, fd_count);
    free(packet);
    return status;
}

int channel_flush(struct channel *channel)
{
    while (channel_has_queued(channel)) {
        struct queued_packet *packet = STAILQ_FIRST(&channel->queue);
        int status = send_packet(channel->fd, packet, packet->fds.fds, packet->fds.count);
        if (status)
            return status == EAGAIN ? 0 : status;
        drop_first(channel);
    }
    return 0;
}

static void collect_fds(struct msghdr *header, struct fd_list *fds)
{
    fds->incomplete = header->msg_flags & MSG_CTRUNC;
    for (struct cmsghdr *part = CMSG_FIRSTHDR(header); part; part = CMSG_NXTHDR(header, part)) {
        if (part->cmsg_level != SOL_SOCKET || part->cmsg_type != SCM_RIGHTS)
            continue;
        size_t bytes = part->cmsg_len - CMSG_LEN(0);
        memcpy(fds->fds + fds->count, CMSG_DATA(part), bytes);
        fds->count += (int)(bytes / sizeof(int));
    }
}

/* The end of the connection and an empty packet both read as zero bytes. */
static bool peer_has_gone(int socket)
{
    struct pollfd state = {.fd = socket, .events = POLLRDHUP};
    return poll(&state, 1, 0) != 0;
}

enum received channel_receive(struct channel *channel, const ProtobufCMessageDescriptor *type,
                              ProtobufCMessage **message, struct fd_list *fds)
{
    uint8_t bytes[CHANNEL_MAX_PACKET];
    union control control;
    struct iovec data = {bytes, sizeof bytes};
    struct msghdr header = {.msg_iov = &data,
                            .msg_iovlen = 1,
                            .msg_control = &control,
                            .msg_controllen = sizeof control};
    *fds = (struct fd_list){0};

    /* A reset is reported once, ahead of the packets that the peer sent before it left. */
    ssize_t size = recvmsg(channel->fd, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size < 0 && errno == ECONNRESET)
        size = recvmsg(channel->fd, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size < 0)
        return errno == EAGAIN ? RECEIVED_NOTHING : RECEIVED_END;
    collect_fds(&header, fds);

    enum received outcome = RECEIVED_MALFORMED;
    if (size == 0 && peer_has_gone(channel->fd))
        outcome = RECEIVED_END;
    else if (header.msg_flags & MSG_TRUNC)
        outcome = RECEIVED_OVERSIZED;
    else if (size > 0 && (*message = protobuf_c_message_unpack(type, NULL, (size_t)size, bytes)))
        return RECEIVED_MESSAGE;
    fd_list_close(fds);
    return outcome;
}
