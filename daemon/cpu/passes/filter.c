/* A separable filter, in the order that leaves the slower, horizontal half the fewest rows. */
#include "plan/filter.h"
#include "cpu/tile/planes.h"

#include <string.h>

/* The pixels under one output, past which even a small tile would read too many. */
#define MAX_WINDOW 65536
#define TURNED_ROWS 16

/* In fixed point a window's tails are left out, for as long as they weigh less than this on each
 * side. That is a sixth of a level at the most. */
#define FAINT_TAIL 6e-4F

/* The weights of a uniform axis, as the kernels hold them. */
struct window {
    float weights[PASS_MAX_TAPS];
    int skipped, terms; /* pixels at its start that are left out, and pixels that are not */
};

static void hold_window(const struct tiler *tiler, const struct filter_axis *axis,
                        struct window *window)
{
    int all = span_length(axis->windows[0]), skipped = 0;
    const float *own = axis->weights;
    float tails = 0;
    for (; tile_is_fixed(tiler) && 2 * skipped + 2 < all &&
           tails + own[skipped] + own[all - 1 - skipped] < 2 * FAINT_TAIL;
         skipped++)
        tails += own[skipped] + own[all - 1 - skipped];
    window->skipped = skipped;
    window->terms = all - 2 * skipped;
    for (int i = 0; i < window->terms; i++)
        window->weights[i] = own[skipped + i] / (1 - tails);
    tiler->kernels->hold_weights(window->weights, window->weights, window->terms);
}

/* Adds the rows of `from` to each row of `to` whose window holds them. */
static void filter_vertically(struct tiler *tiler, const struct filter_axis *axis,
                              const struct view *from, const struct view *to)
{
    const float *top = view_at(from, to->rect.x.start, from->rect.y.start);
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        struct span window = filter_window(axis, y);
        if (min_int(window.end, from->rect.y.end) <= max_int(window.start, from->rect.y.start))
            continue;
        struct view band = view_band(to, y, 1);
        /* Reading band.rect.y back here would wait for the last row's stores to reach the cache. */
        tiler->kernels->filter_down(band.pixels, band.stride, top, from->stride, from->rect.y, axis,
                                    (struct span){y, y + 1}, rect_width(to->rect));
        tile_drain(tiler, &band);
    }
}

/* Where each output has weights of its own, a band of rows is turned so that vectors run down it.
 */
static bool filter_turned(struct tiler *tiler, const struct filter_axis *axis,
                          const struct view *from, const struct view *to)
{
    struct span band = {0, min_int(TURNED_ROWS, rect_height(to->rect))};
    struct view before, after;
    if (!tile_allocate_view(tiler, (struct rect){band, from->rect.x}, &before) ||
        !tile_allocate_view(tiler, (struct rect){band, to->rect.x}, &after))
        return false;
    for (int y = to->rect.y.start; y < to->rect.y.end; y += TURNED_ROWS) {
        struct span rows = before.rect.x = after.rect.x =
            (struct span){y, min_int(y + TURNED_ROWS, to->rect.y.end)};
        struct view source = view_part(from, (struct rect){from->rect.x, rows}),
                    result = view_band(to, y, span_length(rows));
        tile_transpose(tiler, &before, &source);
        tiler->kernels->filter_down(after.pixels, after.stride, before.pixels, before.stride,
                                    from->rect.x, axis, to->rect.x, span_length(rows));
        tile_transpose(tiler, &result, &after);
        tile_drain(tiler, &result);
    }
    return true;
}

static bool filter_horizontally(struct tiler *tiler, const struct filter_axis *axis,
                                const struct view *from, const struct view *to)
{
    if (!axis->uniform)
        return filter_turned(tiler, axis, from, to);
    struct window window;
    hold_window(tiler, axis, &window);
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        struct view band = view_band(to, y, 1);
        tiler->kernels->convolve_along(band.pixels,
                                       view_at(from, from->rect.x.start + window.skipped, y),
                                       window.weights, window.terms, rect_width(to->rect));
        tile_drain(tiler, &band);
    }
    return true;
}

/* Whether the vertical half can take its input as pairs. */
static bool reads_pairs(const struct tiler *tiler, const struct pass *pass, struct rect reads)
{
    const struct pass *input = pass->inputs[0];
    return tile_is_fixed(tiler) && input->kind == PASS_SOURCE && image_is_yuv(input->source) &&
           !tiler->plan->moves_chroma && !tiler->stores[input->index].memory &&
           rect_contains(input->frame, reads);
}

static bool fetch(struct tiler *tiler, const struct pass *pass, bool in_pairs, struct rect rect,
                  struct view *view)
{
    return in_pairs ? tile_fetch_pairs(tiler, pass->inputs[0], rect, view)
                    : tile_fetch(tiler, pass, 0, rect, view);
}

/* Makes `sums`, the result of the vertical half, a view of the pixels in these columns. */
static bool as_pixels(struct tiler *tiler, bool in_pairs, struct span columns, struct view *sums)
{
    struct view pixels;
    if (!in_pairs)
        return true;
    if (!tile_allocate_view(tiler, pixels_of(sums->rect), &pixels))
        return false;
    for (int y = sums->rect.y.start; y < sums->rect.y.end; y++) {
        const float *row = view_at(sums, sums->rect.x.start, y);
        tiler->kernels->unpair(view_at(&pixels, pixels.rect.x.start, y), row, row,
                               rect_width(sums->rect));
    }
    *sums = view_part(&pixels, (struct rect){columns, sums->rect.y});
    return true;
}

