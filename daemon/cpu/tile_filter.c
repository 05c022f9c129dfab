/* A separable filter, in the order that leaves the slower, horizontal half the fewest rows. */
#include "cpu/tile.h"

#include <string.h>

/* Input rows that a shrink takes in at a time. */
#define LEAST_CHUNK_ROWS 4

/* Adds the rows of `from` to each row of `to` whose window holds them. */
static bool filter_vertically(struct tiler *tiler, const struct filter_axis *axis,
                              const struct view *from, const struct view *to)
{
    int most = min_int(axis->stride, rect_height(from->rect));
    ptrdiff_t *offsets = tile_allocate(tiler, (size_t)most * sizeof *offsets);
    if (!offsets)
        return false;
    for (int n = 0; n < most; n++)
        offsets[n] = n * from->stride;

    int x = to->rect.x.start;
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        struct span window = filter_window(axis, y);
        int start = max_int(window.start, from->rect.y.start);
        int terms = min_int(window.end, from->rect.y.end) - start;
        if (terms > 0)
            tiler->kernels->weigh(view_at(to, x, y), view_at(from, x, start), offsets,
                                  filter_weights(axis, y) + (start - window.start), terms,
                                  rect_width(to->rect), start > window.start);
    }
    return true;
}

static bool filter_horizontally(struct tiler *tiler, const struct filter_axis *axis,
                                const struct view *from, const struct view *to)
{
    if (!axis->uniform) {
        tiler->kernels->filter_rows(to->pixels, to->stride, from->pixels, from->stride,
                                    from->rect.x.start, axis, to->rect.x, rect_height(to->rect));
        return true;
    }
    int terms = span_length(axis->windows[0]);
    ptrdiff_t *offsets = tile_allocate(tiler, (size_t)terms * sizeof *offsets);
    if (!offsets)
        return false;
    for (int n = 0; n < terms; n++)
        offsets[n] = (ptrdiff_t)4 * n;
    for (int row = 0; row < rect_height(to->rect); row++)
        tiler->kernels->weigh(to->pixels + row * to->stride, from->pixels + row * from->stride,
                              offsets, axis->weights, terms, rect_width(to->rect), false);
    return true;
}

bool tile_filter(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct filter_axis *along_x = &pass->filter[AXIS_X], *along_y = &pass->filter[AXIS_Y];
    struct rect reads = pass_reads(pass, 0, to->rect);
    struct view from, half;

    if (rect_height(reads) < rect_height(to->rect) && rect_area(reads) <= FETCH_PIXELS) {
        return tile_fetch(tiler, pass, 0, reads, &from) &&
               tile_allocate_view(tiler, (struct rect){to->rect.x, reads.y}, &half) &&
               filter_horizontally(tiler, along_x, &from, &half) &&
               filter_vertically(tiler, along_y, &half, to);
    }

    if (!tile_allocate_view(tiler, (struct rect){reads.x, to->rect.y}, &half))
        return false;
    int rows = rect_area(reads) <= FETCH_PIXELS
                   ? rect_height(reads)
                   : max_int(LEAST_CHUNK_ROWS, FETCH_PIXELS / 8 / rect_width(reads));
    unsigned char *mark = tiler->scratch;
    for (int y = reads.y.start; y < reads.y.end; y += rows, tiler->scratch = mark) {
        struct rect chunk = {reads.x, {y, min_int(y + rows, reads.y.end)}};
        if (!tile_fetch(tiler, pass, 0, chunk, &from) ||
            !filter_vertically(tiler, along_y, &from, &half))
            return false;
    }
    return filter_horizontally(tiler, along_x, &half, to);
}
