/* The CPU's functions for shaders/flow/stillness.h, which visit the pixels of one cell a row at a
 * time. Include this after that file. shaders/flow/cells.glsl has the scalar versions, and explains
 * them. */
#pragma once

#define CELL_PARTS (OVERLAY_SIDE * OVERLAY_SIDE / PART_FLOATS)

INLINE part part_abs(part value)
{
    return (part)((part_mask)value & INT32_MAX);
}

INLINE part part_if(part_mask mask, part value)
{
    return (part)(mask & (part_mask)value);
}

INLINE part part_max(part a, part b)
{
    return (part)(((a > b) & (part_mask)a) | (~(a > b) & (part_mask)b));
}

INLINE part part_min(part a, part b)
{
    return (part)(((a < b) & (part_mask)a) | (~(a < b) & (part_mask)b));
}

/* A cell of one frame's luma, with a readable margin of one pixel. */
struct cell {
    struct square square;
    float spare[(OVERLAY_SIDE + 2) * (OVERLAY_SIDE + 2)];
};

INLINE void take_cell(struct cell *cell, int role, int left, int top)
{
    cell->square = square_at(cell->spare, role, left - 1, top - 1, OVERLAY_SIDE + 2);
}

/* Returns one of a cell's parts, shifted by that many pixels. */
INLINE part cell_part(const struct cell *cell, int index, int across, int down)
{
    int x = index * PART_FLOATS % OVERLAY_SIDE, y = index * PART_FLOATS / OVERLAY_SIDE;
    return PART(cell->square.first + (y + down + 1) * cell->square.stride + x + across + 1);
}

/* The same cell in ONE, and in the first and the last of its usable neighbours. */
struct cells {
    int left, top, first_role;
    struct cell own, first, last;
};

INLINE void take_cells(struct cells *cells, int left, int top)
{
    cells->left = left;
    cells->top = top;
    cells->first_role = usable_neighbours()[0] > 0 ? OTHER : THIRD;
    take_cell(&cells->own, ONE, left, top);
    take_cell(&cells->first, cells->first_role, left, top);
    take_cell(&cells->last, usable_neighbours()[1] > 0 ? THIRD : OTHER, left, top);
}

INLINE part changes(const struct cells *cells, int index, int across, int down)
{
    part own = cell_part(&cells->own, index, across, down);
    return part_max(part_abs(cell_part(&cells->first, index, across, down) - own),
                    part_abs(cell_part(&cells->last, index, across, down) - own));
}

/* Finds how badly a displacement toward OTHER explains each pixel of ONE, and each of the first
 * usable neighbour. */
INLINE void contrasts(part ours[CELL_PARTS], part theirs[CELL_PARTS], const struct cells *cells,
                      int across, int down)
{
    int sign = cells->first_role == OTHER ? 1 : -1;
    struct cell ahead, behind;
    take_cell(&ahead, cells->first_role, cells->left + sign * across, cells->top + sign * down);
    take_cell(&behind, ONE, cells->left - sign * across, cells->top - sign * down);
    UNROLL for (int i = 0; i < CELL_PARTS; i++)
    {
        ours[i] = part_abs(cell_part(&cells->own, i, 0, 0) - cell_part(&ahead, i, 0, 0));
        theirs[i] = part_abs(cell_part(&cells->first, i, 0, 0) - cell_part(&behind, i, 0, 0));
    }
}

INLINE part_mask edges(const struct cell *cell, int i)
{
    return (part_abs(cell_part(cell, i, 1, 0) - cell_part(cell, i, -1, 0)) > OVERLAY_EDGE) |
           (part_abs(cell_part(cell, i, 0, 1) - cell_part(cell, i, 0, -1)) > OVERLAY_EDGE);
}

FUNCTION bool has_edge(int left, int top)
{
    struct cell own;
    part count = {0};
    take_cell(&own, ONE, left, top);
    UNROLL for (int i = 0; i < CELL_PARTS; i++) count += part_if(edges(&own, i), (part){0} + 1);
    return totals(count, count, count, count)[0] > 0;
}

FUNCTION vec4 cell_sums(int left, int top, int across, int down)
{
    struct cells cells;
    part ours[CELL_PARTS], theirs[CELL_PARTS], sums[4] = {0};
    take_cells(&cells, left, top);
    contrasts(ours, theirs, &cells, across, down);
    UNROLL for (int i = 0; i < CELL_PARTS; i++)
    {
        const part both[] = {part_min(ours[i], theirs[i]), part_max(ours[i], theirs[i])};
        UNROLL for (ptrdiff_t n = 0; n < 2; n++)
        {
            part_mask counts = edges(&cells.own, i) & (both[n] > OVERLAY_CONTRAST);
            sums[2 * n] += part_if(counts, changes(&cells, i, 0, 0));
            sums[2 * n + 1] += part_if(counts, both[n]);
        }
    }
    return totals(sums[0], sums[1], sums[2], sums[3]);
}

FUNCTION vec4 still_pixels(int left, int top, vec2 vector)
{
    struct cells cells;
    part ours[CELL_PARTS], theirs[CELL_PARTS], strokes[CELL_PARTS] = {0}, solids[CELL_PARTS],
                                               quarters[4] = {0}, powers;
    take_cells(&cells, left, top);
    for (int n = 0; n < STROKE_STEPS; n++) {
        vec2 step = stroke_step(n, vector);
        contrasts(ours, theirs, &cells, round_int(step[0]), round_int(step[1]));
        for (int i = 0; n == 0 && i < CELL_PARTS; i++)
            solids[i] = part_max(ours[i], theirs[i]);
        UNROLL for (int i = 0; i < CELL_PARTS; i++) strokes[i] =
            part_max(strokes[i], part_min(ours[i], theirs[i]));
    }
    for (int i = 0; i < PART_FLOATS; i++)
        powers[i] = (float)(1 << i);
    UNROLL for (int i = 0; i < CELL_PARTS; i++)
    {
        part change = changes(&cells, i, 0, 0);
        part around =
            part_max(part_max(part_max(changes(&cells, i, 1, 0), changes(&cells, i, -1, 0)),
                              part_max(changes(&cells, i, 0, 1), changes(&cells, i, 0, -1))),
                     change);
        part_mask is_still =
            (solids[i] > SOLID_CONTRAST) &
            (((strokes[i] > STROKE_CONTRAST) & (change < STROKE_ALLOWANCE(strokes[i]))) |
             (around < SOLID_NOISE));
        quarters[i * PART_FLOATS / 16] +=
            part_if(is_still, powers * (float)(1 << i * PART_FLOATS % 16));
    }
    return totals(quarters[0], quarters[1], quarters[2], quarters[3]);
}
