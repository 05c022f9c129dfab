/* A stencil of shifts, column by column. Rows of the output then share what they load, which along
 * a slanted line is twice as fast as a term at a time. */
#include "cpu/passes/group.h"

#include <limits.h>
#include <math.h>

#define MAX_COLUMNS GROUP_TAPS
#define MAX_TERMS (4 * GROUP_TAPS)
/* With fewer terms to a column there is little to share. */
#define MIN_TERMS 1.5

struct term {
    int x, y;
    float weight;
};

static int list_terms(const struct group *group, struct term *terms)
{
    int count = 0;
    for (const struct tap *tap = group->taps; tap < group->taps + group->count; tap++) {
        double left = floor(tap->transform.x0), top = floor(tap->transform.y0);
        float right = (float)(tap->transform.x0 - left), lower = (float)(tap->transform.y0 - top);
        for (int i = 0; i < 4; i++) {
            terms[count] = (struct term){(int)left + i % 2, (int)top + i / 2,
                                         tap->weight * (i % 2 ? right : 1 - right) *
                                             (i / 2 ? lower : 1 - lower)};
            count += terms[count].weight != 0;
        }
    }
    return count;
}

/* Adds to `weights`. Returns how many, or 0 if the terms do not lie in dense columns. */
static int build_columns(const struct group *group, struct column *columns, float *weights)
{
    struct term terms[4 * GROUP_TAPS + 1];
    int count = list_terms(group, terms), left = INT_MAX, right = INT_MIN, used = 0, width = 0;
    for (int i = 0; i < count; i++) {
        left = min_int(left, terms[i].x);
        right = max_int(right, terms[i].x + 1);
    }
    if (!count || right - left > MAX_COLUMNS)
        return 0;
    struct span rows[MAX_COLUMNS] = {0};
    int starts[MAX_COLUMNS] = {0};
    for (int x = 0; x < right - left; x++)
        rows[x] = (struct span){INT_MAX, INT_MIN};
    for (int i = 0; i < count; i++) {
        struct span *own = &rows[terms[i].x - left];
        *own = (struct span){min_int(own->start, terms[i].y), max_int(own->end, terms[i].y + 1)};
    }
    for (int x = 0; x < right - left && used <= MAX_TERMS; x++) {
        if (rows[x].start > rows[x].end)
            continue;
        starts[x] = used - rows[x].start;
        columns[width++] = (struct column){rows[x].start * group->from.stride +
                                               (ptrdiff_t)group->from.pitch * (left + x),
                                           weights + used, span_length(rows[x])};
        used += span_length(rows[x]);
    }
    if (used > min_int(2 * count, MAX_TERMS) || used < MIN_TERMS * width)
        return 0;
    for (int i = 0; i < count; i++)
        weights[starts[terms[i].x - left] + terms[i].y] += terms[i].weight;
    return width;
}

bool group_lies_in_columns(const struct group *group)
{
    struct column list[MAX_COLUMNS];
    float weights[MAX_TERMS] = {0};
    return build_columns(group, list, weights);
}

void convolve_in_bands(const struct tiler *tiler, const struct columns *columns,
                       const struct view *from, const struct view *to)
{
    /* The last band overlaps the one before it. */
    int rows = min_int(tiler->kernels->convolved_rows, rect_height(to->rect));
    for (int next = to->rect.y.start; next < to->rect.y.end; next += rows) {
        int y = min_int(next, to->rect.y.end - rows);
        struct view band = view_band(to, y, rows);
        tiler->kernels->convolve_columns(band.pixels, band.stride,
                                         view_at(from, to->rect.x.start, y), from->stride, columns,
                                         rect_width(to->rect), rows);
        tile_drain(tiler, &band);
    }
}

bool run_columns(const struct tiler *tiler, const struct group *group, const struct view *to)
{
    struct column list[MAX_COLUMNS];
    float weights[MAX_TERMS] = {0};
    struct columns columns = {list, group->add ? 0 : build_columns(group, list, weights), 0};
    if (!columns.count)
        return false;
    const struct column *last = &list[columns.count - 1];
    tiler->kernels->hold_weights(weights, weights, (int)(last->weights - weights) + last->terms);
    for (int i = 0; i < group->count; i++)
        columns.total += group->taps[i].weight;

    convolve_in_bands(tiler, &columns, &group->from, to);
    return true;
}
