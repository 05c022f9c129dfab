/* Tells a change from a harmless difference.
 *
 * Anti-aliasing and a shift of under a pixel move light only a little way, and only across an edge.
 * So both pictures are smoothed, and may then differ in proportion to the local contrast that both
 * have. A thing that only one of them has gets no such allowance. */
#include "lib/compare/pair.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define COARSE_CELL 4

/* The test at one resolution. A range is the highest value less the lowest, in a square of cells.
 */
struct scale {
    int cell;         /* the side of the squares of pixels that are averaged first */
    float tolerance;  /* in 8-bit levels, where the pictures are flat */
    float near_share; /* of the range over 3x3 cells, which is added to the tolerance */
    float far_share;  /* the same over 5x5, for the middle of a stroke, which is flat nearby */
    int run;          /* so many cells in a row must be past the tolerance */
};

/* The first finds shapes, and the colours of areas. The second finds the colour of text, whose
 * strokes are all edge. Its run of 24 pixels is a short word, and is longer than an icon whose thin
 * lines another rasteriser draws heavier. The shares are the least, with a margin of about a
 * tenth, that forgive the harmless changes of tests/node/screenshots.mjs for seeds 1 to 24. */
static const struct scale scales[] = {{1, 4, 0.43F, 0.22F, 1}, {COARSE_CELL, 3, 0.15F, 0, 6}};

/* In cells. Smoothing reaches 2, and so does the range. Tiles overlap by a run. */
#define TILE_WIDTH 120
#define TILE_HEIGHT 32
#define APRON 4
#define ROW_CELLS (TILE_WIDTH + 2 * APRON)
#define ROWS (TILE_HEIGHT + 2 * APRON)
/* Values are in sixteenths of a level, so that the sum of the kernel's weights fits 16 bits. */
#define STEPS_PER_LEVEL 16

typedef uint16_t tile[ROWS][4 * ROW_CELLS];

struct work {
    struct pair *pair;
    const struct scale *scale;
    int left, top; /* of the tile's apron, in cells */
    tile smoothed[2], loaded, across;
};

/* The pixels under a rectangle of a tile's cells. */
static struct blurd_rect pixels_under(const struct work *work, int column, int row, int columns,
                                      int rows)
{
    int cell = work->scale->cell, x = (work->left + column) * cell, y = (work->top + row) * cell;
    int left = MAX(x, 0), right = MIN(x + columns * cell, work->pair->width);
    int top = MAX(y, 0), bottom = MIN(y + rows * cell, work->pair->height);
    return (struct blurd_rect){left, top, (uint32_t)MAX(right - left, 0),
                               (uint32_t)MAX(bottom - top, 0)};
}

static bool has_mark(const struct pair *pair, struct blurd_rect rect, enum mark mark)
{
    for (int y = rect.top; rect.width && y < rect.top + (int)rect.height; y++) {
        if (memchr(marks_at(pair, rect.left, y), (int)mark, rect.width))
            return true;
    }
    return false;
}

/* Adds one row of pixels to a row of cells. An ignored pixel is read from the expected picture. */
static void add_row(const struct work *work, const struct pixels *pixels, int y, uint16_t *sums)
{
    const struct pair *pair = work->pair;
    int cell = work->scale->cell;
    uint32_t weight = STEPS_PER_LEVEL / (uint32_t)(cell * cell);
    for (int column = 0, at = work->left * cell; column < ROW_CELLS; column++, sums += 4) {
        for (int end = at + cell; at < end; at++) {
            int x = MIN(MAX(at, 0), pair->width - 1);
            const struct pixels *from =
                *marks_at(pair, x, y) == MARK_IGNORED ? &pair->expected : pixels;
            uint32_t channels[4];
            read_pixel(from, x, y, channels);
            for (int c = 0; c < 4; c++)
                sums[c] += (uint16_t)(weight * ((channels[c] + LEVEL / 512) / LEVEL));
        }
    }
}

/* The same where the row is opaque, 8-bit, inside the picture and not ignored, as most are. */
static bool add_plain_row(const struct work *work, const struct pixels *pixels, int y,
                          uint16_t *restrict sums)
{
    int cell = work->scale->cell, left = work->left * cell, width = ROW_CELLS * cell;
    if (pixels->is_deep || left < 0 || left + width > work->pair->width ||
        memchr(marks_at(work->pair, left, y), MARK_IGNORED, (size_t)width))
        return false;
    const uint8_t *restrict bytes = pixel_at(pixels, left, y);
    if (!is_opaque_run(pixels, left, y, width))
        return false;
    if (cell == 1) {
        for (int i = 0; i < 4 * ROW_CELLS; i++)
            sums[i] = (uint16_t)(STEPS_PER_LEVEL * bytes[i]);
        return true;
    }
    /* Each value of a cell of 4x4 counts for one step. */
    for (int i = 0; i < 4 * ROW_CELLS; i += 4, bytes += 4 * COARSE_CELL) {
        for (int c = 0; c < 4; c++)
            sums[i + c] += (uint16_t)(bytes[c] + bytes[4 + c] + bytes[8 + c] + bytes[12 + c]);
    }
    return true;
}

/* One step of the binomial kernel, whose sigma is 1, between values that lie `step` apart. */
static inline void smooth(uint16_t *restrict to, const uint16_t *restrict from, int count, int step)
{
    for (int i = 0; i < count; i++)
        to[i] = (uint16_t)(from[i - 2 * step] + from[i + 2 * step] +
                           4 * (from[i - step] + from[i + step]) + 6 * from[i] + 8) >>
                4;
}

