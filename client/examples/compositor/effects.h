/* All that the example compositor has to do with blurd. No call here ever blocks. */
#pragma once

#include <blurd.h>
#include <wayland-server-core.h>
#include <wlr/types/wlr_buffer.h>

struct effects {
    struct wl_event_loop *loop;
    /* Called when a frame has come back, or has failed. */
    void (*done)(struct effects *effects, bool succeeded);

    struct blurd *blurd; /* NULL while there is no daemon */
    struct wl_event_source *readable;
    struct blurd_chain *chain;
    struct blurd_buffer *input, *output;
    bool busy;
    uint32_t missed; /* frames shown plainly since the daemon last answered */
    double next_attempt, shaken_at;
};

/* Submits a frame, and returns whether `done` will be called. Both buffers have to be the same ones
 * every time. */
bool effects_submit(struct effects *effects, struct wlr_buffer *plain, struct wlr_buffer *result,
                    int fence);
/* Counts the submitted frame as missed: it was late, and has been shown plainly. */
void effects_note_missed(struct effects *effects);
void effects_shake(struct effects *effects);
/* Lets go of the daemon and the buffers. The next frame connects anew. */
void effects_disconnect(struct effects *effects);
