/* Maps a connection's stream ids to its streams. */
#include "server/streams.h"

void stream_table_finish(struct stream_table *table)
{
    while (table->count)
        stream_release(table->slots[--table->count].stream);
}

static int find(const struct stream_table *table, uint32_t id)
{
    int i = 0;
    while (i < table->count && table->slots[i].id != id)
        i++;
    return i;
}

struct stream *stream_table_open(struct stream_table *table, uint32_t id, struct error *error)
{
    int i = find(table, id);
    if (i == limit_of(LIMIT_STREAMS)) {
        fail_limit(error, ERROR_LIMIT, LIMIT_STREAMS, "this would take the connection");
        return NULL;
    }
    if (i == table->count) {
        table->slots[i].id = id;
        table->slots[i].stream = stream_create(table->discard, table->account, error);
        table->count += table->slots[i].stream != NULL;
    }
    return table->slots[i].stream;
}

void stream_table_release(struct stream_table *table, uint32_t id)
{
    int i = find(table, id);
    if (i == table->count)
        return;
    stream_release(table->slots[i].stream);
    table->slots[i] = table->slots[--table->count];
}
