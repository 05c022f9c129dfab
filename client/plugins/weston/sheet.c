/* Tracks a sheet's damage, has the daemon redo it, and shows the result. */
#include "weston/sheet.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#define FNV_PRIME 0x100000001b3U

static bool is_empty(pixman_box32_t box)
{
    return box.x2 <= box.x1 || box.y2 <= box.y1;
}

static pixman_box32_t joined(pixman_box32_t a, pixman_box32_t b)
{
    return is_empty(a)   ? b
           : is_empty(b) ? a
                         : (pixman_box32_t){MIN(a.x1, b.x1), MIN(a.y1, b.y1), MAX(a.x2, b.x2),
                                            MAX(a.y2, b.y2)};
}

static pixman_box32_t grown_within(pixman_box32_t box, int by, pixman_box32_t bounds)
{
    return (pixman_box32_t){MAX(box.x1 - by, bounds.x1), MAX(box.y1 - by, bounds.y1),
                            MIN(box.x2 + by, bounds.x2), MIN(box.y2 + by, bounds.y2)};
}

void region_add_box(pixman_region32_t *region, pixman_box32_t box)
{
    if (!is_empty(box))
        pixman_region32_union_rect(region, region, box.x1, box.y1, (unsigned)(box.x2 - box.x1),
                                   (unsigned)(box.y2 - box.y1));
}

struct sheet *sheet_create(struct module *module, struct offscreen *offscreen,
                           const struct weston_view *view)
{
    struct sheet *sheet = malloc(sizeof *sheet);
    if (!sheet)
        return NULL;
    *sheet = (struct sheet){.module = module, .offscreen = offscreen, .view = view, .reach = -1};
    wl_list_init(&sheet->link);
    if (canvas_init(&sheet->canvas, offscreen, module->link.blurd, &module->shm))
        return sheet;
    module->link.refuses_dmabufs |= offscreen->is_dmabuf;
    sheet_destroy(sheet);
    return NULL;
}

void sheet_destroy(struct sheet *sheet)
{
    link_forget(&sheet->module->link, sheet);
    wl_list_remove(&sheet->link);
    canvas_finish(&sheet->canvas);
    blurd_chain_destroy(sheet->chain);
    free(sheet);
}

static void on_answer(void *user, const struct blurd_result *result)
{
    struct sheet *sheet = user;
    struct weston_output *output = sheet->offscreen->output;
    sheet->is_asked = false;
    if (!result->error) {
        sheet->reach =
            (int)ceil((double)MAX(result->reach_x, result->reach_y) / output->current_scale);
        return;
    }
    sheet->stale = output->region.extents;
    sheet->is_refused = result->error->code == BLURD_ERROR_INVALID;
    if (sheet->offscreen->is_dmabuf && (result->error->code == BLURD_ERROR_UNSUPPORTED ||
                                        result->error->code == BLURD_ERROR_BUFFER))
        sheet->module->link.refuses_dmabufs = true;
}

static void ask(struct sheet *sheet, struct blurd_request request)
{
    request.size = sizeof request;
    request.chain = sheet->chain;
    request.input = sheet->offscreen->buffer;
    request.output = sheet->canvas.buffer;
    sheet->is_asked = true;
    link_run(&sheet->module->link, &request, on_answer, sheet);
}

/* Draws what lies below the sheet inside a box, and has the daemon work on that. */
static void draw_and_ask(struct sheet *sheet, struct weston_paint_node *above, pixman_box32_t box,
                         struct blurd_request request)
{
    int fence = offscreen_draw(sheet->offscreen, above, box);
    request.acquire_fence = fence >= 0 ? &fence : NULL;
    sheet->stale = (pixman_box32_t){0};
    ask(sheet, request);
    if (fence >= 0)
        close(fence);
}

