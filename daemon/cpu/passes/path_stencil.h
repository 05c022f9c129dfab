/* The taps of a path as one stencil of shifts, which is made anew for each small cell of a tile. */
#pragma once

#include "cpu/tile/tile.h"

struct path_stencil {
    const struct tap *taps;
    int count;
    float *grid; /* of weights, column by column; it is all 0 between cells */
    int side;    /* of the grid */
};

/* For cells whose middles lie in `area`. Returns false if the scratch memory runs out. */
bool path_stencil_init(struct path_stencil *stencil, struct tiler *tiler, const struct pass *pass,
                       struct rect area);

/* Fills a cell with the mean along the path that the point `middle` takes. */
void path_stencil_run(const struct path_stencil *stencil, const struct tiler *tiler,
                      struct point middle, const struct view *from, const struct view *to);
