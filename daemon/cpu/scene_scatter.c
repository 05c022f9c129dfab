/* Moves a scene's pixels to where they are at some time, one patch of the result at a time. */
#include "cpu/scene.h"

/* Only noise sends more cells than this through one patch. Following it would take a time that
 * grows with the square of the frame, so such a patch is left sharp. */
#define MOST_ARRIVALS 4096

/* Narrows `times` to those at which speed · time is at least `distance`. */
static inline void keep_times(float times[2], float speed, float distance)
{
    if (speed == 0) {
        times[1] = distance <= 0 ? times[1] : -INFINITY;
        return;
    }
    float time = distance / speed;
    if (speed > 0 ? time > times[0] : time < times[1])
        times[speed < 0] = time;
}

/* Narrows `times` to a range outside which no pixel of `from` touches `target`. */
static inline bool meets(const struct bounds *bounds, struct rect from, struct rect target,
                         float times[2])
{
    float longest = fabsf(times[0]) > fabsf(times[1]) ? fabsf(times[0]) : fabsf(times[1]);
    for (int axis = 0; axis < 2 && times[0] <= times[1]; axis++) {
        struct span source = axis ? from.y : from.x, goal = axis ? target.y : target.x;
        float speed = (bounds->low[axis] + bounds->high[axis]) / 2;
        float slack = MOST_SPREAD / 2 + longest * (bounds->high[axis] - speed);
        keep_times(times, speed, (float)(goal.start - source.end) - slack);
        keep_times(times, -speed, (float)(source.start - goal.end) - slack);
    }
    return times[0] <= times[1];
}

/* Pixels that move apart are scattered one at a time. */
static float work_of(const struct cell_summary *cell)
{
    const struct bounds *bounds = &cell->bounds;
    float range = bounds->high[0] - bounds->low[0] + bounds->high[1] - bounds->low[1];
    return cell->rigid ? 1 : range < 12 ? 2 + range : 14;
}

static void add_arrivals(const struct scene *scene, int which, struct rect source, struct rect rect,
                         float from, float to, struct arrivals *arrivals)
{
    for (int y = source.y.start; y < source.y.end; y += CELL_SIDE) {
        const struct cell_summary *cell = scene_cell(scene, which, source.x.start, y);
        for (int x = source.x.start; x < source.x.end; x += CELL_SIDE, cell++) {
            float times[] = {from, to};
            if (bounds_is_empty(&cell->bounds) ||
                !meets(&cell->bounds, (struct rect){{x, x + CELL_SIDE}, {y, y + CELL_SIDE}}, rect,
                       times))
                continue;
            arrivals->crowded = arrivals->count == MOST_ARRIVALS || arrivals->work > MOST_WORK / 2;
            if (arrivals->crowded)
                return;
            arrivals->list[arrivals->count++] =
                (struct arrival){cell, which, x, y, times[0], times[1]};
            bounds_include(&arrivals->bounds, &cell->bounds);
            arrivals->work += work_of(cell) * (to > from ? (times[1] - times[0]) / (to - from) : 1);
        }
    }
}

bool scene_find_arrivals(const struct scene *scene, struct tiler *tiler, int layers,
                         struct rect rect, float from, float to, struct arrivals *arrivals)
{
    *arrivals =
        (struct arrivals){.list = tile_allocate(tiler, MOST_ARRIVALS * sizeof(struct arrival)),
                          .bounds = BOUNDS_EMPTY};
    for (int which = 0; arrivals->list && which < layers; which++) {
        /* The previous frame's own time is -1. Its vectors are the current frame's, or its own
         * map's. */
        float start = from + (float)which, end = to + (float)which;
        struct rect sources = scene->pass->frame;
        if (which == CURRENT || !scene->pass->exposure.previous_map)
            sources = rect_intersection(sources, bounds_sweep(&scene->bounds, rect, -start, -end));
        for (int y = sources.y.start & -PATCH_HEIGHT; y < sources.y.end; y += PATCH_HEIGHT) {
            for (int x = sources.x.start & -PATCH_WIDTH; x < sources.x.end && !arrivals->crowded;
                 x += PATCH_WIDTH) {
                int patch = scene_patch(scene, x, y);
                const struct bounds *bounds = &scene->layers[which].patches[patch];
                if (!scene->active[patch] || bounds_is_empty(bounds))
                    continue;
                struct rect source = scene_patch_rect(scene, patch);
                if (meets(bounds, source, rect, (float[]){start, end}))
                    add_arrivals(scene, which, source, rect, start, end, arrivals);
            }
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
    for (int which = 0; which < layers; which++) {
        struct scattered_cell planes = scene_planes(scene, which, rect.x.start, rect.y.start);
        scene->kernels->scene->put_stills(canvas, &planes, rect_width(rect), rect_height(rect));
    }
}

void scene_scatter(const struct scene *scene, const struct arrivals *arrivals, struct rect rect,
                   float time, struct canvas *canvas)
{
    for (const struct arrival *at = arrivals->list; at < arrivals->list + arrivals->count; at++) {
        float age = time + (float)at->which;
        if (age < at->first || age > at->last)
            continue;
        struct scattered_cell cell = scene_planes(scene, at->which, at->x, at->y);
        cell.x = at->x - rect.x.start;
        cell.y = at->y - rect.y.start;
        cell.time = age;
        cell.rigid = at->cell->rigid ? at->cell->bounds.low : NULL;
        scene->kernels->scene->scatter(canvas, &cell);
    }
}
