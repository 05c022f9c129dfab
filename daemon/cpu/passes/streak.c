#include "cpu/passes/group.h"

#include <string.h>

/* Fills `to` with the input, its rows moved back so that the streaks run straight down. What the
 * plan does not need of the input lies on no streak of this tile's pixels, and reads as zero. */
static bool fetch_straightened(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct pass *input = pass->inputs[0];
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        int shift = pass->streak.lean * y;
        struct view row = {view_at(to, to->rect.x.start, y),
                           to->stride,
                           {{to->rect.x.start + shift, to->rect.x.end + shift}, {y, y + 1}},
                           NULL,
                           to->pitch};
        struct rect held = rect_intersection(row.rect, input->needed);
        if (!rect_contains(held, row.rect))
            memset(row.pixels, 0, view_bytes(to, rect_width(row.rect)));
        if (rect_is_empty(held))
            continue;
        struct view part = view_part(&row, held);
        if (!tile_render(tiler, input, pass->edge, &part))
            return false;
    }
    return true;
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    int radius = pass->streak.radius, run = 2 * radius + 1;
    struct tap back = {.transform = pass->streak.transform, .weight = 1};
    struct rect sums = tap_reads(&back, to->rect);

    /* Each sum takes the place of the row just before its run, which no later sum needs. */
    struct view rows;
    struct rect reads = {sums.x, {sums.y.start - radius - 1, sums.y.end + radius}};
    if (!tile_allocate_view(tiler, reads, &rows))
        return false;
    reads.y.start++;
    struct view filled = view_part(&rows, reads);
    if (!fetch_straightened(tiler, pass, &filled))
        return false;

    ptrdiff_t offsets[PASS_MAX_TAPS];
    float weights[PASS_MAX_TAPS];
    for (int n = 0; n < run; n++) {
        offsets[n] = (n + 1) * rows.stride;
        weights[n] = 1.0F / (float)run;
    }
    int width = rect_width(sums);
    tiler->kernels->weigh(rows.pixels, rows.pixels, offsets, weights, run, width, false);
    for (int row = 1; row < rect_height(sums); row++) {
        float *line = rows.pixels + row * rows.stride;
        tiler->kernels->slide(line, line - rows.stride, line + run * rows.stride, line, *weights,
                              width);
    }
    return run_taps(
        tiler, &(struct group){&back, 1, {rows.pixels, rows.stride, sums, NULL, rows.pitch}, false},
        to);
}

/* Its running sums start afresh in each tile, along rows or down columns. */
static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    *(pass->streak.transform.yx == 0 ? width : height) *= 2;
    return true;
}

/* Equal weights all round the same way. */
static int roundings(const struct pass *pass)
{
    return 4 * (2 * pass->streak.radius + 1);
}

const struct cpu_kind cpu_streak = {
    .roundings = roundings, .shape_tile = shape_tile, .render = render, .drains = true};
