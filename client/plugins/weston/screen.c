/* Wraps an output's repaint, and keeps a sheet for each pane and for the shake. */
#include "weston/screen.h"

#include "weston/sheet.h"

#include <stdlib.h>
#include <string.h>

/* Each sheet costs a buffer of the output's size, so only this many of the topmost translucent
 * windows get one. */
#define MAX_PANES 16

struct screen {
    struct wl_list link;
    struct module *module;
    struct weston_output *output;
    struct wl_listener output_destroyed;
    int (*repaint)(struct weston_output *output); /* the backend's own, which the module wraps */

    /* The next two are valid only while the screen has a sheet. */
    struct offscreen offscreen;
    struct weston_matrix matrix; /* the output's matrix when `offscreen` was made */
    struct wl_list sheets;
};

static void drop_sheets(struct screen *screen)
{
    struct sheet *sheet, *next;
    wl_list_for_each_safe (sheet, next, &screen->sheets, link)
        sheet_destroy(sheet);
    if (screen->offscreen.output)
        weston_output_disable_planes_decr(screen->output);
    offscreen_finish(&screen->offscreen);
}

/* Whether the output has moved or changed its mode, or the daemon has refused its kind of memory.
 */
static bool is_outdated(const struct screen *screen)
{
    const struct weston_output *output = screen->output;
    const struct offscreen *offscreen = &screen->offscreen;
    bool has_moved = false;
    for (size_t i = 0; i < sizeof output->matrix.d / sizeof *output->matrix.d; i++)
        has_moved |= output->matrix.d[i] != screen->matrix.d[i];
    return offscreen->output &&
           (has_moved || offscreen->size.width != output->current_mode->width ||
            offscreen->size.height != output->current_mode->height ||
            (offscreen->is_dmabuf && screen->module->link.refuses_dmabufs));
}

static bool has_target(struct screen *screen)
{
    struct link *link = &screen->module->link;
    if (screen->offscreen.output)
        return true;
    if (!link_is_free(link) ||
        !offscreen_init(&screen->offscreen, screen->output, link->blurd, !link->refuses_dmabufs))
        return false;
    screen->matrix = screen->output->matrix;
    /* What a hardware plane shows is never drawn, and so could not be blurred. */
    weston_output_disable_planes_incr(screen->output);
    return true;
}

/* Finds or makes the sheet of a view, or with NULL that of the shake. Returns NULL on failure. */
static struct sheet *find_sheet(struct screen *screen, const struct weston_view *view)
{
    struct sheet *sheet;
    wl_list_for_each (sheet, &screen->sheets, link) {
        if (sheet->view == view)
            return sheet;
    }
    if (!has_target(screen))
        return NULL;
    sheet = sheet_create(screen->module, &screen->offscreen, view);
    if (sheet)
        wl_list_insert(&screen->sheets, &sheet->link);
    else
        link_wake(&screen->module->link, LINK_RETRY_MS);
    return sheet;
}

/* A window's subsurfaces may lie below it, and its pane goes below them all. */
static struct weston_view *main_view_of(struct weston_view *view)
{
    while (view->parent_view)
        view = view->parent_view;
    return view;
}

/* The views that get a pane. */
struct panes {
    struct weston_view *views[MAX_PANES];
    struct placement placements[MAX_PANES];
    int count;
};

static void choose_panes(const struct screen *screen, struct panes *panes)
{
    struct weston_paint_node *node;
    panes->count = 0;
    wl_list_for_each (node, &screen->output->paint_node_z_order_list, z_order_link) {
        if (panes->count == MAX_PANES || node->view->parent_view ||
            !pixman_region32_not_empty(&node->visible))
            continue;
        panes->views[panes->count] = node->view;
        panes->placements[panes->count] = place_pane(&screen->module->settings, node->view);
        panes->count += panes->placements[panes->count].chain != NULL;
    }
}

/* The position of a view among the panes, or -1. */
static int index_of(const struct panes *panes, const struct weston_view *view)
{
    int index = panes->count - 1;
    while (index >= 0 && panes->views[index] != view)
        index--;
    return index;
}