/* Whether the sheet has a chain and a canvas, and the daemon can take a request. */
static bool can_ask(struct sheet *sheet, const struct blurd_chain *chain)
{
    struct link *link = &sheet->module->link;
    struct blurd_error error;
    if (sheet->is_refused || !link_is_free(link))
        return false;
    if (!sheet->chain)
        sheet->chain =
            chain_at_scale(chain, link->blurd, sheet->offscreen->output->current_scale, &error);
    if (!sheet->chain) {
        link_complain(link, &error);
        link_wake(link, LINK_RETRY_MS);
        return false;
    }
    if (!canvas_is_ready(&sheet->canvas))
        link_wake(link, 1);
    return canvas_is_ready(&sheet->canvas);
}

/* Shows that box of the result if it is up to date, and otherwise none of it. */
static void present(struct sheet *sheet, struct weston_paint_node *above, pixman_box32_t box,
                    float alpha, pixman_region32_t *damage)
{
    if (sheet->is_asked || !is_empty(sheet->stale) || is_empty(box)) {
        link_note_missed_frame(&sheet->module->link);
        box = (pixman_box32_t){0};
    } else {
        if (!is_empty(sheet->fresh))
            canvas_refresh(&sheet->canvas, sheet->fresh);
        canvas_show(&sheet->canvas, above, box, alpha);
        region_add_box(damage, sheet->fresh);
        sheet->fresh = (pixman_box32_t){0};
    }
    if (memcmp(&box, &sheet->shown, sizeof box) != 0 || alpha != sheet->shown_alpha) {
        region_add_box(damage, sheet->shown);
        region_add_box(damage, box);
    }
    sheet->shown = box;
    sheet->shown_alpha = alpha;
}

static struct weston_coord in_pixels(const struct weston_output *output, double x, double y)
{
    return weston_matrix_transform_coord(&output->matrix, weston_coord(x, y));
}

static bool set_regions(struct sheet *sheet)
{
    const struct placement *place = &sheet->placement;
    struct weston_coord a = in_pixels(sheet->offscreen->output, place->left, place->top),
                        b = in_pixels(sheet->offscreen->output, place->right, place->bottom);
    struct blurd_region region = {fmin(a.x, b.x), fmin(a.y, b.y), fabs(b.x - a.x),
                                  .height = fabs(b.y - a.y)};
    bool done = true;
    for (size_t i = 0; done && blurd_chain_name(sheet->chain, i); i++)
        done = blurd_chain_set_regions(sheet->chain, i, &region, 1, NULL);
    return done;
}

/* The pane, and all around it that the effect reads or may change. */
static pixman_box32_t area_of(const struct sheet *sheet)
{
    const struct placement *place = &sheet->placement;
    return grown_within((pixman_box32_t){(int)floor(place->left), (int)floor(place->top),
                                         (int)ceil(place->right), (int)ceil(place->bottom)},
                        sheet->reach, sheet->offscreen->output->region.extents);
}

static void redo_stale(struct sheet *sheet, struct weston_paint_node *above)
{
    pixman_box32_t area = area_of(sheet), stale = grown_within(sheet->stale, 0, area);
    if (is_empty(stale)) {
        sheet->stale = (pixman_box32_t){0};
        return;
    }
    /* The damage is one box, since the daemon may join several and then read pixels between them
     * that were not drawn. */
    pixman_box32_t pixels = weston_matrix_transform_rect(&sheet->offscreen->output->matrix, stale);
    struct blurd_rect damage = {pixels.x1, pixels.y1, (uint32_t)(pixels.x2 - pixels.x1),
                                (uint32_t)(pixels.y2 - pixels.y1)};
    sheet->fresh = joined(sheet->fresh, grown_within(stale, sheet->reach, area));
    draw_and_ask(sheet, above, grown_within(stale, 2 * sheet->reach, area),
                 (struct blurd_request){.damage = &damage, .damage_count = 1});
}

static bool is_same_place(const struct placement *a, const struct placement *b)
{
    return a->left == b->left && a->top == b->top && a->right == b->right && a->bottom == b->bottom;
}

/* Hashes the views below `above` that are at least partly hidden inside a box. Weston reports no
 * damage where a hidden view comes, goes or moves, but a pane may lie between it and what hides
 * it. */
