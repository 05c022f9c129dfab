/* The streams of one connection. A stream begins with the first render that names it. */
#pragma once

#include "render/stream.h"

#define MAX_STREAMS 256

/* Initialise it to zero, except for `discard` and `account`. */
struct stream_table {
    struct attachment_sink *discard;
    struct account *account;
    int count;
    struct {
        uint32_t id;
        struct stream *stream;
    } slots[MAX_STREAMS];
};

void stream_table_finish(struct stream_table *table);

/* Finds or creates the stream with that id. Returns a borrowed reference, or NULL. */
struct stream *stream_table_open(struct stream_table *table, uint32_t id, struct error *error);
/* An id that has no stream is no error: its only render may have been refused. */
void stream_table_release(struct stream_table *table, uint32_t id);
