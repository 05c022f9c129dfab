/* The settings of a lens blur's steps. All are floats, so that a shader can take the struct as a
 * uniform block. */

STRUCT(Lens)
{
    float width, height;    /* of the picture */
    float radius, focus;    /* the focus is in the depth's own units */
    float focus_x, focus_y; /* the pixel of FOCUS whose depth replaces `focus` */
    float disparity;        /* 1 if the depth is the inverse of a distance */
    float nearest;          /* the greatest disparity that the depth's format holds; 0 for floats */
    float blades, rotation; /* the rotation is in radians */
    float highlights;
    float level;
    float linear; /* 1 if the picture is in linear light */
    float edge;
};
