/* What the daemon keeps from one frame of a stream to the next. References are counted on the event
 * loop's thread alone. */
#pragma once

#include "effects/effect.h"

#define CHAIN_MAX_EFFECTS 64

struct stream {
    int references;
    struct charge charge;
    enum {
        STREAM_NEW,
        STREAM_ON_CPU,
        STREAM_ON_GPU
    } place; /* where the earlier frames are */
    /* Indexed by position among the effects that keep frames, so that other effects can come and
     * go. */
    struct history histories[CHAIN_MAX_EFFECTS];
};

struct stream *stream_create(struct attachment_sink *discard, struct account *account,
                             struct error *error);
struct stream *stream_retain(struct stream *stream);
/* Accepts NULL. */
void stream_release(struct stream *stream);

/* Commits the histories after a frame. A failed frame leaves the stream as it was. */
void stream_end_frame(struct stream *stream, bool succeeded, bool on_cpu);
