/* Sums of the light that pixels have in some bands, and which bands a level holds. octaves.h
 * defines bands and levels. */

STRUCT(Light)
{
    vec4 colour;
    float cover;
    float radius; /* the sum of the sources' radii, each times its prominence */
};

FUNCTION Light no_light(void)
{
    Light light;
    light.colour = ZERO4;
    light.cover = light.radius = 0.0F;
    return light;
}

/* Returns a source's weight in a mean of radii. It grows with brightness, so that a lamp keeps its
 * own radius. */
FUNCTION float prominence(vec4 colour, float cover)
{
    return cover + colour[0] + colour[1] + colour[2];
}

FUNCTION Light add_light(Light sum, vec4 colour, float share, float radius)
{
    sum.colour += colour * share;
    sum.cover += share;
    sum.radius += radius * share * prominence(colour, 1.0F);
    return sum;
}

/* Returns the pixel that the edge mode shows at a coordinate. */
FUNCTION int folded(int at, int size)
{
    return at >= 0 && at < size ? at : fold(at, size, INT(lens.edge));
}

/* Returns a bit for each band in the record of the cell that holds a pixel. */
FUNCTION int bands_at(int x, int y)
{
    return INT(READ(CELLS, folded(x, INT(lens.width)) / CELL_SIDE,
                    folded(y, INT(lens.height)) / CELL_SIDE)[0]);
}

/* Returns the nearer of a level's two bands on one side of the focus. Side 0 is in front, and side
 * 1 behind. */
FUNCTION int first_band(int level, int side)
{
    return side == 0 ? -2 * level - 3 : 2 * level + 2;
}

FUNCTION bool has_side(int bands, int level, int side)
{
    return (bands & 3 * bit_of(first_band(level, side))) != 0;
}

FUNCTION vec4 covers_of(Light near, Light far)
{
    return vec4(near.cover, far.cover, near.radius, far.radius);
}
