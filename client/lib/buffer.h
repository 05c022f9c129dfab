#pragma once

#include "lib/connection.h"
#include "lib/formats.h"

struct blurd_buffer {
    struct pending registration; /* holds a reference while it is pending */
    int references;
    struct blurd *blurd;
    uint32_t id;                /* 0 until the daemon has been told of it */
    uint32_t generation;        /* the connection's, if the daemon knows of it or soon will */
    uint64_t used_until;        /* the count of renders that was to include the last to use it */
    int fd;                     /* of the first plane */
    struct blurd_dmabuf dmabuf; /* it has no planes unless it is one */
    struct blurd_layout layout;
    char *pass; /* of a file, or NULL */
    void *data;
    size_t size;
};

/* Tells the daemon of the buffer, unless that has been done. */
bool buffer_register(struct blurd_buffer *buffer, struct blurd *blurd, struct blurd_error *error);

/* Maps the whole of `fd`, and takes it over even on failure. */
struct blurd_buffer *buffer_adopt(struct blurd *blurd, int fd, const struct blurd_layout *layout,
                                  struct blurd_error *error);
