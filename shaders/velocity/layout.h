/* The steps of a velocity blur, their inputs, and how their results are stored. */

#define STEP_CAMERA 0
#define STEP_CELLS 1
#define STEP_BLOCKS 2
#define STEP_LAYERS 3
#define STEP_MATTE 4
#define STEP_HIDDEN 5 /* only on the CPU */
#define STEP_PEEL 6   /* this and the next only on a GPU */
#define STEP_STRETCH 7
#define STEP_EXPOSE 8
#define STEP_INSTANT 9 /* after an exposure of no length */
#define STEP_SMEAR 10
#define STEP_PREPARE 11
#define STEP_CALIBRATE 12
#define STEP_ALIGN 13 /* from here on, for what the vectors miss */
#define STEP_SEARCH 14
#define STEP_SETTLE 15
#define STEP_RESIDUAL 16
#define STEP_CORRECT 17

/* The roles of their inputs. Each pass has some of them. */
#define FRAME 0 /* colour, as are the next two */
#define PREVIOUS 1
#define NEXT 2
#define MAP 3 /* each frame's vectors, as stored */
#define PREVIOUS_MAP 4
#define EXPOSED 4 /* for the steps after STEP_EXPOSE, in its place */
#define NEXT_MAP 5
#define DEPTH 6
#define CAMERA 7 /* from here on, the results of the passes of those names */
#define CELLS 8
#define BLOCKS 9
#define LAYERS 10
#define MATTE 11
#define BETWEEN 12 /* the CPU's two passes of STEP_HIDDEN */
#define BEHIND 13
#define PEELED 12 /* a GPU's two, in their place */
#define STRETCHED 13
#define ALIGNED 8 /* the residual's steps, in place of those that they do not read */
#define SEARCHED 9
#define SETTLED 9
#define RESIDUAL 9

/* Motion is fitted in cells, summed up in blocks of cells, and rendered in tiles. */
#define CELL_SIDE 16
#define BLOCK_CELLS 8
#define TILE_SIDE 32
#define CELL_SURFACES 3
#define MAX_LAYERS 8

/* How many texels, side by side, hold one record. None is wider than the pixels that it is about,
 * so that they fit a texture if the frame does. */
#define CAMERA_TEXELS 5
#define CUTS_TEXEL 3
/* The two cuts, and 1 if another reading of the map fits better. Then that reading: its scales
 * along x and y, its rest value, and 1 if it is in fractions of the picture. */
#define CALIBRATION_TEXELS 2
#define SURFACE_TEXELS 5
#define CELL_TEXELS (1 + CELL_SURFACES * SURFACE_TEXELS)
#define LAYER_TEXELS 4
#define TILE_TEXELS (MAX_LAYERS * LAYER_TEXELS)

/* Patches of the residual's level lie this far apart. */
#define RESIDUAL_STRIDE 4
/* A GPU makes that level in squares of this side. */
#define ALIGNED_SIDE 8

/* A GPU peels and exposes a tile in strips of this many rows. */
#define STRIP_ROWS 8
/* STEP_PEEL writes the colours of three layers, and then this plane. */
#define STACK_PLANE 3
/* STEP_STRETCH gives each tile a slot. It has a margin of one pixel, so that a bilinear sample
 * stays within it, and after that a texel with a bit for each layer that is not empty. Each layer
 * has a plane for its colour, and further planes hold the covers of four layers each. */
#define SLOT_WIDTH (TILE_SIDE + 3)
#define SLOT_HEIGHT (TILE_SIDE + 2)
#define SLOT_PLANES (MAX_LAYERS + MAX_LAYERS / 4)
/* The bit after those of the layers: some layer's cover is not its alpha. */
#define TRANSLUCENT (1 << MAX_LAYERS)
