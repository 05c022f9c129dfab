/* A second target for an output, into which Weston's own renderer draws the lower part of its scene
 * for the daemon to read. */
#pragma once

#include "weston/internals.h"

#include <blurd.h>

struct offscreen {
    struct weston_output *output;
    struct weston_size size;
    struct blurd_buffer *buffer;
    bool is_dmabuf;
    struct weston_renderbuffer *renderbuffer;
    /* These replace the output's own while the renderer draws here. */
    void *renderer_state;
    struct weston_output_capture_info captures;
};

/* Makes the target, in shared memory if the renderer cannot draw into a dma-buf. */
bool offscreen_init(struct offscreen *offscreen, struct weston_output *output, struct blurd *blurd,
                    bool tries_dmabuf);
void offscreen_finish(struct offscreen *offscreen);

/* Draws the nodes below `above`, or all if that is NULL, inside a box of global coordinates.
 * Returns a fence for the caller to close, or -1 if the drawing is done. */
int offscreen_draw(struct offscreen *offscreen, struct weston_paint_node *above,
                   pixman_box32_t box);

/* Allocates a linear dma-buf of XRGB pixels from the renderer, and imports it as `buffer`. If
 * either step fails, this returns NULL and leaves nothing. */
struct linux_dmabuf_memory *share_dmabuf(struct weston_renderer *renderer, struct weston_size size,
                                         struct blurd *blurd, struct blurd_buffer **buffer);
