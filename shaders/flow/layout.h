/* The steps of estimating motion, and their inputs. docs/estimation.md explains the method. */

#define FLOW_LUMA 0
#define FLOW_COPY 1 /* only on the CPU */
#define FLOW_HALVE 2
#define FLOW_LINES 3
#define FLOW_BOUNDS 4
#define FLOW_UNBAR 5
#define FLOW_SEARCH 6
#define FLOW_SPREAD 7
#define FLOW_DENSIFY 8
#define FLOW_REFINE 9
#define FLOW_FILL 10
#define FLOW_JUDGE 11
#define FLOW_SURROUND 12
#define FLOW_VOTE 13
#define FLOW_MARK 14
#define FLOW_GROW 15
#define FLOW_UNPACK 16
#define FLOW_MIDDLE 17
#define FLOW_CALM 18
#define FLOW_BEND 19
#define FLOW_MEDIAN 20
#define FLOW_DISAGREE 21
#define FLOW_SOFTNESS 22
#define FLOW_BLOCKS 23
#define FLOW_WARP 24
#define FLOW_SOFTEN 25
#define FLOW_MERGE 26
#define FLOW_CELLS 27
#define FLOW_OCCLUDERS 28
#define FLOW_BORDER 29
#define FLOW_STRETCH 30
#define FLOW_EXPOSE 31
#define FLOW_PACK 32
#define FLOW_VECTORS 33
#define FLOW_WHEEL 34
/* A GPU does the first two parts of FLOW_SEARCH in passes of their own, on levels that search a
 * window. */
#define FLOW_GUESS 35
#define FLOW_WINDOW 36

/* The roles of the steps' inputs. A flow leads from each pixel of ONE to where it is in OTHER. */
#define ONE 0
#define OTHER 1
#define FLOW 2    /* the flow so far: a vector, and how badly the two frames agree along it */
#define REVERSE 3 /* a flow that should be about the opposite of FLOW */
#define COARSE 4  /* the flow of the next coarser level */
#define VERDICT 5 /* what FLOW_JUDGE found */
#define BOUNDS 6  /* what FLOW_BOUNDS found */
#define OVERLAY 7 /* a bit for each pixel of the frame: see overlay.h */
#define THIRD 8   /* the next frame, where OTHER is the previous one */
#define FLOW_INPUTS 9

/* Later steps reuse two of those slots. */
#define OCCLUDERS REVERSE /* for FLOW_EXPOSE: the motion of each cell's occluder */
#define GRID COARSE       /* what an earlier step found for each cell, block or texel */
#define OUTER_PAIR COARSE /* for FLOW_BEND: the packed pair beyond OTHER */

/* The texels of a verdict. */
#define VERDICT_LOST 0       /* for FLOW and REVERSE, 1 at a cut; then for each, 1 at a repeat */
#define VERDICT_BACKGROUND 1 /* the median vector, and then the greatest speed near the edge */
#define VERDICT_TEXELS 2

/* Patches overlap by half. */
#define PATCH_SIDE 8
#define PATCH_STRIDE 4
#define WIDEST_WINDOW 16 /* a search's reach to each side, in a level's pixels */
#define WINDOW_SIDE 4    /* the side of the square that tests an in-between frame's vector */

/* These three are sides in pixels of the finest level: of a texel of FLOW_MIDDLE, of the blocks
 * whose vectors an in-between frame overlaps, and of a texel of FLOW_BEND. */
#define MIDDLE_SIDE 2
#define BLOCK_SIDE 8
#define BEND_SIDE 8
/* An in-between frame may lose this many octaves of detail, from the finest on. */
#define SOFT_BANDS 3
#define CELL_SIDE 4        /* the side of an exposure's cells, in pixels of the finest level */
#define OVERLAY_SIDE 8     /* the side of an overlay's cells, in pixels of the frame */
#define SURROUND_CELLS 4   /* the side of a texel of FLOW_SURROUND, in an overlay's cells */
#define LONGEST_STRETCH 16 /* in pixels of the frame */

/* Every number of a packed pair is this if a cut lies between its frames. */
#define CUT_VECTOR 60000.0F
