/* Uploads and readbacks through cached pixel buffer objects. */
#include "gles/transfers.h"

#include <stdlib.h>
#include <string.h>

/* A pixel buffer object. Uploads use this struct too. */
struct readback {
    struct cache_entry entry;
    GLuint id;
    struct readback *next;
    const struct plan_output *output;
};

static void destroy_buffer(struct cache_entry *entry)
{
    struct readback *buffer = container_of(entry, struct readback, entry);
    glDeleteBuffers(1, &buffer->id);
    free(buffer);
}

void transfers_init(struct transfers *transfers)
{
    cache_init(&transfers->buffers, destroy_buffer);
}

static size_t row_bytes(const struct image *image, struct rect rect)
{
    return (size_t)rect_width(rect) * pixel_format_size(image->format);
}

/* Takes a buffer of at least `bytes` from the cache, or makes one, and binds it to `target`. */
static struct readback *take(struct transfers *transfers, GLenum target, size_t bytes)
{
    if (bytes > MAX_BUFFERED_BYTES)
        return NULL;
    size_t size = 4096;
    while (size < bytes)
        size *= 2;
    uint64_t key = size + (target == GL_PIXEL_PACK_BUFFER);
    cache_begin_job(&transfers->buffers, false);
    struct cache_entry *entry = cache_take(&transfers->buffers, key);
    struct readback *buffer =
        entry ? container_of(entry, struct readback, entry) : malloc(sizeof *buffer);
    if (!buffer)
        return NULL;
    if (!entry) {
        *buffer = (struct readback){.entry = {.key = key, .bytes = size}};
        glGenBuffers(1, &buffer->id);
    }
    glBindBuffer(target, buffer->id);
    if (!entry)
        glBufferData(target, (GLsizeiptr)size, NULL,
                     target == GL_PIXEL_PACK_BUFFER ? GL_STREAM_READ : GL_STREAM_DRAW);
    GLint64 held = 0;
    glGetBufferParameteri64v(target, GL_BUFFER_SIZE, &held);
    if (held)
        return buffer;
    destroy_buffer(&buffer->entry);
    return NULL;
}

bool transfer_upload(struct transfers *transfers, const struct texture *texture,
                     const struct image *image, struct rect rect)
{
    size_t row = row_bytes(image, rect), size = row * (size_t)rect_height(rect);
    struct readback *buffer = take(transfers, GL_PIXEL_UNPACK_BUFFER, size);
    if (!buffer)
        return false;
    unsigned char *to = glMapBufferRange(GL_PIXEL_UNPACK_BUFFER, 0, (GLsizeiptr)size,
                                         GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    for (int y = rect.y.start; to && y < rect.y.end; y++)
        memcpy(to + (size_t)(y - rect.y.start) * row, image_at(image, rect.x.start, y), row);
    bool done = to && glUnmapBuffer(GL_PIXEL_UNPACK_BUFFER);
    if (done) {
        glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
        texture_fill(texture, image, rect, NULL);
    }
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
    cache_put(&transfers->buffers, &buffer->entry);
    return done;
}

bool readback_begin(struct transfers *transfers, struct readback **list,
                    const struct texture *texture, const struct plan_output *output)
{
    struct rect rect = output->rect;
    struct readback *buffer = take(transfers, GL_PIXEL_PACK_BUFFER,
                                   row_bytes(output->image, rect) * (size_t)rect_height(rect));
    if (!buffer)
        return false;
    glPixelStorei(GL_PACK_ROW_LENGTH, 0);
    bool begun = texture_read(texture, rect, NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    if (!begun) {
        cache_put(&transfers->buffers, &buffer->entry);
        return false;
    }
    buffer->output = output;
    buffer->next = *list;
    *list = buffer;
    return true;
}

bool readbacks_deliver(const struct readback *list, struct error *error)
{
    for (; list; list = list->next) {
        const struct image *image = list->output->image;
        struct rect rect = list->output->rect;
        size_t row = row_bytes(image, rect);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, list->id);
        const unsigned char *from =
            glMapBufferRange(GL_PIXEL_PACK_BUFFER, 0, (GLsizeiptr)(row * (size_t)rect_height(rect)),
                             GL_MAP_READ_BIT);
        for (int y = rect.y.start; from && y < rect.y.end; y++)
            memcpy(image_at(image, rect.x.start, y), from + (size_t)(y - rect.y.start) * row, row);
        bool done = from && glUnmapBuffer(GL_PIXEL_PACK_BUFFER);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        if (!done)
            return fail(error, ERROR_RESOURCES, "the driver cannot hand over the result");
    }
    return true;
}

void readbacks_release(struct transfers *transfers, struct readback *list)
{
    for (struct readback *next; list; list = next) {
        next = list->next;
        cache_put(&transfers->buffers, &list->entry);
    }
}
