/* Taps that are simplified anew in each cell of a quadtree: to one stencil, or to fewer taps. */
#include "cpu/passes/cells.h"
#include "plan/trace.h"

#include <math.h>

#define LARGEST_CELL 64
#define SMALLEST_CELL 8
/* How far a tap may be off at a cell's corner: in pixels, and with TAPS_AS_SHIFTS also as a share
 * of the streak there. */
#define MOST_STRAY 0.03
#define ROUGH_STRAY 0.015
/* The widest gap between merged taps, in pixels. */
#define MERGED_SPACING 1.1
/* In radians. No sample is then off by more than a twentieth of a pixel. */
#define MOST_TURN 0.033

_Static_assert(TRACE_MOST_TAPS <= GROUP_TAPS, "a trace is one group");

struct cells {
    struct tiler *tiler;
    const struct pass *pass;
    struct view from;
    const struct view *to;
    double drift;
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
           most * LARGEST_CELL / 2 <= MOST_STRAY && affine_drift(&mean) < most / 20;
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

static struct tap mean_of(const struct tap *taps, int count)
{
    struct tap mean = {0};
    for (int i = 0; i < count; i++)
        mean.weight += taps[i].weight;
    for (int i = 0; i < count; i++)
        mean.transform = affine_combine(1, &mean.transform, (double)taps[i].weight / mean.weight,
                                        &taps[i].transform);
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

/* The means of runs of taps lie within a shorter streak, so they are spread to its variance. */
static int merged(const struct pass *pass, struct point at, double length, struct tap *taps)
{
    const struct tap *all = pass->taps.list;
    int total = pass->taps.count, count = min_int((int)(length / MERGED_SPACING) + 2, total);
    for (int i = 0; i < count; i++)
        taps[i] = mean_of(all + i * total / count, (i + 1) * total / count - i * total / count);
    struct tap mean = mean_of(all, total);
    double spread = sqrt(fmin((variance_at(all, total, &mean, at) + 1e-9) /
                                  (variance_at(taps, count, &mean, at) + 1e-9),
                              1.5));
    for (int i = 0; i < count; i++)
        taps[i].transform = affine_combine(spread, &taps[i].transform, 1 - spread, &mean.transform);
    return count;
}

static bool render_cell(const struct cells *cells, int x, int y, int side)
{
    const struct pass *pass = cells->pass;
    struct rect rect =
        rect_intersection(cells->to->rect, (struct rect){{x, x + side}, {y, y + side}});
    if (rect_is_empty(rect))
        return true;
    int half = side / 2;
    struct point middle = {x + half, y + half};
    double length = taps_length(pass->taps.list, pass->taps.count, middle);
    if (pass->taps.liberty == TAPS_AS_SHIFTS && side > SMALLEST_CELL &&
        cells->drift * half > MOST_STRAY + ROUGH_STRAY * length)
        return render_cell(cells, x, y, half) && render_cell(cells, x + half, y, half) &&
               render_cell(cells, x, y + half, half) &&
               render_cell(cells, x + half, y + half, half);

    struct tap taps[GROUP_TAPS];
    taps[0] = *pass->taps.list;
    struct group group = {taps, .from = cells->from};
    group.count = pass->taps.liberty == TAPS_MERGED ? merged(pass, middle, length, taps)
                                                    : as_shifts(pass, middle, taps);
    struct view cell = view_part(cells->to, rect);
    cell.drain = cells->to->drain;
    if (pass->taps.liberty == TAPS_MERGED && !affine_keeps_axes(&taps->transform) &&
        group_turns_slightly(&group, MOST_TURN)) {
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
    if (!tile_fetch(tiler, pass, 0, reads, &cells.from))
        return false;
    for (int y = to->rect.y.start & -LARGEST_CELL; y < to->rect.y.end; y += LARGEST_CELL) {
        for (int x = to->rect.x.start & -LARGEST_CELL; x < to->rect.x.end; x += LARGEST_CELL) {
            if (!render_cell(&cells, x, y, LARGEST_CELL))
                return false;
        }
    }
    return true;
}