static void load(struct work *work, const struct pixels *pixels, tile smoothed)
{
    int cell = work->scale->cell;
    memset(work->loaded, 0, sizeof work->loaded);
    for (int i = 0; i < ROWS * cell; i++) {
        int y = MIN(MAX(work->top * cell + i, 0), work->pair->height - 1);
        if (!add_plain_row(work, pixels, y, work->loaded[i / cell]))
            add_row(work, pixels, y, work->loaded[i / cell]);
    }
    for (int row = 0; row < ROWS; row++)
        smooth(&work->across[row][8], &work->loaded[row][8], 4 * ROW_CELLS - 16, 4);
    smooth((uint16_t *)smoothed + 8 * ROW_CELLS, (uint16_t *)work->across + 8 * ROW_CELLS,
           (ROWS - 4) * 4 * ROW_CELLS, 4 * ROW_CELLS);
}

/* The lesser of the two pictures' ranges around a cell, in the channel where that is largest. */
static inline int common_range(const struct work *work, int column, int row, int radius)
{
    int16_t ranges[2][4];
    for (int side = 0; side < 2; side++) {
        int16_t low[4] = {INT16_MAX, INT16_MAX, INT16_MAX, INT16_MAX}, high[4] = {0};
        for (int y = row - radius; y <= row + radius; y++) {
            for (int x = column - radius; x <= column + radius; x++) {
                for (int c = 0; c < 4; c++) {
                    int16_t value = (int16_t)work->smoothed[side][y][4 * x + c];
                    low[c] = (int16_t)MIN(low[c], value);
                    high[c] = (int16_t)MAX(high[c], value);
                }
            }
        }
        for (int c = 0; c < 4; c++)
            ranges[side][c] = (int16_t)(high[c] - low[c]);
    }
    int range = 0;
    for (int c = 0; c < 4; c++)
        range = MAX(range, MIN(ranges[0][c], ranges[1][c]));
    return range;
}

static bool is_past_tolerance(const struct work *work, int column, int row, int difference)
{
    float excess = (float)difference - STEPS_PER_LEVEL * work->scale->tolerance;
    if (excess > 0)
        excess -= work->scale->near_share * (float)common_range(work, column, row, 1);
    return excess > 0 &&
           excess > work->scale->far_share * (float)common_range(work, column, row, 2);
}

/* Marks the pixels that differ in a cell, or if it has none, those that were smoothed into it. */
static void mark_cell(struct work *work, int column, int row)
{
    struct pair *pair = work->pair;
    struct blurd_rect rect = pixels_under(work, column, row, 1, 1);
    if (!has_mark(pair, rect, MARK_DIFFERS) && !has_mark(pair, rect, MARK_CHANGED))
        rect = pixels_under(work, column - 2, row - 2, 5, 5);
    for (int y = rect.top; y < rect.top + (int)rect.height; y++) {
        uint8_t *marks = marks_at(pair, rect.left, y);
        for (uint32_t x = 0; x < rect.width; x++)
            marks[x] = marks[x] == MARK_DIFFERS ? MARK_CHANGED : marks[x];
    }
}

static void judge_row(struct work *work, int row)
{
    const uint16_t *a = work->smoothed[0][row], *b = work->smoothed[1][row];
    int16_t differences[4 * ROW_CELLS];
    for (int i = 0; i < 4 * ROW_CELLS; i++) {
        int16_t difference = (int16_t)(a[i] - b[i]), opposite = (int16_t)(b[i] - a[i]);
        differences[i] = (int16_t)MAX(difference, opposite);
    }
    int cell = work->scale->cell, needed = work->scale->run;
    int end = MIN(APRON + TILE_WIDTH, (work->pair->width + cell - 1) / cell - work->left);
    for (int column = APRON, run = 0; column < end; column++) {
        const int16_t *d = &differences[4 * column];
        run = is_past_tolerance(work, column, row, MAX(MAX(d[0], d[1]), MAX(d[2], d[3]))) ? run + 1
                                                                                          : 0;
        for (int back = run == needed ? needed - 1 : 0; run >= needed && back >= 0; back--)
            mark_cell(work, column - back, row);
    }
}

static void judge_tile(struct work *work)
{
    if (!has_mark(work->pair, pixels_under(work, 0, 0, ROW_CELLS, ROWS), MARK_DIFFERS))
        return;
    load(work, &work->pair->expected, work->smoothed[0]);
    load(work, &work->pair->actual, work->smoothed[1]);
    for (int row = APRON;
         row < APRON + TILE_HEIGHT && (work->top + row) * work->scale->cell < work->pair->height;
         row++)
        judge_row(work, row);
}

bool find_changes(struct pair *pair)
{
    struct work *work = calloc(1, sizeof *work);
    if (!work)
        return false;
    work->pair = pair;
    for (size_t i = 0; i < sizeof scales / sizeof *scales; i++) {
        const struct scale *scale = work->scale = &scales[i];
        for (int top = 0; top * scale->cell < pair->height; top += TILE_HEIGHT) {
            for (int left = 0; left * scale->cell < pair->width;
                 left += TILE_WIDTH - (scale->run - 1)) {
                work->left = left - APRON;
                work->top = top - APRON;
                judge_tile(work);
            }
        }
    }
    free(work);
    return true;
}
