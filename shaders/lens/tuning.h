/* The tuning constants of the lens blur with depth. A length or a radius is in pixels of the
 * picture, and a colour is 1 at white, unless the comment says otherwise. layout.h has the sizes of
 * cells, levels and tables. */

/* Scaling a map to the picture (fit.h). */

/* A map's pixel weighs a sixteenth where its colour differs by this much. Lowering it makes the map
 * follow fainter edges. */
#define FIT_COLOUR 0.08F
/* A squared difference in colour counts as at most this. */
#define FIT_MAX_DIFFERENCE 4.0F
/* Every map pixel keeps up to this much weight for its colour, so that fine detail, which matches
 * nothing in the shrunken picture, goes by distance alone. */
#define FIT_FLOOR 1e-4F

/* Radii and light (scene.h). */

/* A pixel starts to take a neighbour's radius once that is lower by this much, and takes it fully
 * one pixel later. */
#define WIDENING_STEP 0.5F
/* A channel counts as clipped from this value, and fully so at 1. */
#define HIGHLIGHT_START 0.9F
/* With highlights=1, a clipped pixel gains this much of its light for each squared pixel of its
 * radius, up to this many times its light. */
#define HIGHLIGHT_PER_AREA 0.25F
#define HIGHLIGHT_GAIN 24.0F

/* Unmixing silhouettes (hidden.h). */

/* A pixel is on a further surface if its radius is higher by this share of the nearer one's
 * magnitude, plus this step. */
#define SURFACE_RADIUS_SHARE 0.4F
#define SURFACE_RADIUS_STEP 0.5F
/* The further surface is expected to have this share of a pixel that adjoins it, and this share of
 * one further in. The first is high because `widened` has moved the silhouette out by a pixel.
 * `unmix` tells the two apart by comparing with a half. */
#define EDGE_PRIOR 0.8F
#define INNER_PRIOR 0.08F
/* The prior weighs as much as this squared contrast between the two surfaces, plus this many times
 * the square of the colour that no blend explains. */
#define PRIOR_WEIGHT 0.002F
#define PRIOR_MISS_GAIN 50.0F
/* The further surface has at most this share of a pixel. */
#define MAX_SHOWN 0.99F
/* A pixel holds the light of a lamp behind if it is this many times brighter than both white and
 * the front surface, and that surface is itself below this value. */
#define GLARE 1.5F
/* A lamp's light is divided by the further surface's share, or by this if that is less. */
#define MIN_GLARE_SHARE 0.1F

/* Inpainting behind a blurred object (hidden.h). */

/* Only pixels whose radius is below this are inpainted, since hardly anything shows from behind the
 * others. */
#define SEE_THROUGH (-1.0F)
/* The background is looked for up to this many radii away. */
#define PAINT_REACH 1.6F
/* A line's weight is divided by a doubt. If it meets the background at both ends, that is the first
 * value plus their squared difference in colour. With one end it is the second. */
#define TWO_ENDED_DOUBT 0.1F
#define ONE_ENDED_DOUBT 0.5F

/* Bands and shapes (octaves.h, cells.h, gather.glsl). */

/* One band fades into the next over this share of the border's radius, to either side. Raising it
 * needs a larger OUTLINE_SIDE in layout.h. */
#define BAND_FADE 0.2F
/* Shrinking and enlarging are allowed to carry light this many pixels of the level past its
 * radius. */
#define LEVEL_SPREAD 3
/* These are subtracted from the square of a radius, in pixels of the level, to offset the blur that
 * the method adds: by a soft outline at full size, and by shrinking and enlarging on a level. */
#define PIXEL_SOFTNESS 0.15F
#define LEVEL_SOFTNESS 2.0F
/* The square of a radius keeps at least this share through that subtraction. */
#define MIN_SHARPENED_SQUARE 0.5F
