/* Imports, creates, charges and frees the buffers of jobs. */
#include "render/buffer.h"

#include "base/reclaim.h"
#include "proto/fourcc.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* In bytes: what a buffer is charged for its struct and the rest of its last page. */
#define BUFFER_OVERHEAD 4608

static int memory_count(const struct buffer *buffer)
{
    return buffer->dmabuf.plane_count ? format_info(buffer->image.format)->planes : 1;
}

/* Moves `content` to the heap. It takes over the fd and the mapping, even on failure. */
static struct buffer *adopt(struct buffer content, struct error *error)
{
    struct buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        error_set_memory(error);
        shm_unmap(content.shm);
        if (content.fd >= 0)
            close(content.fd);
        return NULL;
    }
    *buffer = content;
    buffer->references = 1;
    image_place(&buffer->image, buffer->shm->data);
    return buffer;
}

struct buffer *buffer_import_pixels(int fd, uint64_t offset, const struct image *layout,
                                    struct error *error)
{
    struct buffer content = {.fd = -1, .image = *layout};
    bool mapped = shm_map(content.shm, fd, offset, image_extent(layout), error);
    if (mapped && !(fcntl(fd, F_GET_SEALS) & F_SEAL_SHRINK))
        content.fd = fd;
    else
        close(fd);
    return mapped ? adopt(content, error) : NULL;
}

struct buffer *buffer_import_file(int fd, struct error *error)
{
    return adopt((struct buffer){.encoded = true, .fd = fd}, error);
}

struct buffer *buffer_import_dmabuf(struct dmabuf dmabuf, const struct image *layout,
                                    struct attachment_sink *discard, struct error *error)
{
    struct buffer *buffer = adopt((struct buffer){.fd = -1, .image = *layout}, error);
    if (!buffer) {
        dmabuf_finish(&dmabuf);
        return NULL;
    }
    buffer->dmabuf = dmabuf;
    buffer->discard = discard;
    buffer->image.dmabuf = &buffer->dmabuf;
    bool done = true;
    for (int i = 0; done && i < memory_count(buffer); i++) {
        struct plane *plane = &buffer->image.planes[i];
        /* Only the driver knows the size of a tiled plane. */
        size_t size = buffer_is_linear(buffer)
                          ? plane_extent(image_plane_shape(layout, i), plane->stride)
                          : 1;
        done = shm_map_dmabuf(&buffer->shm[i], dmabuf.planes[i].fd, dmabuf.planes[i].offset, size,
                              !discard, error);
        plane->pixels = buffer->shm[i].data;
        if (done && discard) {
            buffer->shm[i].writable = true;
            plane->attachment = calloc(1, sizeof *plane->attachment);
            done = plane->attachment || fail_memory(error);
        }
    }
    if (done)
        return buffer;
    buffer_release(buffer);
    return NULL;
}

struct buffer *buffer_create_pixels(const struct image *layout, struct error *error)
{
    struct buffer content = {.image = *layout};
    content.fd = shm_create(content.shm, image_extent(layout), error);
    return content.fd >= 0 ? adopt(content, error) : NULL;
}

struct buffer *buffer_create_file(struct error *error)
{
    int fd = memfd_create("blurd", MFD_CLOEXEC);
    if (fd < 0) {
        error_set(error, ERROR_RESOURCES, "cannot make a file for the result: %s", strerror(errno));
        return NULL;
    }
    return buffer_import_file(fd, error);
}

bool buffer_charge(struct buffer *buffer, struct account *account, struct error *error)
{
    /* A mapping keeps the pages alive whatever the client does, and they are resident here too. */
    int64_t size = 0;
    for (int i = 0; i < memory_count(buffer); i++)
        size += (int64_t)buffer->shm[i].size;
    int64_t own = buffer->dmabuf.plane_count ? 0 : size;
    buffer->charge.account = account;
    return charge_add(
        &buffer->charge,
        (struct amounts){{[RESOURCE_BUFFERS] = memory_count(buffer),
                          [RESOURCE_FDS] = (buffer->fd >= 0) + buffer->dmabuf.plane_count,
                          [RESOURCE_KEPT] = size,
                          [RESOURCE_MEMORY] = own + BUFFER_OVERHEAD}},
        error);
}

struct buffer *buffer_retain(struct buffer *buffer)
{
    buffer->references++;
    return buffer;
}

void buffer_release(struct buffer *buffer)
{
    if (!buffer || --buffer->references > 0)
        return;
    for (int i = 0; i < MAX_PLANES && buffer->image.planes[i].attachment; i++)
        buffer->discard->take(buffer->discard, buffer->image.planes[i].attachment);
    charge_release(&buffer->charge);
    dmabuf_finish(&buffer->dmabuf);
    free(buffer->pass);
    for (int i = 0; i < CONTENTS; i++)
        buffer_release(buffer->decoded[i]);
    struct stat status = {.st_size = (off_t)buffer->shm->size};
    if (buffer->encoded)
        fstat(buffer->fd, &status);
    for (int i = 0; i < MAX_PLANES; i++)
        shm_unmap(&buffer->shm[i]);
    if (buffer->fd >= 0)
        reclaim_fd(buffer->fd, (size_t)status.st_size);
    free(buffer);
}

bool buffer_is_linear(const struct buffer *buffer)
{
    return buffer->dmabuf.modifier == MODIFIER_LINEAR;
}

bool buffer_map(struct buffer *buffer, bool writes, struct image *image, struct error *error)
{
    for (int i = 0; i < memory_count(buffer); i++) {
        struct shm *shm = &buffer->shm[i], mapped = *shm;
        if (!shm->data && !shm_map_dmabuf(&mapped, buffer->dmabuf.planes[i].fd, shm->offset,
                                          shm->size, true, error))
            return false;
        *shm = mapped;
        image->planes[i].pixels = shm->data;
    }
    return !writes || buffer_is_writable(buffer) ||
           fail(error, ERROR_BUFFER, "the CPU has to write this dma-buf, whose fd is read-only");
}

bool buffer_is_writable(const struct buffer *buffer)
{
    bool writable = true;
    for (int i = 0; i < memory_count(buffer); i++)
        writable &= buffer->shm[i].writable;
    return writable;
}

bool buffer_was_truncated(const struct buffer *buffer)
{
    /* A truncation within the last page causes no fault, so the file's size is checked too. */
    struct stat status;
    return shm_was_truncated(buffer->shm) ||
           (!buffer->encoded && buffer->fd >= 0 && fstat(buffer->fd, &status) == 0 &&
            (uint64_t)status.st_size < buffer->shm->offset + buffer->shm->size);
}

bool buffer_overlaps(const struct buffer *a, const struct buffer *b)
{
    for (int i = 0; a && b && i < memory_count(a) * memory_count(b); i++) {
        if (shm_overlaps(&a->shm[i / memory_count(b)], &b->shm[i % memory_count(b)]))
            return true;
    }
    return false;
}
