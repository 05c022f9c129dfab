/* The steps of a velocity blur, their inputs, and how their results are stored. A record is what a
 * step finds about one cell, block, tile or frame. docs/velocity.md explains the method. */

#define STEP_CAMERA 0
#define STEP_CELLS 1
#define STEP_BLOCKS 2
#define STEP_LAYERS 3
#define STEP_MATTE 4
#define STEP_HIDDEN 5 /* only on the CPU */
#define STEP_PEEL 6   /* only on a GPU, as is the next */
#define STEP_STRETCH 7
#define STEP_EXPOSE 8
#define STEP_INSTANT 9 /* after an exposure of no length */
#define STEP_SMEAR 10
#define STEP_PREPARE 11
#define STEP_CALIBRATE 12
#define STEP_ALIGN 13 /* this and the rest find the residual: see aligned.h */
#define STEP_SEARCH 14
#define STEP_SETTLE 15
#define STEP_RESIDUAL 16
#define STEP_CORRECT 17

/* The roles of the steps' inputs. A role is a slot, and steps that never need both share one
 * between two names. */
#define FRAME 0 /* the current frame's colour; the next two are its neighbours' */
#define PREVIOUS 1
#define NEXT 2
#define MAP 3 /* the current frame's vectors, as stored */
#define PREVIOUS_MAP 4
#define EXPOSED 4 /* the exposure, for the steps after STEP_EXPOSE */
#define NEXT_MAP 5
#define DEPTH 6
#define CAMERA 7 /* this and the rest are the results of the steps of those names */
#define CELLS 8
#define BLOCKS 9
#define LAYERS 10
#define MATTE 11
#define BETWEEN 12 /* this and the next are the CPU's two passes of STEP_HIDDEN */
#define BEHIND 13
#define PEELED 12 /* this and the next replace those two on a GPU */
#define STRETCHED 13
#define ALIGNED 8 /* this and the rest are read only by the residual's steps */
#define SEARCHED 9
#define SETTLED 9
#define RESIDUAL 9

/* Motion is fitted in cells, summed up in blocks of cells, and rendered in tiles. */
#define CELL_SIDE 16
#define BLOCK_CELLS 8
#define TILE_SIDE 32
#define CELL_SURFACES 3
#define MAX_LAYERS 8

/* A record takes this many texels, side by side. None is wider than the pixels that it describes,
 * so the records fit a texture if the frame does. */
#define CAMERA_TEXELS 5
#define CUTS_TEXEL 3
/* The calibration's first texel holds the two cuts, and 1 if another reading of the map fits
 * better. The second holds that reading: its scales along x and y, its rest value (-1 if
 * unchanged), and 1 if it is in fractions of the picture. */
#define CALIBRATION_TEXELS 2
#define SURFACE_TEXELS 5
#define CELL_TEXELS (1 + CELL_SURFACES * SURFACE_TEXELS)
#define LAYER_TEXELS 4
#define TILE_TEXELS (MAX_LAYERS * LAYER_TEXELS)

/* Patches of the aligned level lie this many of its pixels apart. */
#define RESIDUAL_STRIDE 4
/* A GPU's workgroup makes a square of the aligned level with this side. */
#define ALIGNED_SIDE 8

/* A GPU peels and exposes a tile in strips of this many rows. */
#define STRIP_ROWS 8
/* STEP_PEEL writes the colours of three layers to planes 0 to 2, and their numbers to this one. */
#define STACK_PLANE 3
/* STEP_STRETCH gives each tile a slot. It has a margin of one pixel, so that a bilinear sample
 * stays within it, and after that a texel with a bit for each layer that is not empty. Each layer
 * has a plane for its colour, and further planes hold the covers of four layers each. */
#define SLOT_WIDTH (TILE_SIDE + 3)
#define SLOT_HEIGHT (TILE_SIDE + 2)
#define SLOT_PLANES (MAX_LAYERS + MAX_LAYERS / 4)
/* This bit follows those of the layers. It is set if some layer's cover differs from its alpha. */
#define TRANSLUCENT (1 << MAX_LAYERS)
