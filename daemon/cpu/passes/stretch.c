#include "cpu/passes/group.h"

#include <math.h>

_Static_assert(GROUP_TAPS <= STRETCHED_TAPS, "a group is one call");

bool group_stretches(const struct group *group)
{
    bool stretches = false;
    for (const struct tap *tap = group->taps; tap < group->taps + group->count; tap++) {
        if (tap_stretches(tap))
            stretches = true;
        else if (!affine_is_shift(&tap->transform))
            return false;
    }
    return stretches;
}

static bool is_still(const struct affine *t)
{
    return affine_is_shift(t) && t->x0 == 0 && t->y0 == 0;
}

/* For the rows that start at output pixel (x, y). */
static struct stretched_tap prepare(const struct tap *tap, const struct view *from, int x, int y,
                                    int rows)
{
    struct point at = affine_apply(&tap->transform, x + 0.5, y + 0.5);
    double down = at.y - 0.5 - from->rect.y.start, drift = tap->transform.yy - 1;
    double change = (rows - 1) * drift, least = down + (change < 0 ? change : 0);
    int top = (int)least;
    struct stretched_tap ready = {
        .top = from->pixels + top * from->stride,
        .x = (float)(at.x - 0.5 - from->rect.x.start),
        .drift = (float)(tap->transform.xx - 1),
        .terms = least - top + fabs(change) > 1 ? 3 : 2,
        .weight = tap->weight,
        .still = is_still(&tap->transform),
    };
    for (int row = 0; row < rows; row++) {
        float past = (float)(down - top + row * drift);
        float first = past < 1 ? 1 - past : 0, third = past > 1 ? past - 1 : 0;
        ready.weights[row] = tap->weight * first;
        ready.weights[STRETCHED_ROWS + row] = tap->weight * (1 - first - third);
        ready.weights[2 * STRETCHED_ROWS + row] = tap->weight * third;
    }
    return ready;
}

void run_stretched(const struct tiler *tiler, const struct group *group, const struct view *to)
{
    struct stretched_tap taps[GROUP_TAPS];
    int most = STRETCHED_ROWS;
    for (int i = 0; i < group->count; i++) {
        if ((STRETCHED_ROWS - 1) * fabs(group->taps[i].transform.yy - 1) > MAX_DRIFT)
            most = TURNED_BLOCK;
    }
    for (int y = to->rect.y.start, rows; y < to->rect.y.end; y += rows) {
        int left = to->rect.y.end - y;
        rows = left >= most ? most : left >= TURNED_BLOCK ? TURNED_BLOCK : 1;
        for (int i = 0; i < group->count; i++)
            taps[i] = prepare(&group->taps[i], &group->from, to->rect.x.start, y, rows);
        struct view band = view_band(to, y, rows);
        struct stretching job = {band.pixels,  band.stride, taps, group->from.stride,
                                 group->count, group->add,  false};
        tiler->kernels->sample_stretched(&job, rect_width(to->rect), rows);
        tile_drain(tiler, &band);
    }
}

bool group_turns_slightly(const struct group *group, double radians)
{
    for (const struct tap *tap = group->taps; tap < group->taps + group->count; tap++) {
        const struct affine *t = &tap->transform;
        if (fmax(fabs(t->xy), fabs(t->yx)) > radians ||
            fmax(fabs(t->xx - 1), fabs(t->yy - 1)) > PASS_MAX_STRETCH)
            return false;
    }
    return true;
}

static void run_turned_band(const struct tiler *tiler, const struct group *group,
                            const struct view *band)
{
    struct stretched_tap taps[GROUP_TAPS];
    const struct view *from = &group->from;
    double x = band->rect.x.start + 0.5, y = band->rect.y.start + 0.5;
    double middle_y = (band->rect.y.start & -TURNED_BLOCK) + 0.5 * TURNED_BLOCK;
    for (int i = 0; i < group->count; i++) {
        const struct affine *t = &group->taps[i].transform;
        taps[i].top = from->pixels;
        taps[i].x = (float)(affine_apply(t, x, middle_y).x - 0.5 - from->rect.x.start);
        taps[i].y = (float)(affine_apply(t, x, y).y - 0.5 - from->rect.y.start);
        taps[i].drift = (float)(t->xx - 1);
        taps[i].drift_y = (float)(t->yy - 1);
        taps[i].lean = (float)t->yx;
        taps[i].weight = group->taps[i].weight;
        taps[i].still = is_still(t);
    }
    struct stretching job = {band->pixels, band->stride, taps, from->stride,
                             group->count, group->add,   true};
    tiler->kernels->sample_stretched(&job, rect_width(band->rect), rect_height(band->rect));
}

/* The blocks are fixed in the picture, so that its pixels do not depend on the tiles. */
void run_turned(const struct tiler *tiler, const struct group *group, const struct view *to)
{
    int most = TURNED_BLOCK;
    for (const struct tap *tap = group->taps; tap < group->taps + group->count; tap++) {
        if ((TURNED_BLOCK - 1) * fabs(tap->transform.yy - 1) +
                (WIDEST_STRIP - 1) * fabs(tap->transform.yx) >
            MAX_DRIFT)
            most = 1;
    }
    for (int y = to->rect.y.start, rows; y < to->rect.y.end; y += rows) {
        rows = y % most == 0 && y + most <= to->rect.y.end ? most : 1;
        struct view band = view_band(to, y, rows);
        run_turned_band(tiler, group, &band);
        tile_drain(tiler, &band);
    }
}
