/* Buffers: allocating, importing, and registering them with the daemon. */
#include "lib/buffer.h"

#include "lib/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct blurd_layout encoded_layout = {.size = sizeof encoded_layout};

/* Makes an unmapped buffer. Takes over the fd, even on failure. A negative fd is reported as a
 * failure that errno explains. */
static struct blurd_buffer *wrap(struct blurd *blurd, int fd, const struct blurd_layout *layout,
                                 struct blurd_error *error)
{
    if (fd < 0)
        return fail_null(error, errno == EBADF ? BLURD_ERROR_BUFFER : BLURD_ERROR_RESOURCES,
                         "cannot get an fd for the buffer: %s", strerror(errno));
    struct blurd_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer) {
        close(fd);
        return fail_null(error, OUT_OF_MEMORY);
    }
    buffer->references = 1;
    buffer->blurd = connection_retain(blurd);
    buffer->fd = fd;
    buffer->layout = *layout;
    buffer->layout.size = sizeof *layout;
    return buffer;
}

struct blurd_buffer *buffer_adopt(struct blurd *blurd, int fd, const struct blurd_layout *layout,
                                  struct blurd_error *error)
{
    struct blurd_buffer *buffer = wrap(blurd, fd, layout, error);
    if (!buffer)
        return NULL;
    struct stat status;
    void *data = MAP_FAILED;
    if (fstat(fd, &status) == 0)
        data = mmap(NULL, (size_t)status.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (data == MAP_FAILED) {
        set_error(error, BLURD_ERROR_RESOURCES, "cannot map the buffer: %s", strerror(errno));
        blurd_buffer_destroy(buffer);
        return NULL;
    }
    buffer->data = data;
    buffer->size = (size_t)status.st_size;
    return buffer;
}

static struct blurd_buffer *allocate(struct blurd *blurd, uint64_t size,
                                     const struct blurd_layout *layout, struct blurd_error *error)
{
    int fd = memfd_create("blurd", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd >= 0 && (ftruncate(fd, (off_t)size) < 0 || fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) < 0)) {
        set_error(error, BLURD_ERROR_RESOURCES, "cannot allocate the buffer: %s", strerror(errno));
        close(fd);
        return NULL;
    }
    return buffer_adopt(blurd, fd, layout, error);
}

struct blurd_buffer *blurd_buffer_create(struct blurd *blurd, uint32_t width, uint32_t height,
                                         enum blurd_format format, enum blurd_alpha alpha,
                                         struct blurd_error *error)
{
    struct blurd_layout layout = {sizeof layout, width, height, format, .alpha = alpha};
    return blurd_buffer_create_with(blurd, &layout, error);
}

struct blurd_buffer *blurd_buffer_create_with(struct blurd *blurd, const struct blurd_layout *given,
                                              struct blurd_error *error)
{
    struct blurd_layout layout;
    if (!layout_read(&layout, given, error))
        return NULL;
    if (!layout_size(&layout))
        return fail_null(error, BLURD_ERROR_BUFFER,
                         "a new buffer needs an offset of 0, and a stride that holds a row");
    return allocate(blurd, layout_size(&layout), &layout, error);
}

struct blurd_buffer *blurd_buffer_import(struct blurd *blurd, int fd,
                                         const struct blurd_layout *given,
                                         struct blurd_error *error)
{
    struct blurd_layout layout;
    if (!layout_read(&layout, given, error))
        return NULL;
    return wrap(blurd, fcntl(fd, F_DUPFD_CLOEXEC, 0), &layout, error);
}

