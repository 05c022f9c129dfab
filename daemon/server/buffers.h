/* The buffers that one connection has added. */
#pragma once

#include "blurd.pb-c.h"
#include "proto/channel.h"
#include "render/buffer.h"
#include "render/runner.h"

/* Initialise it to zero, except for `runner` and `account`. */
struct buffer_table {
    struct runner *runner;
    struct account *account;
    LIST_HEAD(, buffer_slot) slots;
    int count;
    /* The last id whose AddBuffer failed without even memory for a slot, and why. Ids mostly count
     * upward, so an unknown id up to this one gets that error. */
    uint32_t refused;
    struct error refusal;
};

void buffer_table_finish(struct buffer_table *table);

bool buffer_table_add(struct buffer_table *table, const Blurd__AddBuffer *request,
                      struct fd_list *fds, struct error *error);
bool buffer_table_release(struct buffer_table *table, uint32_t id, struct error *error);
/* Returns a borrowed reference, or NULL. */
struct buffer *buffer_table_find(const struct buffer_table *table, uint32_t id,
                                 struct error *error);

/* Takes over the fd at `position` in a packet. Returns -1 and sets `error` if the packet lacks
 * it. */
int take_fd(struct fd_list *fds, uint32_t position, struct error *error);
