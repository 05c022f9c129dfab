/* A sheet is an effect on all that lies below some place in an output's stack: the pane behind one
 * window, or the shake of the screen. It keeps its result, and redoes only what damage below it
 * reaches. */
#pragma once

#include "weston/canvas.h"
#include "weston/module.h"
#include "weston/panes.h"

struct sheet {
    struct wl_list link;
    struct module *module;
    struct offscreen *offscreen;
    struct canvas canvas;
    const struct weston_view *view; /* only compared, never read; NULL for the shake */

    struct placement placement;
    struct blurd_chain *chain; /* the effects at the output's scale; NULL until first needed */
    int reach; /* how far the effect spreads, in global pixels; -1 until the daemon says */
    pixman_box32_t stale;  /* what has changed below the sheet since the last request */
    pixman_box32_t fresh;  /* what the daemon has written that the renderer has not seen yet */
    uint64_t hidden_below; /* from hash_hidden_views, in the last repaint */
    bool is_refused;       /* the daemon found the effect invalid, so no more requests are made */
    bool is_asked;         /* a request is in flight */
    pixman_box32_t shown;  /* the box that was shown in the last repaint */
    float shown_alpha;
};

/* Returns NULL on failure. */
struct sheet *sheet_create(struct module *module, struct offscreen *offscreen,
                           const struct weston_view *view);
void sheet_destroy(struct sheet *sheet);

/* These bring the sheet up to date, and show it if that is done in time. `damage` is what has
 * changed below the sheet, and gains what the sheet itself changes. */
void sheet_update_pane(struct sheet *sheet, struct placement placement, float alpha,
                       struct weston_paint_node *above, pixman_region32_t *damage);
void sheet_update_shake(struct sheet *sheet, double trauma, pixman_region32_t *damage);

void region_add_box(pixman_region32_t *region, pixman_box32_t box);
