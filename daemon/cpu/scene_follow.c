/* Sprites, windows and scrolling layers move rigidly. Where a patch sees only a few such motions,
 * each pixel can look back along every one of them, and nothing has to be scattered. */
#include "cpu/kernels/simd.h"
#include "cpu/scene.h"

/* Of a mover's keys. Faster motions are scattered. */
#define MOST_SIDE 192

struct mover {
    int which;
    float vector[2];
    struct rect window; /* the pixels that can land on the patch */
    float *keys;
};

static struct mover *find_mover(struct mover *movers, int count, const struct arrival *arrival)
{
    const float *vector = arrival->cell->bounds.low;
    struct mover *mover = movers;
    while (mover < movers + count &&
           (mover->which != arrival->which || mover->vector[0] != vector[0] ||
            mover->vector[1] != vector[1]))
        mover++;
    return mover;
}

/* Returns how many, or 0 if they do not suit. */
static int list_movers(const struct scene *scene, const struct arrivals *arrivals, struct rect rect,
                       struct mover *movers, int *widest)
{
    const struct exposure *exposure = &scene->pass->exposure;
    int count = 0;
    for (const struct arrival *at = arrivals->list; at < arrivals->list + arrivals->count; at++) {
        if (!at->cell->rigid)
            return 0;
        if (find_mover(movers, count, at) < movers + count)
            continue;
        const struct bounds *bounds = &at->cell->bounds;
        struct rect window = bounds_sweep(bounds, rect, (float)(-exposure->open - at->which),
                                          (float)(-exposure->close - at->which));
        if (count == MOST_MOVERS || !rect_contains(scene->pass->frame, window) ||
            max_int(rect_width(window), rect_height(window)) > MOST_SIDE)
            return 0;
        window = rect_grow(window, CELL_SIDE, CELL_SIDE);
        *widest = max_int(*widest, rect_width(window));
        movers[count++] = (struct mover){at->which, {bounds->low[0], bounds->low[1]}, window, NULL};
    }
    return count;
}

static float *key_at(const struct mover *mover, ptrdiff_t stride, int x, int y)
{
    return mover->keys + (y - mover->window.y.start) * stride + (x - mover->window.x.start);
}

static void copy_keys(const struct scene *scene, const struct arrival *arrival,
                      const struct mover *mover, ptrdiff_t stride)
{
    int x = arrival->x, y = arrival->y;
    if (!rect_contains(mover->window, (struct rect){{x, x + CELL_SIDE}, {y, y + CELL_SIDE}}))
        return;
    struct scattered_cell cell = scene_planes(scene, arrival->which, x, y);
    float *keys = key_at(mover, stride, x, y);
    if (arrival->cell->full) {
        for (ptrdiff_t row = 0; row < CELL_SIDE; row++)
            memcpy(keys + row * stride, cell.keys + row * cell.stride, CELL_SIDE * sizeof *keys);
        return;
    }
    for (ptrdiff_t row = 0, at = 0; row < CELL_SIDE; row++, at += cell.stride, keys += stride) {
        for (ptrdiff_t i = 0; i < CELL_SIDE; i += VEC_FLOATS) {
            vec own = CONST_VEC(cell.keys + at + i);
            ivec moves =
                (CONST_VEC(cell.across + at + i) != 0) | (CONST_VEC(cell.down + at + i) != 0);
            VEC(keys + i) = vec_select(moves & (own < KEY_NONE), own, VEC(keys + i));
        }
    }
}

static struct mover_step step_of(const struct scene *scene, const struct mover *mover,
                                 ptrdiff_t stride, struct rect rect, float time)
{
    float age = time + (float)mover->which, across = age * mover->vector[0],
          down = age * mover->vector[1];
    int left = pixel_after(0, -across - 0.5F), top = pixel_after(0, -down - 0.5F);
    float right = -across - (float)left, lower = -down - (float)top, both = right * lower;
    return (struct mover_step){
        key_at(mover, stride, rect.x.start - pixel_after(0, across),
               rect.y.start - pixel_after(0, down)),
        view_at(&scene->layers[mover->which].colour, rect.x.start + left, rect.y.start + top),
        {1 - lower - right + both, right - both, lower - both, both}};
}

bool scene_follow(const struct scene *scene, struct tiler *tiler, const struct arrivals *arrivals,
                  struct rect rect, int instants, const struct canvas *stills, struct film *film)
{
    struct mover movers[MOST_MOVERS];
    int stride = 0, count = list_movers(scene, arrivals, rect, movers, &stride);
    struct following *following = tile_allocate(tiler, sizeof *following);
    /* Where nothing shows, a pixel would look along its own vector if that left the frame. */
    const struct exposure *exposure = &scene->pass->exposure;
    struct rect looks =
        bounds_sweep(&arrivals->bounds, rect, (float)-exposure->open, (float)-exposure->close);
    if (!count || !following || !rect_contains(scene->pass->frame, looks) ||
        rect_area(rect) < PATCH_AREA)
        return false;
    for (struct mover *mover = movers; mover < movers + count; mover++) {
        size_t size = (size_t)stride * (size_t)rect_height(mover->window) * sizeof(float);
        mover->keys = tile_allocate(tiler, size);
        if (!mover->keys)
            return false;
        memset(mover->keys, 0x40, size); /* which makes each about 3 */
    }
    for (const struct arrival *at = arrivals->list; at < arrivals->list + arrivals->count; at++)
        copy_keys(scene, at, find_mover(movers, count, at), stride);

    following->movers = count;
    following->instants = instants;
    following->key_stride = stride;
    following->colour_stride = scene->layers[CURRENT].colour.stride;
    for (int i = 0; i < instants; i++) {
        following->times[i] = exposure_time(exposure, i, instants);
        for (int m = 0; m < count; m++)
            following->steps[i][m] = step_of(scene, &movers[m], stride, rect, following->times[i]);
    }
    scene->kernels->scene->follow(film, stills, following);
    return true;
}
