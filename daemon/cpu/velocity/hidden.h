/* What lies behind a tile's pixels. Painting in goes a row at a time, by masks of a bit a pixel. */
#pragma once

#include "cpu/velocity/sightings.h"

#define MASKED_ACROSS 8
#define MASKED_DOWN 64

_Static_assert(TILE_SIDE == 32 && BLOCK_WIDTH == TILE_SIDE,
               "a row of a tile is one mask and one block");

/* Which pixels in a row of some tile show each layer of the open one. */
static _Thread_local uint32_t masks[MASKED_DOWN * MASKED_ACROSS][MAX_LAYERS];
static _Thread_local unsigned masked[MASKED_DOWN * MASKED_ACROSS]; /* which row; 0 for none */

/* For one layer in front and one behind. */
struct painting {
    int row; /* that `found` is of; -1 until the offsets are known */
    int across[PAINT_TAPS], down[PAINT_TAPS];
    float weights[PAINT_TAPS];
    Finding found[TILE_SIDE];
};

static _Thread_local struct painting (*paintings)[MAX_LAYERS];

static __attribute__((noinline)) void make_masks(uint32_t *to, Tile tile, int left, int y)
{
    memset(to, 0, sizeof *masks);
    for (int x = left; x < left + TILE_SIDE && x < frame_width(); x += CELL_SIDE) {
        const struct link *link = link_at(tile, x, y);
        uint32_t within_frame = (1U << min_int(CELL_SIDE, frame_width() - x)) - 1;
        if (link->count == 1)
            to[link->layers[0]] |= within_frame << (x - left);
        /* A stored row is a whole number of cells long. */
        for (int at = 0; link->count > 1 && at < CELL_SIDE; at += (int)VEC_FLOATS) {
            ivec shown = TO_INTS(CONST_VEC(matte_row(y) + x + at) * 0.5F) & (MAX_LAYERS - 1);
            for (int i = 0; i < link->count; i++)
                to[link->layers[i]] |= (vec_bits(shown == i) << at & within_frame) << (x - left);
        }
    }
}

INLINE uint32_t aligned_mask(Tile tile, int index, int left, int y)
{
    if (left < 0 || left >= frame_width())
        return 0;
    unsigned column = (unsigned)left / TILE_SIDE, name = ((unsigned)y << 12 | column) + 1;
    unsigned slot = (unsigned)y % MASKED_DOWN * MASKED_ACROSS + column % MASKED_ACROSS;
    if (masked[slot] != name)
        make_masks(masks[slot], tile, left, y);
    masked[slot] = name;
    return masks[slot][index];
}

static void add_tap(Finding *sums, Tile tile, int index, uint32_t wanted, int left, int y,
                    float weight)
{
    for (int start = left & -TILE_SIDE; start < left + TILE_SIDE; start += TILE_SIDE) {
        uint32_t part = start > left ? wanted >> (start - left) : wanted << (left - start);
        uint32_t hits = part ? part & aligned_mask(tile, index, start, y) : 0;
        const vec4 *colours = hits ? input_at(FRAME, start, y) : NULL;
        for (; hits; hits &= hits - 1) {
            int at = __builtin_ctz(hits);
            sums[start + at - left].colour += colours[at] * weight;
            sums[start + at - left].weight += weight;
        }
    }
}

static __attribute__((noinline)) void paint_row(struct painting *painting, Tile tile, int front,
                                                int index, int y)
{
    for (int tap = 0; painting->row < 0 && tap < PAINT_TAPS; tap++) {
        vec2 offset = paint_offset(xy(layers[front].motion - layers[index].motion), tap);
        painting->across[tap] = (int)offset[0];
        painting->down[tap] = (int)offset[1];
        painting->weights[tap] = paint_weight(offset);
    }
    painting->row = y;
    memset(painting->found, 0, sizeof painting->found);
    int left = tile.column * TILE_SIDE;
    uint32_t wanted = aligned_mask(tile, front, left, y);
    for (int tap = 0; tap < PAINT_TAPS; tap++) {
        int row = y + painting->down[tap];
        if (row == clamp_row(row))
            add_tap(painting->found, tile, index, wanted, left + painting->across[tap], row,
                    painting->weights[tap]);
    }
}

INLINE Finding paint_in(Tile tile, int front, int index, int x, int y)
{
    struct painting *painting = &paintings[front][index];
    if (painting->row != y)
        paint_row(painting, tile, front, index, y);
    return painting->found[x % TILE_SIDE];
}

#include "shaders/velocity/hidden.h"

/* The first of the two passes finds what lies between a pixel and the furthest layer, and the
 * second what lies behind both. A tile with too few layers for that is left out. */
INLINE bool has_hidden(Tile tile)
{
    return tile.count > (HAS(BETWEEN) ? 1 : 2);
}

INLINE vec4 between_at(int x, int y)
{
    return HAS(BETWEEN) && read_tile(x / TILE_SIDE, y / TILE_SIDE).count > 2 ? READ(BETWEEN, x, y)
                                                                             : ZERO4;
}

INLINE vec4 behind_at(int x, int y)
{
    return read_tile(x / TILE_SIDE, y / TILE_SIDE).count > 1 ? READ(BEHIND, x, y) : ZERO4;
}

static __attribute__((noinline)) bool write_hidden(struct tiler *tiler, Camera camera, Tile tile,
                                                   const struct view *to)
{
    paintings = tile_allocate(tiler, MAX_LAYERS * sizeof *paintings);
    if (!paintings)
        return false;
    for (int i = 0; i < tile.count * tile.count; i++)
        paintings[i / tile.count][i % tile.count].row = -1;
    memset(masked, 0, sizeof masked);
    int last = tile.count - (HAS(BETWEEN) ? 1 : 2);
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int x = to->rect.x.start; x < to->rect.x.end; x++)
            PIXEL(view_at(to, x, y)) =
                matte_layer(matte_row(y)[x]) >= last
                    ? ZERO4
                    : find_hidden(camera, tile, x, y, matte_row(y)[x],
                                  hidden_layer(between_at(x, y)), HAS(BETWEEN));
    }
    return true;
}
