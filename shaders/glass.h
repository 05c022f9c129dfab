/* The settings of a glass or displacement pass. Lengths are in pixels. */

STRUCT(Glass)
{
    vec4 inverse_ior; /* 1 / the refractive index of red, green, blue, and green again for alpha */
    vec2 light;       /* the unit vector towards the light */
    float bevel;      /* the rim's width, which is never 0 */
    float thickness;  /* the height of the rim's rise */
    float shine;      /* how much white the brightest part of the rim gets */
    float blend;      /* how far outside its outline a pane adds to another: see add_pane */
    float reach;      /* no ray lands further than this from where it enters */
};

/* Panes always blend by at least this much, so that distances are known a little way outside
 * them. */
#define MIN_BLEND 1.0F
/* The blend that just closes a gap of 1. Two panes meet across a gap of 2 - 2^(3/4) times the
 * blend. */
#define BLEND_PER_GAP 3.1426F

/* The kinds of field that give a displacement its offsets. */
#define FIELD_MAP 0      /* the second input's vectors */
#define FIELD_DISTANCE 1 /* glass, whose outline is in the second input: see distance.h */
#define FIELD_REGIONS 2  /* glass in the shape of regions, laid over the second input */
