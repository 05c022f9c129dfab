/* What the steps of a velocity blur are told. docs/velocity.md explains the method. */

#define VELOCITY_INPUTS 14

/* All are floats, so that a shader can take them as they are. */
STRUCT(Velocity)
{
    float width, height;
    float open, close;           /* in frames; the current one is at 0 */
    float scale_x, scale_y;      /* from a map's values to pixels */
    float map_width, map_height; /* as it was given */
    float in_fractions;          /* 1 if its values are fractions of the picture */
    float has_gaps;              /* 1 if (-1, -1) in it meant that there is no vector */
    float rest;                  /* the value in it that meant no motion */
    float two_way;               /* 1 if a map's third and fourth channels lead to the next frame */
    float all_two_way;           /* and the same for the neighbouring frames' maps */
    float nearer;                /* 1 if more depth is nearer, and otherwise -1 */
    float far;                   /* the depth from which nothing was hit */
    float sky_follows;           /* 1 or 0 */
    float bright;                /* 1 if colours may pass 1, or fall below 0 */
    float linear;                /* 1 or 0 */
    float shrink;  /* from the frame to the level of aligned.h; 0 to trust the vectors */
    float coarser; /* from there to the size of the first search */
    float edge;    /* an enum edge */
};
