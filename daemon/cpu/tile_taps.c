/* Taps that read nearly the same pixels share one fetch and one sweep over the tile. */
#include "cpu/tile.h"

#include <math.h>

/* Bounds the tables below, and keeps those of the scaled taps in the first-level cache. */
#define GROUP_TAPS 64
#define SCALED_GROUP_TAPS 12

struct group {
    const struct tap *taps;
    int count;
    struct view from;
    bool add; /* an earlier group has written the tile */
};

/* A shift has the same four weights at every pixel. */
static void run_shifts(const struct tiler *tiler, const struct group *group, const struct view *to)
{
    ptrdiff_t offsets[4 * GROUP_TAPS];
    float weights[4 * GROUP_TAPS];
    int terms = 0;
    for (const struct tap *tap = group->taps; tap < group->taps + group->count; tap++) {
        double left = floor(tap->transform.x0), top = floor(tap->transform.y0);
        double fx = tap->transform.x0 - left, fy = tap->transform.y0 - top;
        for (int corner = 0; corner < 4; corner++) {
            int dx = corner & 1, dy = corner >> 1;
            double share = (dx ? fx : 1 - fx) * (dy ? fy : 1 - fy);
            if (share < 1e-9)
                continue;
            offsets[terms] = view_at(&group->from, to->rect.x.start + (int)left + dx,
                                     to->rect.y.start + (int)top + dy) -
                             group->from.pixels;
            weights[terms++] = (float)(share * tap->weight);
        }
    }
    for (int row = 0; row < rect_height(to->rect); row++)
        tiler->kernels->weigh(to->pixels + row * to->stride,
                              group->from.pixels + row * group->from.stride, offsets, weights,
                              terms, rect_width(to->rect), group->add);
}

/* Where a tap samples for pixel (x, y), counted from the centre of the first fetched pixel. */
static struct point position(const struct group *group, int tap, int x, int y)
{
    struct point at = affine_apply(&group->taps[tap].transform, x + 0.5, y + 0.5);
    return (struct point){at.x - 0.5 - group->from.rect.x.start,
                          at.y - 0.5 - group->from.rect.y.start};
}

/* Every row samples at the same x positions. */
static void run_scaled(const struct tiler *tiler, const struct group *group, const struct view *to)
{
    struct scaled_tap taps[SCALED_GROUP_TAPS];
    int left = to->rect.x.start, width = rect_width(to->rect);
    for (int i = 0; i < group->count; i++) {
        float first = (float)position(group, i, left, 0).x;
        float step = (float)group->taps[i].transform.xx;
        for (int x = 0; x < SAMPLE_RUN; x++) {
            float at = first + (float)x * step;
            taps[i].offsets[x] = 4 * (int32_t)at;
            taps[i].fractions[x] = at - (float)(int32_t)at;
        }
    }
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int i = 0; i < group->count; i++) {
            double at = position(group, i, left, y).y;
            taps[i].top = group->from.pixels + (int)at * group->from.stride;
            taps[i].bottom = taps[i].top + group->from.stride;
            taps[i].bottom_weight = (float)(at - (int)at) * group->taps[i].weight;
            taps[i].top_weight = group->taps[i].weight - taps[i].bottom_weight;
        }
        tiler->kernels->sample_scaled(view_at(to, left, y), taps, group->count, width, group->add);
    }
}

static void run_warped(const struct tiler *tiler, const struct group *group, const struct view *to)
{
    int left = to->rect.x.start;
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int i = 0; i < group->count; i++) {
            const struct tap *tap = &group->taps[i];
            struct point at = position(group, i, left, y);
            struct warped_tap row = {(float)at.x, (float)at.y, (float)tap->transform.xx,
                                     (float)tap->transform.yx, tap->weight};
            tiler->kernels->sample_warped(view_at(to, left, y), group->from.pixels,
                                          group->from.stride, &row, rect_width(to->rect),
                                          group->add || i > 0);
        }
    }
}

enum shape {
    SHAPE_SHIFT,
    SHAPE_SCALED,
    SHAPE_WARPED
};

static enum shape shape_of(const struct tap *tap)
{
    if (affine_is_shift(&tap->transform))
        return SHAPE_SHIFT;
    return affine_keeps_axes(&tap->transform) ? SHAPE_SCALED : SHAPE_WARPED;
}

/* Takes further taps for as long as one fetch is less work than two. */
static int gather_group(const struct tap *taps, int available, struct rect rect, struct rect *reads)
{
    *reads = tap_reads(&taps[0], rect);
    int count = 1;
    for (; count < min_int(available, GROUP_TAPS) && taps[count].input == taps[0].input; count++) {
        struct rect next = tap_reads(&taps[count], rect), both = rect_union(*reads, next);
        if (rect_area(both) > FETCH_PIXELS || rect_area(both) > rect_area(*reads) + rect_area(next))
            break;
        *reads = both;
    }
    return count;
}

/* Runs the taps that start `fetched` and have the same shape. Returns how many that was. */
static int run_alike(const struct tiler *tiler, const struct group *fetched, const struct view *to)
{
    enum shape shape = shape_of(fetched->taps);
    int most = shape == SHAPE_SCALED ? min_int(fetched->count, SCALED_GROUP_TAPS) : fetched->count;
    struct group group = *fetched;
    for (group.count = 1; group.count < most && shape_of(&group.taps[group.count]) == shape;)
        group.count++;

    if (shape == SHAPE_SHIFT) {
        run_shifts(tiler, &group, to);
        return group.count;
    }
    for (int x = to->rect.x.start; x < to->rect.x.end; x += SAMPLE_RUN) {
        struct span columns = {x, min_int(x + SAMPLE_RUN, to->rect.x.end)};
        struct view part = view_part(to, (struct rect){columns, to->rect.y});
        (shape == SHAPE_SCALED ? run_scaled : run_warped)(tiler, &group, &part);
    }
    return group.count;
}

static bool render_halves(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    struct rect first = to->rect, second = to->rect;
    if (rect_width(first) > rect_height(first))
        first.x.end = second.x.start = first.x.start + rect_width(first) / 2;
    else
        first.y.end = second.y.start = first.y.start + rect_height(first) / 2;
    struct view a = view_part(to, first), b = view_part(to, second);
    return tile_taps(tiler, pass, &a) && tile_taps(tiler, pass, &b);
}

bool tile_taps(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct tap *taps = pass->taps.list, *end = taps + pass->taps.count;
    bool too_large = rect_area(tap_reads(taps, to->rect)) > FETCH_PIXELS ||
                     rect_area(tap_reads(end - 1, to->rect)) > FETCH_PIXELS;
    if (too_large && rect_area(to->rect) > 1)
        return render_halves(tiler, pass, to);

    unsigned char *mark = tiler->scratch;
    for (struct group group = {.taps = taps}; group.taps < end; tiler->scratch = mark) {
        struct rect reads;
        group.count = gather_group(group.taps, (int)(end - group.taps), to->rect, &reads);
        if (!tile_fetch(tiler, pass, group.taps->input, reads, &group.from))
            return false;
        while (group.count) {
            int done = run_alike(tiler, &group, to);
            group.taps += done;
            group.count -= done;
            group.add = true;
        }
    }
    return true;
}
