/* The inside of a blurd_buffer, and how the daemon learns of it. */
#pragma once

#include "lib/connection.h"
#include "lib/formats.h"

struct blurd_buffer {
    struct pending registration; /* the AddBuffer request, which holds a reference until answered */
    int references;
    struct blurd *blurd;
    uint32_t id;         /* the daemon's name for the buffer; 0 until it is first registered */
    uint32_t generation; /* the connection's generation when the buffer was last registered, or 0 */
    /* The connection's `renders`, counting the last render that used the buffer. */
    uint64_t used_until;
    int fd;                     /* for a dma-buf, the first plane's */
    struct blurd_dmabuf dmabuf; /* plane_count is 0 unless the buffer is a dma-buf */
    struct blurd_layout layout;
    char *pass; /* the OpenEXR pass to read, or NULL */
    void *data;
    size_t size;
};

/* Call this for each buffer of a render that is about to be sent. It marks the buffer as in use,
 * and tells the daemon of it unless that has been done since the connection opened. */
bool buffer_register(struct blurd_buffer *buffer, struct blurd *blurd, struct blurd_error *error);

/* Makes a buffer that maps all of `fd`. Takes over the fd, even on failure. */
struct blurd_buffer *buffer_adopt(struct blurd *blurd, int fd, const struct blurd_layout *layout,
                                  struct blurd_error *error);