static void drop_unused_sheets(struct screen *screen, const struct panes *panes, double trauma,
                               pixman_region32_t *damage)
{
    struct sheet *sheet, *next;
    wl_list_for_each_safe (sheet, next, &screen->sheets, link) {
        int index = index_of(panes, sheet->view);
        if (sheet->view ? index >= 0 && panes->placements[index].chain == sheet->placement.chain
                        : trauma > 0)
            continue;
        /* The shake lay above every pane, so its end changes nothing below one. */
        if (sheet->view)
            region_add_box(damage, sheet->shown);
        else
            screen->output->full_repaint_needed = true;
        sheet_destroy(sheet);
    }
}

static void update_panes(struct screen *screen, struct panes *panes, pixman_region32_t *damage)
{
    struct weston_paint_node *node;
    EACH_NODE_UPWARD (node, screen->output) {
        struct weston_view *view = main_view_of(node->view);
        int index = index_of(panes, view);
        struct sheet *sheet = index >= 0 ? find_sheet(screen, view) : NULL;
        if (sheet) {
            sheet_update_pane(sheet, panes->placements[index], view->alpha, node, damage);
            panes->views[index] = NULL;
        }
        pixman_region32_union(damage, damage, &node->damage);
    }
}

static void on_output_destroyed(struct wl_listener *listener, void *data)
{
    (void)data;
    struct screen *screen = wl_container_of(listener, screen, output_destroyed);
    drop_sheets(screen);
    screen->output->repaint = screen->repaint;
    wl_list_remove(&screen->output_destroyed.link);
    wl_list_remove(&screen->link);
    free(screen);
}

/* Replaces the output's repaint. Weston has worked out each node's damage by now, and the backend
 * is about to collect it. */
static int repaint(struct weston_output *output)
{
    struct screen *screen = wl_container_of(
        wl_signal_get(&output->destroy_signal, on_output_destroyed), screen, output_destroyed);
    if (is_outdated(screen)) {
        drop_sheets(screen);
        output->full_repaint_needed = true;
    }
    pixman_region32_t damage;
    pixman_region32_init(&damage);
    link_begin_frame(&screen->module->link);
    double trauma = (screen->module->calm_at - link_now()) / SHAKE_SECONDS;
    struct panes panes;
    choose_panes(screen, &panes);
    drop_unused_sheets(screen, &panes, trauma, &damage);
    update_panes(screen, &panes, &damage);
    struct sheet *sheet = trauma > 0 ? find_sheet(screen, NULL) : NULL;
    if (sheet) {
        sheet_update_shake(sheet, trauma, &damage);
        link_wake(&screen->module->link, 1);
    }
    struct weston_paint_node *node;
    if (screen->offscreen.output) {
        EACH_NODE_UPWARD (node, output)
            pixman_region32_union(&node->damage, &node->damage, &damage);
    }
    pixman_region32_fini(&damage);

    int status = screen->repaint(output);

    wl_list_for_each (sheet, &screen->sheets, link)
        canvas_hide(&sheet->canvas);
    if (wl_list_empty(&screen->sheets))
        drop_sheets(screen);
    return status;
}

void screen_add(struct module *module, struct weston_output *output)
{
    /* The canvas would go through the output's colour transform a second time. */
    if (output->color_outcome->from_blend_to_output) {
        weston_log("blurd: %s is left plain, since it is colour-managed\n", output->name);
        return;
    }
    struct screen *screen = malloc(sizeof *screen);
    if (!screen)
        return;
    *screen = (struct screen){.module = module,
                              .output = output,
                              .output_destroyed.notify = on_output_destroyed,
                              .repaint = output->repaint};
    wl_list_init(&screen->sheets);
    wl_list_insert(&module->screens, &screen->link);
    wl_signal_add(&output->destroy_signal, &screen->output_destroyed);
    output->repaint = repaint;
}

void screens_destroy(struct module *module)
{
    struct screen *screen, *next;
    wl_list_for_each_safe (screen, next, &module->screens, link)
        on_output_destroyed(&screen->output_destroyed, NULL);
}
