/* The light of a pixel that lies in some bands. */

STRUCT(Light)
{
    vec4 colour;
    float cover;
    float radius; /* of a source, times its prominence */
};

FUNCTION Light no_light(void)
{
    Light light;
    light.colour = ZERO4;
    light.cover = light.radius = 0.0F;
    return light;
}

/* Where two radii meet in one source, a lamp keeps its own. */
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

/* Which pixel the edge mode shows. */
FUNCTION int folded(int at, int size)
{
    return at >= 0 && at < size ? at : fold(at, size, INT(lens.edge));
}

FUNCTION int bands_at(int x, int y)
{
    return INT(READ(CELLS, folded(x, INT(lens.width)) / CELL_SIDE,
                    folded(y, INT(lens.height)) / CELL_SIDE)[0]);
}

/* The nearer of a level's two bands on one side of the focus: 0 is the near side, and 1 the far
 * one. */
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
