/* Creates and frees streams, and ends their frames. */
#include "render/stream.h"

#include <stdlib.h>

struct stream *stream_create(struct attachment_sink *discard, struct account *account,
                             struct error *error)
{
    struct charge charge = {account, {{0}}};
    if (!charge_add(&charge, memory_amount(sizeof(struct stream)), error))
        return NULL;
    struct stream *stream = calloc(1, sizeof *stream);
    if (!stream) {
        error_set_memory(error);
        charge_release(&charge);
        return NULL;
    }
    stream->charge = charge;
    stream->references = 1;
    for (int i = 0; i < CHAIN_MAX_EFFECTS; i++)
        stream->histories[i] = (struct history){.discard = discard, .account = account};
    return stream;
}

struct stream *stream_retain(struct stream *stream)
{
    stream->references++;
    return stream;
}

void stream_release(struct stream *stream)
{
    if (!stream || --stream->references > 0)
        return;
    for (int i = 0; i < CHAIN_MAX_EFFECTS; i++)
        history_finish(&stream->histories[i]);
    charge_release(&stream->charge);
    free(stream);
}

void stream_end_frame(struct stream *stream, bool succeeded, bool on_cpu)
{
    if (succeeded)
        stream->place = on_cpu ? STREAM_ON_CPU : STREAM_ON_GPU;
    for (int i = 0; i < CHAIN_MAX_EFFECTS; i++)
        (succeeded ? history_commit : history_abandon)(&stream->histories[i]);
}
