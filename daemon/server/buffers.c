/* Imports the buffers that a client adds, and looks them up by id. */
#include "server/buffers.h"

#include "server/dmabufs.h"
#include "server/layout.h"

#include <stdlib.h>
#include <string.h>

#define MAX_PASS_NAME_BYTES 512

struct buffer_slot {
    LIST_ENTRY(buffer_slot) link;
    uint32_t id;
    struct buffer *buffer; /* NULL if adding it failed; `error` then says why */
    struct error error;
    struct charge charge;
};

static struct buffer_slot *find_slot(const struct buffer_table *table, uint32_t id)
{
    struct buffer_slot *slot = LIST_FIRST(&table->slots);
    while (slot && slot->id != id)
        slot = LIST_NEXT(slot, link);
    return slot;
}

static void free_slot(struct buffer_slot *slot)
{
    buffer_release(slot->buffer);
    charge_release(&slot->charge);
    free(slot);
}

void buffer_table_finish(struct buffer_table *table)
{
    for (struct buffer_slot *slot = LIST_FIRST(&table->slots), *next; slot; slot = next) {
        next = LIST_NEXT(slot, link);
        free_slot(slot);
    }
    *table = (struct buffer_table){0};
}

int take_fd(struct fd_list *fds, uint32_t position, struct error *error)
{
    int fd = fd_list_take(fds, position);
    if (fd < 0 && fds->incomplete && fds->count < CHANNEL_MAX_FDS)
        error_set(error, ERROR_RESOURCES, "the daemon is out of file descriptors");
    else if (fd < 0)
        error_set(error, ERROR_PROTOCOL,
                  "an fd is missing: the request names fd %u, and the packet carried %d", position,
                  fds->count);
    return fd;
}

static struct buffer *import_pixels(const Blurd__Pixels *pixels, struct fd_list *fds,
                                    struct error *error)
{
    struct image layout;
    uint64_t start;
    if (!layout_read(&layout, &start, pixels, error))
        return NULL;
    int fd = take_fd(fds, pixels->fd, error);
    return fd >= 0 ? buffer_import_pixels(fd, start, &layout, error) : NULL;
}

static struct buffer *import_dmabuf(struct runner *runner, const Blurd__Dmabuf *message,
                                    struct fd_list *fds, struct error *error)
{
    if (!message->layout_case || message->n_planes < 1 || message->n_planes > DMABUF_MAX_PLANES) {
        error_set(error, ERROR_BUFFER, "a dma-buf needs a modifier, and 1 to %d planes",
                  DMABUF_MAX_PLANES);
        return NULL;
    }
    struct dmabuf dmabuf = {.fourcc = message->fourcc, .modifier = message->modifier};
    for (size_t i = 0; i < message->n_planes; i++, dmabuf.plane_count++) {
        dmabuf.planes[i].fd = take_fd(fds, message->planes[i]->fd, error);
        dmabuf.planes[i].offset = message->planes[i]->offset;
        dmabuf.planes[i].stride = message->planes[i]->stride;
        if (dmabuf.planes[i].fd < 0) {
            dmabuf_finish(&dmabuf);
            return NULL;
        }
    }
    return dmabufs_import(runner, message, dmabuf, error);
}

static struct buffer *import_file(const Blurd__File *file, struct fd_list *fds, struct error *error)
{
    if (strlen(file->pass) > MAX_PASS_NAME_BYTES) {
        error_set(error, ERROR_INVALID, "the name of a pass has at most %d bytes",
                  MAX_PASS_NAME_BYTES);
        return NULL;
    }
    int fd = take_fd(fds, file->fd, error);
    struct buffer *buffer = fd >= 0 ? buffer_import_file(fd, error) : NULL;
    if (!buffer || !*file->pass || (buffer->pass = strdup(file->pass)))
        return buffer;
    buffer_release(buffer);
    error_set_memory(error);
    return NULL;
}

static struct buffer *import(struct runner *runner, const Blurd__AddBuffer *request,
                             struct fd_list *fds, struct error *error)
{
    if (request->content_case == BLURD__ADD_BUFFER__CONTENT_DMABUF)
        return import_dmabuf(runner, request->dmabuf, fds, error);
    if (request->content_case == BLURD__ADD_BUFFER__CONTENT_PIXELS)
        return import_pixels(request->pixels, fds, error);
    if (request->content_case != BLURD__ADD_BUFFER__CONTENT_FILE) {
        error_set(error, ERROR_PROTOCOL, "the buffer is of no kind that this daemon knows");
        return NULL;
    }
    return import_file(request->file, fds, error);
}

bool buffer_table_add(struct buffer_table *table, const Blurd__AddBuffer *request,
                      struct fd_list *fds, struct error *error)
{
    struct buffer_slot *slot = find_slot(table, request->buffer);
    if (!request->buffer)
        return fail(error, ERROR_PROTOCOL, "a buffer's id cannot be 0");
    if (slot && slot->buffer)
        return fail(error, ERROR_BUFFER, "buffer %u exists already", request->buffer);
    if (!slot) {
        if (table->count == limit_of(LIMIT_BUFFERS))
            return fail_limit(error, ERROR_LIMIT, LIMIT_BUFFERS, "this would take the connection");
        struct charge charge = {table->account, {{0}}};
        if (!charge_add(&charge, memory_amount(sizeof *slot), error)) {
            table->refusal = *error;
            table->refused = request->buffer;
            return false;
        }
        slot = malloc(sizeof *slot);
        if (!slot) {
            charge_release(&charge);
            return fail_memory(error);
        }
        *slot = (struct buffer_slot){.id = request->buffer, .charge = charge};
        LIST_INSERT_HEAD(&table->slots, slot, link);
        table->count++;
    }
    slot->buffer = import(table->runner, request, fds, error);
    if (slot->buffer && !buffer_charge(slot->buffer, table->account, error)) {
        buffer_release(slot->buffer);
        slot->buffer = NULL;
    }
    if (!slot->buffer)
        slot->error = *error;
    return slot->buffer;
}

bool buffer_table_release(struct buffer_table *table, uint32_t id, struct error *error)
{
    struct buffer_slot *slot = find_slot(table, id);
    if (!slot)
        return fail(error, ERROR_BUFFER, "there is no buffer %u", id);
    LIST_REMOVE(slot, link);
    table->count--;
    free_slot(slot);
    return true;
}

struct buffer *buffer_table_find(const struct buffer_table *table, uint32_t id, struct error *error)
{
    const struct buffer_slot *slot = find_slot(table, id);
    if (!slot && table->count == limit_of(LIMIT_BUFFERS))
        fail_limit(error, ERROR_LIMIT, LIMIT_BUFFERS, "buffer %u would take the connection", id);
    else if (!slot && table->refused && id <= table->refused)
        *error = table->refusal;
    else if (!slot)
        error_set(error, ERROR_BUFFER, "there is no buffer %u", id);
    else if (!slot->buffer)
        *error = slot->error;
    return slot ? slot->buffer : NULL;
}
