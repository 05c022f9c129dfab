/* Images in memory that a device shares. */
#pragma once

#include "image/image.h"

#define DMABUF_MAX_PLANES 4

/* It owns its fds. */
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

/* Brackets the processor's use of a mapped dma-buf, to keep caches coherent. */
void dmabuf_bracket(const struct dmabuf *dmabuf, bool writes, bool ends);

/* A sync_file for the work that is now queued on it, or -1. */
int dmabuf_export_fence(const struct dmabuf *dmabuf);