static uint64_t hash_hidden_views(const struct weston_paint_node *above, pixman_box32_t box)
{
    uint64_t hash = 0;
    struct weston_paint_node *node;
    EACH_NODE_UPWARD (node, above->output) {
        if (node == above)
            break;
        pixman_box32_t whole = node->view->transform.boundingbox.extents;
        pixman_box32_t part = grown_within(whole, 0, box);
        if (!weston_view_is_mapped(node->view) || is_empty(part) ||
            pixman_region32_contains_rectangle(&node->visible, &part) == PIXMAN_REGION_IN)
            continue;
        const int64_t facts[] = {(intptr_t)node->view,
                                 whole.x1,
                                 whole.y1,
                                 whole.x2,
                                 whole.y2,
                                 lroundf(255 * node->view->alpha)};
        for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
            hash = (hash ^ (uint64_t)facts[i]) * FNV_PRIME;
    }
    return hash;
}

void sheet_update_pane(struct sheet *sheet, struct placement placement, float alpha,
                       struct weston_paint_node *above, pixman_region32_t *damage)
{
    if (sheet->reach < 0 || !is_same_place(&placement, &sheet->placement))
        sheet->stale = sheet->offscreen->output->region.extents;
    sheet->placement = placement;
    pixman_box32_t area = area_of(sheet);
    uint64_t hidden = hash_hidden_views(above, area);
    if (hidden != sheet->hidden_below)
        sheet->stale = joined(sheet->stale, area);
    pixman_region32_t near;
    pixman_region32_init(&near);
    region_add_box(&near, area);
    pixman_region32_intersect(&near, &near, damage);
    sheet->stale = joined(sheet->stale, near.extents);
    pixman_region32_fini(&near);

    if (!is_empty(sheet->stale) && can_ask(sheet, placement.chain) && set_regions(sheet)) {
        /* A rehearsal tells the reach, and compiles the shaders. */
        if (sheet->reach < 0)
            ask(sheet, (struct blurd_request){.rehearsal = true});
        if (sheet->reach >= 0)
            redo_stale(sheet, above);
    }
    /* The area has grown if the reach has only now become known. */
    sheet->hidden_below = hash_hidden_views(above, area_of(sheet));
    present(sheet, above, area_of(sheet), alpha, damage);
}

/* Every screen turns about the middle of the desktop, so that they shake as one. */
static bool set_shake(struct sheet *sheet, double trauma)
{
    pixman_box32_t desktop = {0};
    struct weston_output *output;
    wl_list_for_each (output, &sheet->module->compositor->output_list, link)
        desktop = joined(desktop, output->region.extents);
    struct weston_coord pivot = in_pixels(sheet->offscreen->output, (desktop.x1 + desktop.x2) / 2.0,
                                          (desktop.y1 + desktop.y2) / 2.0);
    /* A trauma in the settings, perhaps with its key left out, scales that of the requests. */
    const struct blurd_chain *given = sheet->module->settings.shake;
    const char *key = blurd_chain_text(given, 0, "") ? "" : "trauma";
    const char *most = blurd_chain_text(given, 0, key) ? blurd_chain_text(given, 0, key) : "1";
    trauma *= strtod(most, NULL) / (strchr(most, '%') ? 100 : 1);
    return blurd_chain_set_number(sheet->chain, 0, key, trauma, NULL) &&
           blurd_chain_set_number(sheet->chain, 0, "pivot-x", pivot.x, NULL) &&
           blurd_chain_set_number(sheet->chain, 0, "pivot-y", pivot.y, NULL);
}

void sheet_update_shake(struct sheet *sheet, double trauma, pixman_region32_t *damage)
{
    pixman_box32_t all = sheet->stale = sheet->fresh = sheet->offscreen->output->region.extents;
    if (can_ask(sheet, sheet->module->settings.shake) && set_shake(sheet, trauma))
        draw_and_ask(sheet, NULL, all, (struct blurd_request){.clock = fmod(link_now(), 3600)});
    present(sheet, NULL, all, 1, damage);
}
