/* Each tap slides along the path to the two pixel columns beside it, or rows where the path is
 * steep. The stencil then has two terms for each of those, where bilinear taps give up to four. It
 * is also sharper, which makes up for some of the interpolation that follows it. */
#include "cpu/passes/path_stencil.h"

#include "cpu/passes/group.h"
#include "plan/trace.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* Weights reach this many pixels past the taps' bounds, on each side. */
#define MARGIN 2
#define MAX_TERMS (4 * TRACE_MAX_TAPS)

/* Each tap's shift at one point, counted from the corner of a box around them all. */
struct shifts {
    float x[TRACE_MAX_TAPS], y[TRACE_MAX_TAPS];
    struct rect box;
};

static void find_shifts(const struct path_stencil *stencil, struct point at, struct shifts *shifts)
{
    float left = INFINITY, right = -INFINITY, top = INFINITY, bottom = -INFINITY;
    for (int i = 0; i < stencil->count; i++) {
        struct point to = affine_apply(&stencil->taps[i].transform, at.x, at.y);
        float x = shifts->x[i] = (float)(to.x - at.x), y = shifts->y[i] = (float)(to.y - at.y);
        left = x < left ? x : left;
        right = x > right ? x : right;
        top = y < top ? y : top;
        bottom = y > bottom ? y : bottom;
    }
    shifts->box = rect_grow((struct rect){{(int)floorf(left), (int)ceilf(right) + 1},
                                          {(int)floorf(top), (int)ceilf(bottom) + 1}},
                            MARGIN, MARGIN);
    for (int i = 0; i < stencil->count; i++) {
        shifts->x[i] -= (float)shifts->box.x.start;
        shifts->y[i] -= (float)shifts->box.y.start;
    }
}

/* A path's box is a convex function of its point, and so is largest at a corner. */
bool path_stencil_init(struct path_stencil *stencil, struct tiler *tiler, const struct pass *pass,
                       struct rect area)
{
    *stencil = (struct path_stencil){.taps = pass->taps.list, .count = pass->taps.count};
    for (int i = 0; i < 4; i++) {
        struct shifts shifts;
        find_shifts(
            stencil,
            (struct point){i & 1 ? area.x.end : area.x.start, i & 2 ? area.y.end : area.y.start},
            &shifts);
        /* Rounding to whole pixels may make the box larger elsewhere, by one on each side. */
        stencil->side =
            max_int(stencil->side, max_int(rect_width(shifts.box), rect_height(shifts.box)) + 2);
    }
    size_t bytes = (size_t)stencil->side * (size_t)stencil->side * sizeof *stencil->grid;
    stencil->grid = tile_allocate(tiler, bytes);
    return stencil->grid && memset(stencil->grid, 0, bytes);
}

/* Adds the taps to the grid. Returns how many of its places they have made nonzero, and lists
 * those. */
static int splat(const struct path_stencil *stencil, const struct shifts *shifts, int *places)
{
    int count = 0;
    for (int i = 0; i < stencil->count; i++) {
        int before = max_int(i - 1, 0), after = min_int(i + 1, stencil->count - 1);
        float across = shifts->x[after] - shifts->x[before],
              down = shifts->y[after] - shifts->y[before];
        bool steep = fabsf(down) > fabsf(across);
        float major = steep ? shifts->y[i] : shifts->x[i],
              minor = steep ? shifts->x[i] : shifts->y[i],
              slope = steep         ? across / down
                      : across != 0 ? down / across
                                    : 0,
              past = major - (float)(int)major;
        int major_step = steep ? 1 : stencil->side, minor_step = steep ? stencil->side : 1;
        for (int side = 0; side < 2; side++) {
            float aside = minor + ((float)side - past) * slope,
                  weight = stencil->taps[i].weight * (side ? past : 1 - past),
                  second = weight * (aside - (float)(int)aside);
            int place = ((int)major + side) * major_step + (int)aside * minor_step;
            for (int end = 0; end < 2; end++, place += minor_step) {
                float own = end ? second : weight - second;
                places[count] = place;
                count += own > 0 && stencil->grid[place] == 0;
                stencil->grid[place] += own;
            }
        }
    }
    return count;
}

void path_stencil_run(const struct path_stencil *stencil, const struct tiler *tiler,
                      struct point middle, const struct view *from, const struct view *to)
{
    struct shifts shifts;
    int places[MAX_TERMS + 1], terms = 0;
    struct column list[MAX_TERMS];
    float weights[MAX_TERMS], *grid = stencil->grid;
    struct columns columns = {list, 0, 0};
    find_shifts(stencil, middle, &shifts);
    int count = splat(stencil, &shifts, places);
    /* Each run of weights down a column is taken out of the grid when one of its places comes up.
     */
    for (int i = 0; i < count; i++) {
        int place = places[i];
        if (grid[place] == 0)
            continue;
        while (grid[place - 1] != 0)
            place--;
        struct column *column = &list[columns.count++];
        *column = (struct column){(shifts.box.y.start + place % stencil->side) * from->stride +
                                      (ptrdiff_t)from->pitch *
                                          (shifts.box.x.start + place / stencil->side),
                                  weights + terms, 0};
        for (; grid[place] != 0; grid[place++] = 0, column->terms++)
            columns.total += weights[terms++] = grid[place];
    }
    tiler->kernels->hold_weights(weights, weights, terms);
    convolve_in_bands(tiler, &columns, from, to);
}
