/* The buffers that one connection has added. */
#pragma once

#include "blurd.pb-c.h"
#include "proto/channel.h"
#include "render/buffer.h"

#define MAX_BUFFERS 1024

/* Starts out zeroed. */
struct buffer_table {
    LIST_HEAD(, buffer_slot) slots;
    int count;
};

void buffer_table_finish(struct buffer_table *table);

bool buffer_table_add(struct buffer_table *table, const Blurd__AddBuffer *request,
                      struct fd_list *fds, struct error *error);
bool buffer_table_release(struct buffer_table *table, uint32_t id, struct error *error);
/* Returns a borrowed reference, or NULL. */
struct buffer *buffer_table_find(const struct buffer_table *table, uint32_t id,
                                 struct error *error);

/* protobuf-c lets any number through as an enum. */
bool check_pixel_coding(Blurd__PixelFormat format, Blurd__Alpha alpha, struct error *error);