struct blurd_buffer *blurd_buffer_import_dmabuf(struct blurd *blurd,
                                                const struct blurd_dmabuf *given,
                                                struct blurd_error *error)
{
    struct blurd_dmabuf dmabuf;
    if (!read_sized(&dmabuf, sizeof dmabuf, given, "blurd_dmabuf", error))
        return NULL;
    struct blurd_layout layout = {.width = dmabuf.width,
                                  .height = dmabuf.height,
                                  .flipped = dmabuf.flipped,
                                  .colour = dmabuf.colour};
    uint32_t planes = dmabuf.plane_count;
    if (planes < 1 || planes > 4)
        return fail_null(error, BLURD_ERROR_BUFFER, "a dma-buf has 1 to 4 planes, not %u", planes);
    if (!blurd_layout_set_fourcc(&layout, dmabuf.fourcc, error))
        return NULL;
    struct blurd_buffer *buffer =
        wrap(blurd, fcntl(dmabuf.fds[0], F_DUPFD_CLOEXEC, 0), &layout, error);
    if (!buffer)
        return NULL;
    buffer->dmabuf = dmabuf;
    buffer->dmabuf.fds[0] = buffer->fd;
    for (uint32_t i = buffer->dmabuf.plane_count = 1; i < planes;
         i = ++buffer->dmabuf.plane_count) {
        buffer->dmabuf.fds[i] = fcntl(dmabuf.fds[i], F_DUPFD_CLOEXEC, 0);
        if (buffer->dmabuf.fds[i] < 0) {
            set_error(error, BLURD_ERROR_BUFFER, "cannot get an fd for plane %u: %s", i,
                      strerror(errno));
            blurd_buffer_destroy(buffer);
            return NULL;
        }
    }
    return buffer;
}

struct blurd_buffer *blurd_buffer_import_file(struct blurd *blurd, int fd,
                                              struct blurd_error *error)
{
    return wrap(blurd, fcntl(fd, F_DUPFD_CLOEXEC, 0), &encoded_layout, error);
}

struct blurd_buffer *blurd_buffer_import_pass(struct blurd *blurd, int fd, const char *pass,
                                              struct blurd_error *error)
{
    struct blurd_buffer *buffer = blurd_buffer_import_file(blurd, fd, error);
    if (!buffer || !pass || (buffer->pass = strdup(pass)))
        return buffer;
    blurd_buffer_destroy(buffer);
    return fail_null(error, OUT_OF_MEMORY);
}

struct blurd_buffer *blurd_buffer_from_bytes(struct blurd *blurd, const void *bytes, size_t size,
                                             struct blurd_error *error)
{
    if (!size)
        return fail_null(error, BLURD_ERROR_IMAGE, "the file is empty");
    struct blurd_buffer *buffer = allocate(blurd, size, &encoded_layout, error);
    if (buffer)
        memcpy(buffer->data, bytes, size);
    return buffer;
}

struct blurd_buffer *blurd_buffer_retain(struct blurd_buffer *buffer)
{
    buffer->references++;
    return buffer;
}

void blurd_buffer_destroy(struct blurd_buffer *buffer)
{
    if (!buffer || --buffer->references > 0)
        return;
    if (buffer->id) {
        Blurd__ReleaseBuffer release = BLURD__RELEASE_BUFFER__INIT;
        release.buffer = buffer->id;
        Blurd__Request request = BLURD__REQUEST__INIT;
        request.body_case = BLURD__REQUEST__BODY_RELEASE_BUFFER;
        request.release_buffer = &release;
        connection_send(buffer->blurd, &request, NULL, 0, NULL, NULL);
    }
    if (buffer->data)
        munmap(buffer->data, buffer->size);
    for (uint32_t i = 1; i < buffer->dmabuf.plane_count; i++)
        close(buffer->dmabuf.fds[i]);
    close(buffer->fd);
    connection_release(buffer->blurd);
    free(buffer->pass);
    free(buffer);
}

/* A failure needs no report here: the daemon repeats it to the requests that use the buffer. The
 * next request registers the buffer again. */
