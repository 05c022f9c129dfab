/* The settings of a velocity blur's steps. docs/velocity.md explains the method. */

#define VELOCITY_INPUTS 14

/* All members are floats, so that a shader can take the struct as a uniform block. */
STRUCT(Velocity)
{
    float width, height;
    float open, close;           /* the shutter's times, in frames after the current one */
    float scale_x, scale_y;      /* from a map's values to pixels */
    float map_width, map_height; /* the map's size before it was enlarged */
    float in_fractions;          /* 1 if the map's values are fractions of the picture */
    float has_gaps;              /* 1 if (-1, -1) in the map means that there is no vector */
    float rest;                  /* the value in the map that means no motion */
    float two_way;               /* 1 if a map's third and fourth channels lead to the next frame */
    float all_two_way;           /* 1 if that holds for the neighbouring frames' maps too */
    float nearer;                /* 1 if more depth is nearer, and otherwise -1 */
    float far;                   /* the depth at which the sky starts */
    float sky_follows;           /* 1 if the sky moves with the camera's turn */
    float bright;                /* 1 if colours may pass 1, or fall below 0 */
    float linear;                /* 1 if colours are in linear light */
    float shrink;                /* the frame's size over the aligned level's; 0 for no residual */
    float coarser;               /* the aligned level's size over that of the search step */
    float edge;                  /* an enum edge */
};
