/* What the kernels of an exposure work on: one patch of the frame, at one instant. */
#pragma once

#include "plan/exposure.h"

#include <stddef.h>

#define PATCH_WIDTH 32
#define PATCH_HEIGHT 32
#define PATCH_AREA (PATCH_WIDTH * PATCH_HEIGHT)

/* Rows have this much room on their left, which is also the right of the row above, so that a run
 * of pixels that hangs over the side needs no clipping. */
#define CANVAS_MARGIN 8
#define CANVAS_SIZE ((PATCH_WIDTH + CANVAS_MARGIN) * PATCH_HEIGHT + CANVAS_MARGIN)

/* At each pixel, the nearest surface so far: its key, and the offset to where its colour is. */
struct canvas {
    float keys[CANVAS_SIZE], across[CANVAS_SIZE], down[CANVAS_SIZE];
};

static inline ptrdiff_t canvas_index(int x, int y)
{
    return (ptrdiff_t)y * (PATCH_WIDTH + CANVAS_MARGIN) + CANVAS_MARGIN + x;
}

/* Patches are taken from left to right, and their rows are too short for the processor to fetch
 * ahead. So as one reads `count` pixels of `floats` each, it asks for the same ones of the next. */
static inline void prefetch_next_patch(const float *pixels, ptrdiff_t floats, ptrdiff_t count)
{
    for (ptrdiff_t i = 0; i < floats * count; i += 16)
        __builtin_prefetch(pixels + floats * PATCH_WIDTH + i, 0, 2);
}

/* The pointers are at the cell's first pixel, which is at (x, y) in the canvas at time 0. */
struct scattered_cell {
    const float *across, *down, *keys, *spread;
    ptrdiff_t stride;
    int x, y;
    float time;
    const float *rigid; /* the one vector of a rigid cell, or NULL */
};

struct graded_cell {
    const float *across, *down, *depth;
    const uint8_t *states; /* for the previous frame, else NULL */
    float *keys, *spread;
    ptrdiff_t stride;
    struct rect held; /* the pixels around it that may be used, counted from its first */
};

/* Of the moving pixels that take part. */
struct cell_summary {
    struct bounds bounds;
    bool full;  /* they are all of its pixels */
    bool rigid; /* they share one vector, and do not stretch */
};

/* What the instants so far add up to. */
struct film {
    float sums[PATCH_AREA][4];
    /* How often the current frame's own pixel did not show, and how often the previous frame's did.
     */
    float covered[PATCH_AREA], bared[PATCH_AREA];
    /* How often nothing showed, and the sum of those times: before the current frame, and after. */
    float holes[2][PATCH_AREA], hole_times[2][PATCH_AREA];
};

struct gathering {
    const float *colours[2]; /* each frame's pixel (-1, -1) */
    ptrdiff_t colour_stride;
    const float *across, *down; /* the patch's own vectors */
    ptrdiff_t stride;
    struct rect rect, frame;
    enum edge edge;
    float time;
    /* Where the canvas is empty, a pixel looks along its own vector. Unless it smears, it does so
     * only if that leaves the frame, and is otherwise a hole. */
    bool smears;
};

#define MOST_MOVERS 4

/* One surface that moves without turning or stretching, at one instant. The pointers are at what
 * lands on the patch's first pixel. */
struct mover_step {
    const float *keys; /* past KEY_NONE where the surface is not */
    const float *colours;
    float weights[4]; /* of a bilinear sample */
};

struct following {
    int movers, instants;
    ptrdiff_t key_stride, colour_stride;
    float times[MOST_INSTANTS];
    struct mover_step steps[MOST_INSTANTS][MOST_MOVERS];
};
