/* Mapped shared memory that survives being truncated by its other owner. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct shm_guard;

struct shm {
    unsigned char *data;
    size_t size;
    bool writable;

    /* Which bytes of which file, to tell whether two mappings alias. */
    dev_t device;
    ino_t inode;
    uint64_t offset;

    struct shm_guard *guard;
};

/* Installs the SIGBUS handler. Call it once, before any thread starts. */
void shm_catch_truncation(void);

/* Maps `size` bytes at `offset`, for writing too if the fd allows it. Does not keep the fd.
 * Refuses anything but shared memory, since a fault on another file can block for ever. */
bool shm_map(struct shm *shm, int fd, uint64_t offset, size_t size, struct error *error);

/* Like shm_map, for a dma-buf. Without `maps` it only checks the size, and notes which memory it
 * is. */
bool shm_map_dmabuf(struct shm *shm, int fd, uint64_t offset, size_t size, bool maps,
                    struct error *error);

/* Makes and maps zeroed memory whose size is sealed. Returns its fd, or -1. */
int shm_create(struct shm *shm, size_t size, struct error *error);

/* Faults all the pages in with one call, which is much cheaper than a fault for each. It takes a
 * while, so do not call it on the event loop. */
void shm_populate(const struct shm *shm);

/* Accepts a zeroed struct. */
void shm_unmap(struct shm *shm);

/* Whether an access has hit a truncated file. From then on the mapping is private memory. */
bool shm_was_truncated(const struct shm *shm);

bool shm_overlaps(const struct shm *a, const struct shm *b);
