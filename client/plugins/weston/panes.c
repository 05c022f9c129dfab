/* Finds translucent panels and windows, and their boxes. */
#include "weston/panes.h"

#include <libweston/desktop.h>
#include <math.h>
#include <string.h>

/* In the surface's own pixels: a window whose opaque region leaves out no more than a border this
 * wide, for its rounded corners, is opaque. */
#define CORNER_BORDER 16

/* Weston's own panel has no role, and is known only by its label. */
static bool is_panel(struct weston_surface *surface)
{
    static const char start[] = "panel for output";
    char label[sizeof start] = "";
    if (surface->get_label)
        surface->get_label(surface, label, sizeof label);
    return strcmp(label, start) == 0;
}

static bool is_translucent(struct weston_surface *surface, struct weston_geometry box)
{
    int border = (int)fmin(CORNER_BORDER, fmin(box.width, box.height) / 4);
    pixman_box32_t inner = {box.x + border, box.y + border, box.x + box.width - border,
                            box.y + box.height - border};
    return !surface->is_opaque && box.width > 0 && box.height > 0 &&
           pixman_region32_contains_rectangle(&surface->opaque, &inner) != PIXMAN_REGION_IN;
}

struct placement place_pane(const struct settings *settings, struct weston_view *view)
{
    struct weston_surface *surface = view->surface;
    struct weston_geometry box = {0, 0, surface->width, surface->height};
    const struct blurd_chain *chain = NULL;
    if (weston_surface_is_desktop_surface(surface)) {
        struct weston_desktop_surface *window = weston_surface_get_desktop_surface(surface);
        box = weston_desktop_surface_get_geometry(window);
        chain = settings_for_window(settings, weston_desktop_surface_get_app_id(window));
    } else if (is_panel(surface)) {
        chain = settings->panel;
    }
    /* A region cannot be rotated, so a rotated view gets no pane. */
    bool is_turned = view->transform.enabled &&
                     view->transform.matrix.type &
                         (WESTON_MATRIX_TRANSFORM_ROTATE | WESTON_MATRIX_TRANSFORM_OTHER);
    if (!chain || is_turned || !is_translucent(surface, box))
        return (struct placement){0};
    struct weston_coord first =
        weston_coord_surface_to_global(view, weston_coord_surface(box.x, box.y, surface)).c;
    struct weston_coord last =
        weston_coord_surface_to_global(
            view, weston_coord_surface(box.x + box.width, box.y + box.height, surface))
            .c;
    return (struct placement){chain, first.x, first.y, last.x, last.y};
}
