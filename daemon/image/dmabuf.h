/* Images in memory that a device shares. */
#pragma once

#include "image/image.h"

#define DMABUF_MAX_PLANES 4

/* A dma-buf's layout. The struct owns the planes' fds. */
struct dmabuf {
    uint32_t fourcc;
    uint64_t modifier;
    int plane_count;
    struct {
        int fd;
        uint32_t offset, stride;
    } planes[DMABUF_MAX_PLANES];
};

/* A layout that a GPU reads and writes in place. */
struct dmabuf_support {
    uint32_t fourcc;
    uint64_t modifier;
};

bool fd_is_dmabuf(int fd);
void dmabuf_finish(struct dmabuf *dmabuf);

/* Call this before and, with `ends`, after the CPU uses a mapped dma-buf, to keep caches
 * coherent. */
void dmabuf_bracket(const struct dmabuf *dmabuf, bool writes, bool ends);

/* Returns a sync_file for the writes that are now queued on the dma-buf, or -1. */
int dmabuf_export_fence(const struct dmabuf *dmabuf);