static void on_registered(struct pending *pending, Blurd__Reply **reply, struct fd_list *fds,
                          const struct blurd_error *error)
{
    (void)reply, (void)fds;
    struct blurd_buffer *buffer = (struct blurd_buffer *)pending;
    if (error)
        buffer->generation = 0;
    blurd_buffer_destroy(buffer);
}

struct dmabuf_message {
    Blurd__Dmabuf message;
    Blurd__Plane planes[4], *list[4];
    Blurd__Colour colour;
};

static Blurd__Dmabuf *describe_dmabuf(struct dmabuf_message *to, const struct blurd_dmabuf *from)
{
    Blurd__Dmabuf *message = &to->message;
    blurd__dmabuf__init(message);
    message->width = from->width;
    message->height = from->height;
    message->fourcc = from->fourcc;
    message->layout_case = BLURD__DMABUF__LAYOUT_MODIFIER;
    message->modifier = from->modifier;
    message->straight_alpha = from->straight_alpha;
    message->flipped = from->flipped;
    message->colour = colour_to_wire(&to->colour, from->colour);
    message->planes = to->list;
    message->n_planes = from->plane_count;
    for (uint32_t i = 0; i < from->plane_count; i++) {
        blurd__plane__init(to->list[i] = &to->planes[i]);
        to->planes[i].fd = i;
        to->planes[i].offset = from->offsets[i];
        to->planes[i].stride = from->strides[i];
    }
    return message;
}

bool buffer_register(struct blurd_buffer *buffer, struct blurd *blurd, struct blurd_error *error)
{
    if (buffer->blurd != blurd)
        return fail(error, BLURD_ERROR_BUFFER, "the buffer belongs to another connection");
    buffer->used_until = blurd->renders + 1;
    if (buffer->generation == blurd->generation)
        return true;
    while (!buffer->id)
        buffer->id = ++blurd->last_buffer;

    const struct blurd_layout *layout = &buffer->layout;
    Blurd__File file = BLURD__FILE__INIT;
    struct pixels_message pixels;
    Blurd__AddBuffer add = BLURD__ADD_BUFFER__INIT;
    add.buffer = buffer->id;
    struct dmabuf_message dmabuf;
    int planes = (int)buffer->dmabuf.plane_count;
    if (planes) {
        add.content_case = BLURD__ADD_BUFFER__CONTENT_DMABUF;
        add.dmabuf = describe_dmabuf(&dmabuf, &buffer->dmabuf);
    } else if (format_is_encoded(layout->format)) {
        add.content_case = BLURD__ADD_BUFFER__CONTENT_FILE;
        add.file = &file;
        file.pass = buffer->pass ? buffer->pass : file.pass;
    } else {
        add.content_case = BLURD__ADD_BUFFER__CONTENT_PIXELS;
        add.pixels = layout_to_wire(&pixels, layout);
    }
    Blurd__Request request = BLURD__REQUEST__INIT;
    request.body_case = BLURD__REQUEST__BODY_ADD_BUFFER;
    request.add_buffer = &add;

    buffer->registration =
        (struct pending){.expected = BLURD__REPLY__BODY_DONE, .handle = on_registered};
    if (!connection_send(blurd, &request, planes ? buffer->dmabuf.fds : &buffer->fd,
                         planes ? planes : 1, &buffer->registration, error))
        return false;
    blurd_buffer_retain(buffer)->generation = blurd->generation;
    return true;
}

bool blurd_buffer_is_idle(const struct blurd_buffer *buffer)
{
    const struct pending *oldest = TAILQ_FIRST(&buffer->blurd->pending);
    return buffer->references == 1 && (!oldest || oldest->renders_before >= buffer->used_until);
}

const struct blurd_layout *blurd_buffer_layout(const struct blurd_buffer *buffer)
{
    return &buffer->layout;
}

void *blurd_buffer_data(const struct blurd_buffer *buffer)
{
    return buffer->data;
}

size_t blurd_buffer_size(const struct blurd_buffer *buffer)
{
    return buffer->size;
}
