/* The steps of a lens blur with depth, and their inputs. docs/lens.md explains the method. */

#define LENS_FIT 0
#define LENS_RADII 1
#define LENS_LIGHT 2
#define LENS_MATTE 3  /* only on the CPU */
#define LENS_HIDDEN 4 /* only on the CPU */
#define LENS_CELLS 5
#define LENS_NEARBY 6
#define LENS_SPLIT 7
#define LENS_SPREAD 8
#define LENS_COMPOSE 9
/* After a motion blur the radii have to be blurred like the picture. These two steps turn them into
 * a colour for that, and back. */
#define LENS_TO_COLOUR 10
#define LENS_FROM_COLOUR 11
/* A small depth is enlarged as a disparity, since the sky would swamp any blend of distances. */
#define LENS_DISPARITY 12
/* Only a GPU has these two. The first does the work of LENS_MATTE and LENS_HIDDEN. */
#define LENS_SURFACES 13
#define LENS_OUTLINES 14

/* The roles of the steps' inputs. Those before RADII may be any picture, and the rest are results
 * of steps. */
#define PICTURE 0
#define SCALED 1 /* a map, or the picture at a map's size */
#define FOCUS 2  /* the depth, of which one pixel is read */
#define GUIDE 3
#define RADII 4 /* negative in front of the focus */
#define LIGHT 5
#define MATTE 6
#define HIDDEN 7   /* the hidden colour, where the matte is not 0 */
#define OUTLINES 7 /* takes HIDDEN's slot on a GPU */
#define CELLS 8    /* see cells.h */
#define LEVEL 9    /* the first level; the next two slots hold the others */
#define SURFACES 12
#define LENS_INPUTS 13

#define CELL_SIDE 32
/* A pixel of a level is three texels: the near light, the far light, and their covers. The CPU
 * keeps them in a column, and a GPU in three pictures, one below the other, so that it can filter
 * them. */
#define LEVEL_TEXELS 3
#define LEVELS 3
#define LARGEST_RADIUS 256.0F
/* LENS_FIT reads this many pixels of a map to either side. */
#define FIT_REACH 4
/* A GPU's workgroup writes a square of pixels with the first side, or in LENS_COMPOSE the
 * second. */
#define BLOCK_SIDE 8
#define COMPOSED_SIDE 16
/* LENS_OUTLINES writes three squares of offsets around 0, one below the other: for the shape in
 * front of the focus, for a disc, and for the shape behind. A texel holds its own offset and the
 * next three to the right. No band reaches further than 38 pixels of its level. */
#define OUTLINE_SIDE 83
