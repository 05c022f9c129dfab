/* Taps that read nearly the same pixels share one fetch and one sweep over the tile. */
#include "cpu/tile_taps.h"

/* Keeps the tables of the scaled taps in the first-level cache. */
#define SCALED_GROUP_TAPS 12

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

static bool are_alike(const struct tap *a, const struct tap *b)
{
    const struct affine *s = &a->transform, *t = &b->transform;
    if (tap_is_stencil(a) || tap_is_stencil(b))
        return s->xx == t->xx && s->xy == t->xy && s->yx == t->yx && s->yy == t->yy;
    return affine_keeps_axes(s) == affine_keeps_axes(t);
}

/* Runs the taps that start `fetched` and suit one kernel. Returns how many, or 0 on failure. */
static int run_alike(struct tiler *tiler, const struct group *fetched, const struct view *to)
{
    bool stencil = tap_is_stencil(fetched->taps);
    bool scaled = !stencil && affine_keeps_axes(&fetched->taps->transform);
    int most = scaled ? min_int(fetched->count, SCALED_GROUP_TAPS) : fetched->count;
    struct group group = *fetched;
    for (group.count = 1; group.count < most && are_alike(group.taps, &group.taps[group.count]);)
        group.count++;

    if (stencil)
        return run_stencil(tiler, &group, to) ? group.count : 0;
    for (int x = to->rect.x.start; x < to->rect.x.end; x += SAMPLE_RUN) {
        struct span columns = {x, min_int(x + SAMPLE_RUN, to->rect.x.end)};
        struct view part = view_part(to, (struct rect){columns, to->rect.y});
        (scaled ? run_scaled : run_warped)(tiler, &group, &part);
    }
    return group.count;
}

bool run_taps(struct tiler *tiler, const struct group *group, const struct view *to)
{
    for (struct group rest = *group; rest.count; rest.add = true) {
        int done = run_alike(tiler, &rest, to);
        if (!done)
            return false;
        rest.taps += done;
        rest.count -= done;
    }
    return true;
}

/* Cuts across whichever side leaves less to read. */
static bool render_halves(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    struct rect left = to->rect, top = to->rect, rest = to->rect;
    left.x.end -= rect_width(left) / 2;
    top.y.end -= rect_height(top) / 2;
    bool sideways = rect_height(rest) == 1 ||
                    (rect_width(rest) > 1 && rect_area(tap_reads(pass->taps.list, left)) <
                                                 rect_area(tap_reads(pass->taps.list, top)));
    if (sideways)
        rest.x.start = left.x.end;
    else
        rest.y.start = top.y.end;
    struct view a = view_part(to, sideways ? left : top), b = view_part(to, rest);
    return tile_taps(tiler, pass, &a) && tile_taps(tiler, pass, &b);
}

bool tile_taps(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct tap *taps = pass->taps.list, *end = taps + pass->taps.count;
    if (pass->edge == EDGE_TRANSPARENT && pass->input_count == 1 && pass->inputs[0]->bounded &&
        rect_is_empty(rect_intersection(pass_reads(pass, 0, to->rect), pass->inputs[0]->frame))) {
        view_clear(to);
        return true;
    }
    bool too_large = rect_area(tap_reads(taps, to->rect)) > FETCH_PIXELS ||
                     rect_area(tap_reads(end - 1, to->rect)) > FETCH_PIXELS;
    if (too_large && rect_area(to->rect) > 1)
        return render_halves(tiler, pass, to);

    unsigned char *mark = tiler->scratch;
    for (struct group group = {.taps = taps}; group.taps < end; tiler->scratch = mark) {
        struct rect reads;
        group.count = gather_group(group.taps, (int)(end - group.taps), to->rect, &reads);
        if (!tile_fetch(tiler, pass, group.taps->input, reads, &group.from) ||
            !run_taps(tiler, &group, to))
            return false;
        group.taps += group.count;
        group.add = true;
    }
    return true;
}
