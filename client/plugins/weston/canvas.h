/* A buffer of an output's size that the daemon writes, and a paint node with which Weston's
 * renderer draws a part of it. The node is in the output's list only during a repaint, so neither
 * the shell nor input ever meets it. */
#pragma once

#include "weston/offscreen.h"
#include "weston/shm.h"

struct canvas {
    struct blurd_buffer *buffer;
    struct weston_paint_node node;
    /* A canvas has either a dma-buf (the first two), or shared memory with a wl_buffer. */
    struct linux_dmabuf_memory *memory;
    struct linux_dmabuf_buffer imported;
    struct shm_client *shm;
    struct wl_buffer *offered;
};

/* Makes a canvas of the same size and kind of memory as the offscreen target. The struct must not
 * move afterwards. */
bool canvas_init(struct canvas *canvas, const struct offscreen *like, struct blurd *blurd,
                 struct shm_client *shm);
void canvas_finish(struct canvas *canvas);

/* Whether the canvas can be shown. Shared memory takes a turn of the event loop to become ready. */
bool canvas_is_ready(struct canvas *canvas);
/* Tells the renderer that the daemon has written a box of global coordinates. */
void canvas_refresh(struct canvas *canvas, pixman_box32_t box);
/* Shows a box of the canvas, by putting its node just below `above`, or on top if that is NULL. */
void canvas_show(struct canvas *canvas, struct weston_paint_node *above, pixman_box32_t box,
                 float alpha);
void canvas_hide(struct canvas *canvas);
