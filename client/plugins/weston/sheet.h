/* An effect on all that lies below some place in an output's stack: the pane behind one window, or
 * the shake of the whole screen. It keeps its result, and redoes only what damage below it reaches.
 */
#pragma once

#include "weston/canvas.h"
#include "weston/module.h"
#include "weston/panes.h"

struct sheet {
    struct wl_list link;
    struct module *module;
    struct offscreen *offscreen;
    struct canvas canvas;
    const struct weston_view *view; /* only to know it again; NULL for the shake */

    struct placement placement;
    struct blurd_chain *chain; /* for the output's scale, once the daemon has been asked */
    int reach;                 /* in global pixels, or -1 until the daemon has told it */
    pixman_box32_t stale;      /* what has changed below it since the last request */
    pixman_box32_t fresh;      /* what the daemon has written, and the renderer not yet seen */
    uint64_t hidden_below;     /* from hash_hidden_views, in the last repaint */
    bool is_refused;           /* its effect is wrong, so it asks no more */
    bool is_asked;             /* a request is under way */
    pixman_box32_t shown;      /* in the last repaint */
    float shown_alpha;
};

/* Returns NULL on failure. */
struct sheet *sheet_create(struct module *module, struct offscreen *offscreen,
                           const struct weston_view *view);
void sheet_destroy(struct sheet *sheet);

/* Each brings the sheet up to date, and if that is done in time, shows it. `damage` is what has
 * changed below it, and gains what the sheet itself changes. */
void sheet_update_pane(struct sheet *sheet, struct placement placement, float alpha,
                       struct weston_paint_node *above, pixman_region32_t *damage);
void sheet_update_shake(struct sheet *sheet, double trauma, pixman_region32_t *damage);

void region_add_box(pixman_region32_t *region, pixman_box32_t box);
