/* An image that a job reads or writes: raw pixels in shared memory or a dma-buf, or an encoded
 * file. References are counted on the event loop's thread alone. */
#pragma once

#include "base/account.h"
#include "effects/effect.h"
#include "image/dmabuf.h"
#include "image/shm.h"

struct buffer {
    int references;
    struct charge charge;
    bool encoded;
    char *pass; /* the render pass to read from a file; NULL for its colour */
    int fd;     /* -1 for a client's sealed pixels, which need only their mapping */
    /* One for each plane of a dma-buf; other buffers use only the first. */
    struct shm shm[MAX_PLANES];
    struct dmabuf dmabuf; /* has no planes unless the buffer is a dma-buf */
    struct attachment_sink *discard;
    struct image image; /* unused for an encoded file */
    /* A file's kept pixels. A file that effects use is decoded once for each kind of content. */
    struct buffer *decoded[CONTENTS];
};

/* These constructors return NULL on failure. The imports take over the fds, even then. */
struct buffer *buffer_import_pixels(int fd, uint64_t offset, const struct image *layout,
                                    struct error *error);
struct buffer *buffer_import_file(int fd, struct error *error);
/* With `discard`, the GPU's executor imports the dma-buf. Without it, the dma-buf must be linear,
 * and is mapped. */
struct buffer *buffer_import_dmabuf(struct dmabuf dmabuf, const struct image *layout,
                                    struct attachment_sink *discard, struct error *error);
struct buffer *buffer_create_pixels(const struct image *layout, struct error *error);
struct buffer *buffer_create_file(struct error *error);

/* Charges the buffer to `account` for as long as the buffer lives. */
bool buffer_charge(struct buffer *buffer, struct account *account, struct error *error);

struct buffer *buffer_retain(struct buffer *buffer);
/* Accepts NULL. */
void buffer_release(struct buffer *buffer);

/* Whether the CPU can use the buffer's pixels, which it cannot in a tiled dma-buf. */
bool buffer_is_linear(const struct buffer *buffer);
/* Gives `image` the pixels of a linear dma-buf that the GPU has imported, which are mapped at the
 * first call. */
bool buffer_map(struct buffer *buffer, bool writes, struct image *image, struct error *error);

bool buffer_is_writable(const struct buffer *buffer);
bool buffer_was_truncated(const struct buffer *buffer);

/* Whether writing one buffer would change the other. Accepts NULL. */
bool buffer_overlaps(const struct buffer *a, const struct buffer *b);