/* Both axes are uniform. */
static bool convolve(struct tiler *tiler, const struct pass *pass, struct rect reads,
                     const struct view *to)
{
    const struct filter_axis *along_y = &pass->filter[AXIS_Y];
    int rows = min_int(tiler->kernels->convolved_rows, rect_height(to->rect));
    bool in_pairs = reads_pairs(tiler, pass, reads);
    struct view from, sums;
    if (!fetch(tiler, pass, in_pairs, in_pairs ? pairs_of(reads) : reads, &from) ||
        !tile_allocate_view(tiler, (struct rect){from.rect.x, {0, rows}}, &sums))
        return false;
    struct window window;
    hold_window(tiler, along_y, &window);
    unsigned char *mark = tiler->scratch;
    for (int next = to->rect.y.start; next < to->rect.y.end; next += rows, tiler->scratch = mark) {
        /* A short band is slow, so the last one overlaps the one before it. */
        int y = min_int(next, to->rect.y.end - rows);
        struct view band = view_band(to, y, rows), half = sums;
        half.rect.y = band.rect.y;
        tiler->kernels->convolve_down(
            half.pixels, half.stride,
            view_at(&from, from.rect.x.start, filter_window(along_y, y).start + window.skipped),
            from.stride, window.weights, window.terms, rect_width(from.rect),
            rect_height(band.rect));
        if (!as_pixels(tiler, in_pairs, reads.x, &half))
            return false;
        band = view_band(to, next, y + rows - next);
        filter_horizontally(tiler, &pass->filter[AXIS_X], &half, &band);
    }
    return true;
}

static bool enlarges(const struct tiler *tiler, const struct pass *pass, struct rect rect)
{
    struct rect reads = pass_reads(pass, 0, rect);
    return rect_height(reads) < rect_height(rect) && rect_area(reads) <= tile_fetch_pixels(tiler);
}

static bool enlarge(struct tiler *tiler, const struct pass *pass, const struct view *to,
                    bool in_pairs)
{
    struct rect rect = in_pairs ? pixels_of(to->rect) : to->rect, reads = pass_reads(pass, 0, rect);
    struct view from, half;
    if (!tile_fetch(tiler, pass, 0, reads, &from) ||
        !tile_allocate_view(tiler, (struct rect){rect.x, reads.y}, &half) ||
        !filter_horizontally(tiler, &pass->filter[AXIS_X], &from, &half))
        return false;
    if (in_pairs)
        view_to_pairs(tiler, &half);
    filter_vertically(tiler, &pass->filter[AXIS_Y], &half, to);
    return true;
}

/* Streams the input through the vertical half, into a new view of the columns that are read. */
static bool filter_columns(struct tiler *tiler, const struct pass *pass, struct rect reads,
                           struct span outputs, struct view *half)
{
    bool in_pairs = reads_pairs(tiler, pass, reads);
    struct rect own = in_pairs ? pairs_of(reads) : reads;
    if (!tile_allocate_view(tiler, (struct rect){own.x, outputs}, half))
        return false;
    int rows = tile_rows_to_fetch(tiler, pass, own);
    unsigned char *mark = tiler->scratch;
    for (int y = own.y.start; y < own.y.end; y += rows, tiler->scratch = mark) {
        struct view from;
        if (!fetch(tiler, pass, in_pairs, (struct rect){own.x, {y, min_int(y + rows, own.y.end)}},
                   &from))
            return false;
        filter_vertically(tiler, &pass->filter[AXIS_Y], &from, half);
    }
    return as_pixels(tiler, in_pairs, reads.x, half);
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct filter_axis *along_x = &pass->filter[AXIS_X], *along_y = &pass->filter[AXIS_Y];
    struct rect reads = pass_reads(pass, 0, to->rect);
    if (along_x->uniform && along_y->uniform && rect_area(reads) <= tile_fetch_pixels(tiler))
        return convolve(tiler, pass, reads, to);
    if (enlarges(tiler, pass, to->rect))
        return enlarge(tiler, pass, to, false);
    struct view half;
    return filter_columns(tiler, pass, reads, to->rect.y, &half) &&
           filter_horizontally(tiler, along_x, &half, to);
}

static bool has_pairs(const struct tiler *tiler, const struct pass *pass, struct rect pairs)
{
    return enlarges(tiler, pass, pixels_of(pairs));
}

static bool render_pairs(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    return enlarge(tiler, pass, to, true);
}

/* A large window takes one axis at a time. Rows are far quicker to read than columns, so they go
 * first unless that leaves much more in between. */
static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    if ((int64_t)pass->filter[AXIS_X].stride * pass->filter[AXIS_Y].stride <= MAX_WINDOW)
        return pass;
    struct rect input = pass->inputs[0]->frame;
    bool across_first = (int64_t)rect_width(pass->frame) * rect_height(input) <=
                        (int64_t)16 * rect_width(input) * rect_height(pass->frame);
    struct pass *half =
        plan_filter_axis(plan, pass->inputs[0], pass, across_first ? AXIS_X : AXIS_Y);
    return plan_filter_axis(plan, half, pass, across_first ? AXIS_Y : AXIS_X);
}

/* A shrink streams its input through, so its tiles can cover much more of that. */
static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    if (pass_density(pass) <= 2)
        return false;
    *width = max_int(8, (int)(4 * TILE_WIDTH / filter_ratio(pass, AXIS_X)));
    *height = 16;
    return true;
}

static int roundings(const struct pass *pass)
{
    return pass->filter[AXIS_X].stride + pass->filter[AXIS_Y].stride;
}

const struct cpu_kind cpu_filter = {rewrite,
                                    shape_tile,
                                    render,
                                    .drains = true,
                                    .roundings = roundings,
                                    .has_pairs = has_pairs,
                                    .render_pairs = render_pairs};
