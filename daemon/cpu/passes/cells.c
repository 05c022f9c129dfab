/* Taps that are simplified anew in each cell of a quadtree: to one stencil, or to fewer taps. */
#include "cpu/passes/cells.h"
#include "cpu/passes/path_stencil.h"
#include "plan/cascade.h"
#include "plan/trace.h"

#include <math.h>

#define LARGEST_CELL 64
#define SMALLEST_CELL 8
/* How far a tap may be off at a cell's corner: in pixels, and with TAPS_AS_SHIFTS also as a share
 * of the streak there. */
#define MAX_STRAY 0.03
#define ROUGH_STRAY 0.015
/* The widest gap between merged taps, in pixels. */
#define MERGED_SPACING 1.1
/* In radians. No sample is then off by more than a twentieth of a pixel. */
#define MAX_TURN 0.033

_Static_assert(TRACE_MAX_TAPS <= GROUP_TAPS, "a trace is one group");

struct cells {
    struct tiler *tiler;
    const struct pass *pass;
    struct view from;
    const struct view *to;
    double drift;
    struct path_stencil stencil; /* for TAPS_AS_SHIFTS */
};

static double drift_of(const struct pass *pass)
{
    double most = 0;
    for (int i = 0; i < pass->taps.count; i++)
        most = fmax(most, affine_drift(&pass->taps.list[i].transform));
    return most;
}

bool taps_suit_cells(const struct pass *pass)
{
    if (pass->taps.liberty > TAPS_TURNED)
        return true;
    struct affine mean = {.xx = 1, .yy = 1};
    for (const struct tap *tap = pass->taps.list; tap < pass->taps.list + pass->taps.count; tap++) {
        mean.xx += tap->weight * (tap->transform.xx - 1);
        mean.xy += tap->weight * tap->transform.xy;
        mean.yx += tap->weight * tap->transform.yx;
        mean.yy += tap->weight * (tap->transform.yy - 1);
    }
    double most = drift_of(pass);
    return pass->input_count == 1 && pass->taps.count <= GROUP_TAPS &&
           most * LARGEST_CELL / 2 <= MAX_STRAY && affine_drift(&mean) < most / 20;
}

static struct point shift_at(const struct tap *tap, struct point at)
{
    struct point to = affine_apply(&tap->transform, at.x, at.y);
    return (struct point){to.x - at.x, to.y - at.y};
}

static int as_shifts(const struct pass *pass, struct point at, struct tap *taps)
{
    for (int i = 0; i < pass->taps.count; i++) {
        struct point shift = shift_at(&pass->taps.list[i], at);
        taps[i] = (struct tap){affine_shift(shift.x, shift.y), pass->taps.list[i].weight, 0};
    }
    return pass->taps.count;
}

/* The mean of a part of the path, which goes from one share of its weight to another. */
static struct tap mean_of(const struct tap *taps, int count, double from, double to)
{
    double total = 0, passed = 0;
    for (int i = 0; i < count; i++)
        total += taps[i].weight;
    struct tap mean = {.weight = (float)(total * (to - from))};
    for (int i = 0; i < count; passed += taps[i++].weight / total) {
        double share = fmin(passed + taps[i].weight / total, to) - fmax(passed, from);
        if (share > 0)
            mean.transform =
                affine_combine(1, &mean.transform, share / (to - from), &taps[i].transform);
    }
    return mean;
}

static double variance_at(const struct tap *taps, int count, const struct tap *mean,
                          struct point at)
{
    double sum = 0;
    struct point centre = shift_at(mean, at);
    for (int i = 0; i < count; i++) {
        struct point own = shift_at(&taps[i], at);
        sum += taps[i].weight *
               ((own.x - centre.x) * (own.x - centre.x) + (own.y - centre.y) * (own.y - centre.y));
    }
    return sum;
}

/* How many taps a cell needs. Thinned ones lie no further apart, anywhere in it, than those of a
 * cascade do where its streak is longest. */
