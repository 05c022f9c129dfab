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
    /* These stand in for the output's own while it draws here. */
    void *renderer_state;
    struct weston_output_capture_info captures;
};

/* It falls back to shared memory where the renderer cannot draw into a dma-buf. */
bool offscreen_init(struct offscreen *offscreen, struct weston_output *output, struct blurd *blurd,
                    bool tries_dmabuf);
void offscreen_finish(struct offscreen *offscreen);

/* Draws the nodes below `above`, or all if that is NULL, within a box of global coordinates.
 * Returns a fence to be closed, or -1 if the drawing is done. */
int offscreen_draw(struct offscreen *offscreen, struct weston_paint_node *above,
                   pixman_box32_t box);

/* A linear dma-buf of XRGB pixels from the renderer, and the daemon's side of it. It gives neither
 * if it cannot give both. */
struct linux_dmabuf_memory *share_dmabuf(struct weston_renderer *renderer, struct weston_size size,
                                         struct blurd *blurd, struct blurd_buffer **buffer);
