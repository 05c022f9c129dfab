/* The method's own text up to its mattes, with what it asks for again and again remembered for the
 * open tile. */
#pragma once

/* The order matters. */
/* clang-format off */
#include "cpu/velocity/inputs.h"
#include "shaders/maths.h"
#include "shaders/velocity/tuning.h"
#include "shaders/velocity/motion.h"
#include "shaders/velocity/camera.h"
#include "shaders/velocity/surface.h"
#include "shaders/velocity/probes.h"
#include "shaders/velocity/cells.h"
#include "shaders/velocity/tiles.h"
#include "shaders/velocity/layers.h"
/* clang-format on */

#define LINKED_CELLS 16

static _Thread_local unsigned char labels[LABEL_SIDE][LABEL_SIDE];

/* What the layers of one cell's own tile are to the open one. */
struct link {
    int count;
    unsigned char layers[MAX_LAYERS];
};

static _Thread_local struct link links[LINKED_CELLS * LINKED_CELLS];
static _Thread_local unsigned linked[LINKED_CELLS * LINKED_CELLS]; /* which cell; 0 for none */

static Tile begin_tile(int column, int row)
{
    Tile tile = open_tile(column, row);
    if (tile.count > 1)
        memset(linked, 0, sizeof linked);
    return tile;
}

INLINE int label_near(Tile tile, int x, int y)
{
    return labels[y - tile.row * TILE_SIDE + LABEL_MARGIN]
                 [x - tile.column * TILE_SIDE + LABEL_MARGIN];
}

static __attribute__((noinline)) void make_link(struct link *link, Tile tile, int x, int y)
{
    link->count = read_tile(x / TILE_SIDE, y / TILE_SIDE).count;
    for (int i = 0; i < link->count; i++)
        link->layers[i] = (unsigned char)translate_layer(tile, x, y, i);
}

INLINE const struct link *link_at(Tile tile, int x, int y)
{
    unsigned column = (unsigned)x / CELL_SIDE, row = (unsigned)y / CELL_SIDE;
    unsigned slot = row % LINKED_CELLS * LINKED_CELLS + column % LINKED_CELLS;
    unsigned name = (row << 16 | column) + 1;
    if (__builtin_expect(linked[slot] != name, 0)) {
        make_link(&links[slot], tile, x, y);
        linked[slot] = name;
    }
    return &links[slot];
}

INLINE int linked_layer(Tile tile, int x, int y, int index)
{
    return tile.count > 1 ? link_at(tile, x, y)->layers[index] : 0;
}

/* A tile of one layer has no matte. */
INLINE float matte_at(int x, int y)
{
    return read_tile(x / TILE_SIDE, y / TILE_SIDE).count > 1 ? READ_ONE(MATTE, x, y) : 1;
}

/* The open tile's layer that a pixel shows. On a silhouette that is the nearer one. */
INLINE int layer_shown(Tile tile, int x, int y)
{
    return linked_layer(tile, x, y, matte_layer(matte_at(x, y)));
}

/* clang-format off */
#include "shaders/velocity/matte.h"
#include "shaders/velocity/neighbours.h"
#include "shaders/velocity/paint.h"
/* clang-format on */
