/* Groups the changed pixels, and finds a box around each group. */
#include "lib/compare/pair.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The side of a grid's cells, in pixels. Changes in cells that touch are one group, so that a word
 * gets one box. */
#define CELL 8

/* It is empty while `right` is 0. */
struct bounds {
    int left, top, right, bottom;
};

struct grid {
    struct bounds *cells; /* of the changed pixels in each */
    int columns, rows;
    int *stack;
};

static struct bounds joined(struct bounds a, struct bounds b)
{
    return !a.right ? b
                    : (struct bounds){MIN(a.left, b.left), MIN(a.top, b.top), MAX(a.right, b.right),
                                      MAX(a.bottom, b.bottom)};
}

/* Returns the number of changed pixels. */
static uint64_t fill(struct grid *grid, const struct pair *pair)
{
    uint64_t count = 0;
    for (int y = 0; y < pair->outer_height; y++) {
        const uint8_t *row = marks_at(pair, 0, y), *end = row + pair->outer_width;
        for (const uint8_t *at = row; (at = memchr(at, MARK_CHANGED, (size_t)(end - at))); at++) {
            int x = (int)(at - row);
            struct bounds *cell = &grid->cells[y / CELL * grid->columns + x / CELL];
            *cell = joined(*cell, (struct bounds){x, y, x + 1, y + 1});
            count++;
        }
    }
    return count;
}

/* Empties a cell and all that are connected to it. */
static struct blurd_rect take_group(struct grid *grid, int first)
{
    struct bounds group = grid->cells[first];
    grid->cells[first].right = 0;
    grid->stack[0] = first;
    for (int depth = 1; depth > 0;) {
        int index = grid->stack[--depth], column = index % grid->columns,
            row = index / grid->columns;
        for (int y = MAX(row - 1, 0); y <= MIN(row + 1, grid->rows - 1); y++) {
            for (int x = MAX(column - 1, 0); x <= MIN(column + 1, grid->columns - 1); x++) {
                struct bounds *cell = &grid->cells[y * grid->columns + x];
                if (!cell->right)
                    continue;
                group = joined(group, *cell);
                cell->right = 0;
                grid->stack[depth++] = y * grid->columns + x;
            }
        }
    }
    return (struct blurd_rect){group.left, group.top, (uint32_t)(group.right - group.left),
                               (uint32_t)(group.bottom - group.top)};
}

bool box_changes(const struct pair *pair, struct blurd_comparison *comparison)
{
    struct grid grid = {.columns = (pair->outer_width + CELL - 1) / CELL,
                        .rows = (pair->outer_height + CELL - 1) / CELL};
    int count = grid.columns * grid.rows;
    grid.cells = calloc((size_t)count, sizeof *grid.cells);
    grid.stack = calloc((size_t)count, sizeof *grid.stack);
    /* Groups do not touch, so a square of four cells holds at most one. */
    struct blurd_rect *boxes =
        calloc((size_t)(grid.columns / 2 + 1) * (size_t)(grid.rows / 2 + 1), sizeof *boxes);
    bool done = grid.cells && grid.stack && boxes;
    comparison->boxes = boxes;
    comparison->changed_pixels = done ? fill(&grid, pair) : 0;
    for (int i = 0; comparison->changed_pixels && i < count; i++) {
        if (grid.cells[i].right)
            boxes[comparison->box_count++] = take_group(&grid, i);
    }
    free(grid.cells);
    free(grid.stack);
    return done;
}
