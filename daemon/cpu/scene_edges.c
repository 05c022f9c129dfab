/* What a scene does at its silhouettes. shaders/exposure/ has the same steps. */
#include "cpu/scene_colour.h"

static bool all_seen(const struct scene *scene, struct rect rect)
{
    static const uint8_t seen[CELL_SIDE + 2 * OVERLAP] = {STATE_SEEN};
    for (int y = rect.y.start; y < rect.y.end; y++) {
        if (memcmp(scene->states + scene_index(scene, rect.x.start, y), seen,
                   (size_t)rect_width(rect)) != 0)
            return false;
    }
    return true;
}

/* Colour is read from around a pixel, so a cell beside a patch that was not loaded takes no part.
 * The active area's margin is a cell wide, so nothing is hidden there. */
static bool is_on_rim(const struct scene *scene, struct rect cell)
{
    struct rect around = rect_intersection(rect_grow(cell, 1, 1), scene->pass->frame);
    for (int i = 0; i < 4; i++) {
        if (!scene_holds(scene, i & 1 ? around.x.end - 1 : around.x.start,
                         i & 2 ? around.y.end - 1 : around.y.start))
            return true;
    }
    return false;
}

/* Whether a cell and its neighbours, as they were surveyed, all move alike or not at all. */
static bool is_plain(const struct scene *scene, int x, int y)
{
    static const int steps[][2] = {{0, 0}, {-1, 0}, {1, 0}, {0, -1}, {0, 1}};
    const struct bounds *own = &scene_cell(scene, CURRENT, x, y)->bounds;
    for (int i = 0; i < COUNT_OF(steps); i++) {
        int near_x = x + steps[i][0] * CELL_SIDE, near_y = y + steps[i][1] * CELL_SIDE;
        if (!scene_contains(scene, near_x, near_y))
            return false;
        const struct cell_summary *cell = scene_cell(scene, CURRENT, near_x, near_y);
        if (bounds_is_empty(own) ? !bounds_is_empty(&cell->bounds) : !cell_moves_as(cell, own))
            return false;
    }
    return true;
}

/* Returns whether the cell has no silhouette and no stretch, and so needed no more than this. */
static bool grade_quickly(struct scene *scene, int which, int x, int y, struct rect held)
{
    struct rect cell = {{x, x + CELL_SIDE}, {y, y + CELL_SIDE}};
    if (which == CURRENT
            ? !is_plain(scene, x, y)
            : !is_on_rim(scene, cell) &&
                  !all_seen(scene, rect_intersection(rect_grow(cell, OVERLAP, OVERLAP), held)))
        return false;
    const struct layer *layer = &scene->layers[which];
    for (ptrdiff_t row = 0, at = scene_index(scene, x, y); row < CELL_SIDE;
         row++, at += scene->stride) {
        if (which == CURRENT)
            memcpy(layer->key + at, layer->depth + at, CELL_SIDE * sizeof(float));
        for (int i = 0; which == PREVIOUS && i < CELL_SIDE; i++)
            layer->key[at + i] = KEY_NONE;
    }
    return true;
}

void scene_grade(struct scene *scene, int which, struct rect rect)
{
    struct rect held = rect;
    held.x.start -= scene_holds(scene, rect.x.start - 1, rect.y.start) ? OVERLAP : 0;
    held.y.start -= scene_holds(scene, rect.x.start, rect.y.start - 1) ? OVERLAP : 0;
    held.x.end += scene_holds(scene, rect.x.end, rect.y.start) ? OVERLAP : 0;
    held.y.end += scene_holds(scene, rect.x.start, rect.y.end) ? OVERLAP : 0;
    held = rect_intersection(held, scene->pass->frame);

    const struct layer *layer = &scene->layers[which];
    struct bounds all = BOUNDS_EMPTY;
    for (int y = rect.y.start; y < rect.y.end; y += CELL_SIDE) {
        for (int x = rect.x.start; x < rect.x.end; x += CELL_SIDE) {
            struct cell_summary *cell = scene_cell(scene, which, x, y);
            if (grade_quickly(scene, which, x, y, held)) {
                if (which == PREVIOUS)
                    *cell = (struct cell_summary){.bounds = BOUNDS_EMPTY};
                continue;
            }
            ptrdiff_t i = scene_index(scene, x, y);
            scene->kernels->scene->grade(&(struct graded_cell){
                .across = layer->across + i,
                .down = layer->down + i,
                .depth = layer->depth + i,
                .states = which == PREVIOUS ? scene->states + i : NULL,
                .keys = layer->key + i,
                .spread = layer->spread + i,
                .stride = scene->stride,
                .held = {{held.x.start - x, held.x.end - x}, {held.y.start - y, held.y.end - y}},
            });
            struct scattered_cell planes = scene_planes(scene, which, x, y);
            struct cell_summary summary = scene->kernels->scene->sum_up(&planes);
            /* Other threads are reading the rest of the current frame's summaries. */
            cell->rigid = summary.rigid;
            if (which == PREVIOUS) {
                *cell = summary;
                bounds_include(&all, &cell->bounds);
            }
        }
    }
    if (which == PREVIOUS)
        layer->patches[scene_patch(scene, rect.x.start, rect.y.start)] = all;
}

void scene_fill(const struct scene *scene, int x, int y, float time, float colour[4])
{
    /* This pixel's surface goes on past the frame, or behind another, or it ends and bares what is
     * behind it. */
    struct surface own = surface_at(scene, CURRENT, x, y), front = own;
    int source_x = pixel_after(x, -time * own.across), source_y = pixel_after(y, -time * own.down);
    int inside_x = clamp_int(source_x, 0, scene->width - 1);
    int inside_y = clamp_int(source_y, 0, scene->height - 1);
    float beyond = (float)(abs(source_x - inside_x) + abs(source_y - inside_y));
    if (scene_holds(scene, inside_x, inside_y) &&
        (beyond > 0 || surface_hides(surface_at(scene, CURRENT, inside_x, inside_y), own))) {
        x = inside_x;
        y = inside_y;
        front = surface_at(scene, CURRENT, x, y);
    }

    float total = 1e-9F;
    pixel sum = total * colour_at(scene, CURRENT, x, y);
    float reach =
        4 + 2.5F * fabsf(time) * (fabsf(own.across) + fabsf(own.down) + surface_gap(own, front));
    struct spiral spiral = spiral_start(reach < 32 ? 32 : reach, FILL_SAMPLES);
    for (int near_x, near_y; spiral_next(&spiral, x, y, &near_x, &near_y);) {
        if (!scene_holds(scene, near_x, near_y) ||
            (beyond == 0 && !surface_hides(front, surface_at(scene, CURRENT, near_x, near_y))))
            continue;
        bool fringe =
            key_bits(scene->layers[CURRENT].key[scene_index(scene, near_x, near_y)]) & RANK_FRINGE;
        float weight = (fringe ? 0.1F : 1) / (spiral.radius * spiral.radius + beyond * beyond);
        total += weight;
        sum += weight * colour_at(scene, CURRENT, near_x, near_y);
    }
    PIXEL(colour) = sum / total;
}
