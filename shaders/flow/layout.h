/* The steps of estimating motion, and their inputs. docs/video.md explains the method. */

#define FLOW_FEATURES 0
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
#define FLOW_MIDDLE 12
#define FLOW_WARP 13
#define FLOW_MERGE 14
#define FLOW_CELLS 15
#define FLOW_PASSING 16
#define FLOW_STRETCH 17
#define FLOW_EXPOSE 18
#define FLOW_VECTORS 19
#define FLOW_WHEEL 20
/* A GPU does the first two parts of FLOW_SEARCH in passes of their own, where there is a window. */
#define FLOW_GUESS 21
#define FLOW_WINDOW 22

/* The roles of their inputs. A flow leads from each pixel of ONE to where it is in OTHER. */
#define ONE 0
#define OTHER 1
#define FLOW 2    /* as far as it is known: a vector, and how badly the two frames agree along it */
#define REVERSE 3 /* a flow that should be about its opposite */
#define COARSE 4  /* the flow of the level above */
#define VERDICT 5 /* what FLOW_JUDGE found */
#define BOUNDS 6  /* what FLOW_BOUNDS found */
#define FLOW_INPUTS 7

/* Patches overlap by half. */
#define PATCH_SIDE 8
#define PATCH_STRIDE 4

/* In pixels of the finest level, and of the frame. */
#define CELL_SIDE 4
#define LONGEST_STRETCH 16
