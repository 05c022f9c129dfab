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
    char *pass;                 /* of a file; NULL for its colour */
    int fd;                     /* -1 for a client's sealed pixels, which need only their mapping */
    struct shm shm[MAX_PLANES]; /* a dma-buf has one for each plane, and others only the first */
    struct dmabuf dmabuf;       /* it has no planes unless it is one */
    struct attachment_sink *discard;
    struct image image; /* unless it is encoded */
    /* A file that effects use is decoded once for each thing that it is read for. */
    struct buffer *decoded[CONTENTS];
};

/* Each returns NULL on failure. The imports take over the fds either way. */
struct buffer *buffer_import_pixels(int fd, uint64_t offset, const struct image *layout,
                                    struct error *error);
struct buffer *buffer_import_file(int fd, struct error *error);
/* With a sink, the executor imports it. Without one it has to be linear, and is mapped. */
struct buffer *buffer_import_dmabuf(struct dmabuf dmabuf, const struct image *layout,
                                    struct attachment_sink *discard, struct error *error);
struct buffer *buffer_create_pixels(const struct image *layout, struct error *error);
struct buffer *buffer_create_file(struct error *error);

/* For as long as the buffer lives. */
bool buffer_charge(struct buffer *buffer, struct account *account, struct error *error);

struct buffer *buffer_retain(struct buffer *buffer);
/* Accepts NULL. */
void buffer_release(struct buffer *buffer);

/* Whether the CPU can use its pixels, as it cannot those of a tiled dma-buf. */
bool buffer_is_linear(const struct buffer *buffer);
/* Gives `image` the pixels of a linear dma-buf that the GPU has imported, which are mapped at the
 * first call. */
bool buffer_map(struct buffer *buffer, bool writes, struct image *image, struct error *error);

bool buffer_is_writable(const struct buffer *buffer);
bool buffer_was_truncated(const struct buffer *buffer);

/* Whether writing one would change the other. Accepts NULL. */
bool buffer_overlaps(const struct buffer *a, const struct buffer *b);
