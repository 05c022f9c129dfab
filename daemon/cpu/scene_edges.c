/* What a scene does at its silhouettes. shaders/exposure/ has the same steps. */
#include "cpu/scene.h"

static bool borders_unseen(const struct scene *scene, int x, int y)
{
    for (int i = 0; i < 9; i++) {
        int near_x = x + (i % 3 - 1) * OVERLAP, near_y = y + (i / 3 - 1) * OVERLAP;
        if (scene_holds(scene, near_x, near_y) &&
            scene->states[scene_index(scene, near_x, near_y)] != STATE_SEEN)
            return true;
    }
    return false;
}

static void grade_pixel(struct scene *scene, int which, int x, int y)
{
    const struct layer *layer = &scene->layers[which];
    ptrdiff_t at = scene_index(scene, x, y);
    struct surface own = surface_at(scene, which, x, y);
    if (which == PREVIOUS && (own.depth == KEY_NONE || !borders_unseen(scene, x, y))) {
        layer->key[at] = KEY_NONE;
        layer->spread[at] = 0;
        return;
    }
    uint32_t rank = which == PREVIOUS ? RANK_PREVIOUS : 0;
    float across[2] = {0}, down[2] = {0};
    for (int i = 0; i < 4; i++) {
        int axis = i / 2, step = i % 2 * 2 - 1, near_x = x + !axis * step, near_y = y + axis * step;
        if (!scene_holds(scene, near_x, near_y))
            continue;
        struct surface other = surface_at(scene, which, near_x, near_y);
        if (surface_hides(other, own))
            rank |= RANK_FRINGE;
        if (surface_gap(other, own) <= SURFACE_GAP) {
            across[axis] = fabsf(other.across - own.across);
            down[axis] = fabsf(other.down - own.down);
        }
    }
    layer->key[at] = key_with_rank(own.depth, rank);
    across[0] += across[1];
    down[0] += down[1];
    layer->spread[at] = across[0] > down[0] ? across[0] : down[0];
}

/* Whether all around a cell is one even motion, or in the previous frame, is seen in both. */
static bool is_plain(const struct scene *scene, int which, struct rect cell)
{
    struct rect around = rect_intersection(rect_grow(cell, OVERLAP, OVERLAP), scene->pass->frame);
    const struct cell *own = scene_cell(scene, CURRENT, cell.x.start, cell.y.start);
    for (int i = 0; i < 9; i++) {
        int x = i % 3 == 0 ? around.x.start : i % 3 == 1 ? cell.x.start : around.x.end - 1;
        int y = i / 3 == 0 ? around.y.start : i / 3 == 1 ? cell.y.start : around.y.end - 1;
        const struct cell *other = scene_cell(scene, CURRENT, x, y);
        bool even = bounds_is_empty(&own->bounds)
                        ? bounds_is_empty(&other->bounds)
                        : other->full && bounds_is_uniform(&other->bounds) &&
                              other->bounds.low[0] == own->bounds.low[0] &&
                              other->bounds.low[1] == own->bounds.low[1];
        if (which == CURRENT ? !even : !scene_holds(scene, x, y))
            return false;
    }
    uint8_t states = STATE_SEEN;
    for (int y = around.y.start; which == PREVIOUS && y < around.y.end; y++) {
        for (int x = around.x.start; x < around.x.end; x++)
            states |= scene->states[scene_index(scene, x, y)];
    }
    return states == STATE_SEEN;
}

void scene_grade(struct scene *scene, int which, struct rect rect)
{
    const struct layer *layer = &scene->layers[which];
    for (int top = rect.y.start; top < rect.y.end; top += CELL_SIDE) {
        for (int left = rect.x.start; left < rect.x.end; left += CELL_SIDE) {
            struct rect cell = rect_intersection(
                (struct rect){{left, left + CELL_SIDE}, {top, top + CELL_SIDE}}, rect);
            bool plain = is_plain(scene, which, cell);
            for (int y = top; y < cell.y.end; y++) {
                ptrdiff_t at = scene_index(scene, left, y);
                for (int i = 0; i < CELL_SIDE; i++)
                    layer->key[at + i] = KEY_NONE;
                memset(layer->spread + at, 0, CELL_SIDE * sizeof(float));
                if (plain && which == CURRENT)
                    memcpy(layer->key + at, layer->depth + at, (size_t)rect_width(cell) * sizeof(float));
                for (int x = left; !plain && x < cell.x.end; x++)
                    grade_pixel(scene, which, x, y);
            }
        }
    }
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

    /* Samples on a spiral that widens as it goes, each turned by the golden angle. */
    const struct view *view = &scene->layers[CURRENT].colour;
    float total = 1e-9F, across = 1, down = 0;
    for (int c = 0; c < 4; c++)
        colour[c] = total * view_at(view, x, y)[c];
    float reach = 4 + 2.5F * fabsf(time) * (fabsf(own.across) + fabsf(own.down) + surface_gap(own, front));
    reach = reach < 32 ? 32 : reach;
    for (int i = 0; i < FILL_SAMPLES; i++) {
        float share = ((float)i + 1) / FILL_SAMPLES, radius = 1.5F + reach * share * share;
        int near_x = pixel_after(x, radius * across), near_y = pixel_after(y, radius * down);
        float turned = -0.7373689F * across - 0.6754903F * down;
        down = 0.6754903F * across - 0.7373689F * down;
        across = turned;
        if (!scene_holds(scene, near_x, near_y) ||
            (beyond == 0 && !surface_hides(front, surface_at(scene, CURRENT, near_x, near_y))))
            continue;
        float weight = 1 / (radius * radius + beyond * beyond);
        if (key_bits(scene->layers[CURRENT].key[scene_index(scene, near_x, near_y)]) & RANK_FRINGE)
            weight *= 0.1F;
        total += weight;
        for (int c = 0; c < 4; c++)
            colour[c] += weight * view_at(view, near_x, near_y)[c];
    }
    for (int c = 0; c < 4; c++)
        colour[c] /= total;
}
