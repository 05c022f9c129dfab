/* Moves a scene's pixels to where they are at some time, one patch of the result at a time. */
#include "cpu/scene.h"

/* Only noise sends more cells than this through one patch. Following it would take a time that grows
 * with the square of the frame. */
#define MOST_ARRIVALS 4096

static bool meets(const struct bounds *bounds, struct rect from, float start, float end,
                  struct rect target)
{
    return !bounds_is_empty(bounds) &&
           !rect_is_empty(rect_intersection(bounds_sweep(bounds, from, start, end), target));
}

static struct rect cell_rect(int x, int y)
{
    return (struct rect){{x, x + CELL_SIDE}, {y, y + CELL_SIDE}};
}

static void add_arrivals(const struct scene *scene, int which, struct rect source, struct rect rect,
                         float from, float to, struct arrivals *arrivals)
{
    for (int y = source.y.start; y < source.y.end; y += CELL_SIDE) {
        for (int x = source.x.start; x < source.x.end; x += CELL_SIDE) {
            const struct cell *cell = scene_cell(scene, which, x, y);
            if (!meets(&cell->bounds, cell_rect(x, y), from, to, rect))
                continue;
            arrivals->crowded = arrivals->count == MOST_ARRIVALS;
            if (arrivals->crowded)
                return;
            arrivals->list[arrivals->count++] = (struct arrival){cell, which, x, y};
            bounds_include(&arrivals->bounds, &cell->bounds);
        }
    }
}

bool scene_find_arrivals(const struct scene *scene, struct tiler *tiler, int layers, struct rect rect,
                         float from, float to, struct arrivals *arrivals)
{
    *arrivals = (struct arrivals){.list = tile_allocate(tiler, MOST_ARRIVALS * sizeof(struct arrival)),
                                  .bounds = BOUNDS_EMPTY};
    for (int which = 0; arrivals->list && which < layers; which++) {
        /* The previous frame's own time is -1. */
        float start = from + (float)which, end = to + (float)which;
        int count = which == CURRENT ? scene->moving_count : scene->active_count;
        for (int i = 0; i < count && !arrivals->crowded; i++) {
            const struct bounds *bounds = &scene->layers[which].patches[scene->moving[i]];
            if (bounds_is_empty(bounds))
                continue;
            struct rect source = scene_patch_rect(scene, scene->moving[i]);
            if (meets(bounds, source, start, end, rect))
                add_arrivals(scene, which, source, rect, start, end, arrivals);
        }
    }
    return arrivals->list;
}

void scene_start_canvas(const struct scene *scene, int layers, struct rect rect,
                        struct canvas *canvas)
{
    memset(canvas, 0, sizeof *canvas);
    for (int i = 0; i < COUNT_OF(canvas->keys); i++)
        canvas->keys[i] = KEY_NONE;
    for (const struct layer *layer = scene->layers; layer < scene->layers + layers; layer++) {
        for (int y = rect.y.start; y < rect.y.end; y++) {
            ptrdiff_t i = scene_index(scene, rect.x.start, y);
            float *keys = canvas->keys + canvas_index(0, y - rect.y.start);
            for (int x = 0; x < rect_width(rect); x++, i++) {
                if (layer->across[i] == 0 && layer->down[i] == 0 && layer->key[i] < keys[x])
                    keys[x] = layer->key[i];
            }
        }
    }
}

void scene_scatter(const struct scene *scene, const struct kernels *kernels,
                   const struct arrivals *arrivals, struct rect rect, float time,
                   struct canvas *canvas)
{
    for (const struct arrival *at = arrivals->list; at < arrivals->list + arrivals->count; at++) {
        float age = time + (float)at->which;
        if (!meets(&at->cell->bounds, cell_rect(at->x, at->y), age, age, rect))
            continue;
        const struct layer *layer = &scene->layers[at->which];
        ptrdiff_t i = scene_index(scene, at->x, at->y);
        kernels->scatter(canvas, &(struct scattered_cell){
                                     .across = layer->across + i,
                                     .down = layer->down + i,
                                     .keys = layer->key + i,
                                     .spread = layer->spread + i,
                                     .stride = scene->stride,
                                     .x = at->x - rect.x.start,
                                     .y = at->y - rect.y.start,
                                     .time = age,
                                 });
    }
}
