/* Taps that read nearly the same pixels share one fetch and one sweep over the tile. */
#include "cpu/passes/cells.h"

#include <math.h>

#define MAX_EVEN_TURN 0.1
#define MIN_TURNED_AREA 4096

/* Takes further taps for as long as one fetch is less work than two. */
static int gather_group(const struct tiler *tiler, const struct tap *taps, int available,
                        struct rect rect, struct rect *reads)
{
    *reads = tap_reads(&taps[0], rect);
    int count = 1;
    for (; count < min_int(available, GROUP_TAPS) && taps[count].input == taps[0].input; count++) {
        struct rect next = tap_reads(&taps[count], rect), both = rect_union(*reads, next);
        if (rect_area(both) > tile_fetch_pixels(tiler) ||
            rect_area(both) > rect_area(*reads) + rect_area(next))
            break;
        *reads = both;
    }
    return count;
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to);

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
    return render(tiler, pass, &a) && render(tiler, pass, &b);
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct tap *taps = pass->taps.list, *end = taps + pass->taps.count;
    if (pass->edge == EDGE_TRANSPARENT && pass->input_count == 1 && pass->inputs[0]->bounded &&
        rect_is_empty(rect_intersection(pass_reads(pass, 0, to->rect), pass->inputs[0]->frame))) {
        view_clear(to);
        return true;
    }
    bool too_large = rect_area(tap_reads(taps, to->rect)) > tile_fetch_pixels(tiler) ||
                     rect_area(tap_reads(end - 1, to->rect)) > tile_fetch_pixels(tiler);
    if (too_large && rect_area(to->rect) > 1)
        return render_halves(tiler, pass, to);

    if (taps_suit_cells(pass)) {
        struct rect reads = pass_reads(pass, 0, to->rect);
        if (rect_area(reads) <= tile_fetch_pixels(tiler))
            return render_cells(tiler, pass, reads, to);
        if (pass->taps.liberty > TAPS_TURNED)
            return render_halves(tiler, pass, to);
    }

    struct group all = {taps, .count = pass->taps.count};
    /* Blocks show beside the centre of a turn, and a small picture is all beside it. */
    if (pass->taps.liberty == TAPS_TURNED && all.count <= GROUP_TAPS &&
        rect_area(pass->frame) > MIN_TURNED_AREA && group_turns_slightly(&all, MAX_EVEN_TURN)) {
        struct rect reads = pass_reads(pass, 0, to->rect);
        if (rect_area(reads) > 2 * tile_fetch_pixels(tiler) &&
            rect_area(to->rect) > MIN_TURNED_AREA)
            return render_halves(tiler, pass, to);
        if (rect_area(reads) <= 2 * tile_fetch_pixels(tiler)) {
            if (!tile_fetch(tiler, pass, 0, reads, &all.from))
                return false;
            run_turned(tiler, &all, to);
            return true;
        }
    }

    unsigned char *mark = tiler->scratch;
    for (struct group group = {.taps = taps}; group.taps < end; tiler->scratch = mark) {
        struct rect reads;
        group.count = gather_group(tiler, group.taps, (int)(end - group.taps), to->rect, &reads);
        struct view whole = view_part(to, to->rect);
        if (!tile_fetch(tiler, pass, group.taps->input, reads, &group.from) ||
            !run_taps(tiler, &group, group.count == pass->taps.count ? to : &whole))
            return false;
        group.taps += group.count;
        group.add = true;
    }
    return true;
}

/* For the working image of a streak, whose weights are worked out for each row of each tile. */
static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    const struct affine *t = &pass->taps.list->transform;
    if (tap_stretches(pass->taps.list) && pass->taps.liberty == TAPS_EXACT) {
        *width = 2 * TILE_WIDTH;
        return false;
    }
    if (pass->bounded || (t->xx != 0 && (t->yx != 0 || t->xx == t->yy)))
        return false;
    *width = t->xx == 0 ? 2 * TILE_WIDTH : (int)(4 * TILE_WIDTH / fmin(t->xx, 1));
    *height = max_int(2, (int)((t->xx == 0 ? 128 : 40) / hypot(t->xy, t->yy)));
    return true;
}

/* Shifts have the same weights at every pixel, and so count double, as they may all round one way.
 * In columns they round only differences. */
static int roundings(const struct pass *pass)
{
    struct group all = {pass->taps.list, .count = pass->taps.count};
    int count = 0;
    bool shifts = pass->input_count == 1 && all.count <= GROUP_TAPS;
    for (const struct tap *tap = all.taps; tap < all.taps + all.count; tap++) {
        const struct affine *t = &tap->transform;
        if (tap->weight < 0 || tap->weight > 1)
            return NEEDS_FLOATS;
        shifts &= affine_is_shift(t);
        count += affine_is_shift(t) ? 2 << (t->x0 != floor(t->x0)) << (t->y0 != floor(t->y0)) : 2;
    }
    return shifts && group_lies_in_columns(&all) ? min_int(count, all.count) : count;
}

const struct cpu_kind cpu_taps = {
    .roundings = roundings, .shape_tile = shape_tile, .render = render, .drains = true};