static int taps_needed(const struct pass *pass, struct rect cell, double length)
{
    if (pass->taps.liberty == TAPS_MERGED)
        return (int)(length / MERGED_SPACING) + 2;
    int total = pass->taps.count;
    for (int i = 0; i < 4; i++)
        length = fmax(length, taps_length(pass->taps.list, total,
                                          (struct point){i & 1 ? cell.x.end : cell.x.start,
                                                         i & 2 ? cell.y.end : cell.y.start}));
    return max_int((int)ceil(length * total / max_int(total - 1, 1) / CASCADE_TAP_SPACING), 2);
}

/* Replaces a path's taps by at most `count` means of its parts. Those lie within a shorter streak,
 * so they are spread to the path's variance at one point. Returns how many there are. */
static int merged(const struct pass *pass, struct point at, int count, struct tap *taps)
{
    const struct tap *all = pass->taps.list;
    int total = pass->taps.count;
    count = min_int(count, total);
    for (int i = 0; i < count; i++)
        taps[i] =
            count == total ? all[i] : mean_of(all, total, (double)i / count, (i + 1.0) / count);
    struct tap mean = mean_of(all, total, 0, 1);
    double spread = sqrt(fmin((variance_at(all, total, &mean, at) + 1e-9) /
                                  (variance_at(taps, count, &mean, at) + 1e-9),
                              1.5));
    for (int i = 0; i < count; i++)
        taps[i].transform = affine_combine(spread, &taps[i].transform, 1 - spread, &mean.transform);
    return count;
}

/* Thinned taps keep their own kernels, which are quickest along long rows. */
static int cell_aspect(const struct pass *pass)
{
    return pass->taps.liberty == TAPS_THINNED ? 4 : 1;
}

static bool render_cell(const struct cells *cells, int x, int y, int side)
{
    const struct pass *pass = cells->pass;
    int width = side * cell_aspect(pass);
    struct rect bounds = {{x, x + width}, {y, y + side}},
                rect = rect_intersection(cells->to->rect, bounds);
    if (rect_is_empty(rect))
        return true;
    int half = side / 2;
    struct point middle = {x + 0.5 * width, y + half};
    double length = taps_length(pass->taps.list, pass->taps.count, middle);
    if (pass->taps.liberty == TAPS_AS_SHIFTS && side > SMALLEST_CELL &&
        cells->drift * half > MAX_STRAY + ROUGH_STRAY * length)
        return render_cell(cells, x, y, half) && render_cell(cells, x + half, y, half) &&
               render_cell(cells, x, y + half, half) &&
               render_cell(cells, x + half, y + half, half);

    struct view cell = view_part(cells->to, rect);
    cell.drain = cells->to->drain;
    if (pass->taps.liberty == TAPS_AS_SHIFTS) {
        path_stencil_run(&cells->stencil, cells->tiler, middle, &cells->from, &cell);
        return true;
    }
    struct tap taps[GROUP_TAPS];
    taps[0] = *pass->taps.list;
    struct group group = {taps, .from = cells->from};
    group.count = pass->taps.liberty >= TAPS_MERGED
                      ? merged(pass, middle, taps_needed(pass, bounds, length), taps)
                      : as_shifts(pass, middle, taps);
    if (pass->taps.liberty >= TAPS_MERGED && !affine_keeps_axes(&taps->transform) &&
        group_turns_slightly(&group, MAX_TURN)) {
        run_turned(cells->tiler, &group, &cell);
        return true;
    }
    return run_taps(cells->tiler, &group, &cell);
}

/* The cells are fixed in the picture, so that its pixels do not depend on the tiles. */
bool render_cells(struct tiler *tiler, const struct pass *pass, struct rect reads,
                  const struct view *to)
{
    struct cells cells = {tiler, pass, .to = to, .drift = drift_of(pass)};
    if (!tile_fetch(tiler, pass, 0, reads, &cells.from) ||
        (pass->taps.liberty == TAPS_AS_SHIFTS &&
         !path_stencil_init(&cells.stencil, tiler, pass,
                            rect_grow(to->rect, LARGEST_CELL / 2, LARGEST_CELL / 2))))
        return false;
    for (int y = to->rect.y.start & -LARGEST_CELL; y < to->rect.y.end; y += LARGEST_CELL) {
        for (int width = LARGEST_CELL * cell_aspect(pass), x = to->rect.x.start & -width;
             x < to->rect.x.end; x += width) {
            if (!render_cell(&cells, x, y, LARGEST_CELL))
                return false;
        }
    }
    return true;
}
