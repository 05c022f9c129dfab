/* Surfaces, and how they are stored and merged. A surface is a set of pixels whose motion is an
 * affine function of their position. */

STRUCT(Surface)
{
    float weight;
    vec2 centre;
    vec4 spread;               /* the covariance of the positions: xx, xy, yy */
    vec4 motion, per_x, per_y; /* the motion at the centre, and its derivatives */
    float nearness;            /* the mean over its pixels */
    vec2 range;                /* the range of its inner pixels' nearness; empty if it has none */
};

FUNCTION Surface no_surface(void)
{
    Surface none;
    none.weight = none.nearness = 0.0F;
    none.centre = ZERO2;
    none.spread = none.motion = none.per_x = none.per_y = ZERO4;
    none.range = vec2(ENDLESS, -ENDLESS);
    return none;
}

/* In a cell the weight is a whole number and the spread is below this bound, so the two are packed
 * into one float. */
#define PAST_SPREAD (FLOAT(CELL_SIDE) * FLOAT(CELL_SIDE) / 2.0F)

FUNCTION vec4 surface_texel(Surface surface, int index)
{
    vec4 spread =
        surface.spread + vec4(1.0F + surface.weight * PAST_SPREAD, 0, 0, surface.nearness);
    return index == 0   ? join(surface.centre, surface.range)
           : index == 1 ? spread
           : index == 2 ? surface.motion
           : index == 3 ? surface.per_x
                        : surface.per_y;
}

FUNCTION Surface read_surface(int column, int row, int index)
{
    int x = column * CELL_TEXELS + 1 + index * SURFACE_TEXELS;
    vec4 spread = READ(CELLS, x + 1, row);
    Surface surface;
    surface.centre = xy(READ(CELLS, x, row));
    surface.range = zw(READ(CELLS, x, row));
    surface.weight = floorf(spread[0] / PAST_SPREAD);
    surface.nearness = spread[3];
    surface.spread = spread - vec4(1.0F + surface.weight * PAST_SPREAD, 0, 0, surface.nearness);
    surface.motion = READ(CELLS, x + 2, row);
    surface.per_x = READ(CELLS, x + 3, row);
    surface.per_y = READ(CELLS, x + 4, row);
    return surface;
}

FUNCTION vec4 surface_motion(Surface surface, vec2 at)
{
    vec2 from = at - surface.centre;
    return surface.motion + surface.per_x * from[0] + surface.per_y * from[1];
}

/* Returns how far a vector of this size may be from a fit, in pixels a frame. */
FUNCTION float tolerance(vec2 vector)
{
    return FIT_PIXELS / max(longest_time(), MIN_FIT_TIME) + FIT_SHARE * max_norm(vector);
}

FUNCTION int cell_columns(void)
{
    return (frame_width() + CELL_SIDE - 1) / CELL_SIDE;
}

FUNCTION int cell_rows(void)
{
    return (frame_height() + CELL_SIDE - 1) / CELL_SIDE;
}

FUNCTION float noisy_tolerance(Camera camera, vec2 vector)
{
    return tolerance(vector) + NOISE_MARGIN * camera.noise;
}

/* Solves for a surface's slopes, given the covariances of its motion with x and with y. */
FUNCTION Surface with_slopes(Surface surface, vec4 with_x, vec4 with_y)
{
    float xx = surface.spread[0] + RIDGE, mixed = surface.spread[1], yy = surface.spread[2] + RIDGE;
    float area = 1.0F / max(xx * yy - mixed * mixed, RIDGE * RIDGE);
    surface.per_x = (with_x * yy - with_y * mixed) * area;
    surface.per_y = (with_y * xx - with_x * mixed) * area;
    return surface;
}

/* Returns the least-squares fit to the pixels of both surfaces. */
FUNCTION Surface merged(Surface a, Surface b)
{
    Surface both;
    both.weight = a.weight + b.weight;
    float q = b.weight / both.weight, p = 1.0F - q;
    vec2 apart = b.centre - a.centre;
    vec4 differs = b.motion - a.motion;
    both.centre = a.centre + apart * q;
    both.motion = a.motion + differs * q;
    /* A surface with no inner pixels has an unreliable depth, so the other's is used. */
    bool a_is_thin = a.range[0] > a.range[1], b_is_thin = b.range[0] > b.range[1];
    both.nearness = a_is_thin == b_is_thin ? a.nearness + (b.nearness - a.nearness) * q
                    : a_is_thin            ? b.nearness
                                           : a.nearness;
    both.range = vec2(min(a.range[0], b.range[0]), max(a.range[1], b.range[1]));
    both.spread = a.spread * p + b.spread * q +
                  vec4(apart[0] * apart[0], apart[0] * apart[1], apart[1] * apart[1], 0) * (p * q);
    vec4 of_a = (a.spread + vec4(RIDGE, 0, RIDGE, 0)) * p;
    vec4 of_b = (b.spread + vec4(RIDGE, 0, RIDGE, 0)) * q;
    return with_slopes(both,
                       a.per_x * of_a[0] + a.per_y * of_a[1] + b.per_x * of_b[0] +
                           b.per_y * of_b[1] + differs * (apart[0] * p * q),
                       a.per_x * of_a[1] + a.per_y * of_a[2] + b.per_x * of_b[1] +
                           b.per_y * of_b[2] + differs * (apart[1] * p * q));
}

/* Returns the mean square by which a fit misses the pixels of a part. */
FUNCTION float misfit(Surface fit, Surface part)
{
    vec2 across = xy(fit.per_x - part.per_x), down = xy(fit.per_y - part.per_y);
    return square(xy(surface_motion(fit, part.centre) - part.motion)) +
           square(across) * (part.spread[0] + 1.0F) + 2.0F * dot2(across, down) * part.spread[1] +
           square(down) * (part.spread[2] + 1.0F);
}

/* Returns the rotation in a motion's slopes, in radians a frame, for small turns. */
FUNCTION float spin_of(vec4 per_x, vec4 per_y)
{
    return clampf((per_x[1] - per_y[0]) / 2.0F, -1.0F, 1.0F);
}

/* Returns a point's displacement at time t. A parabola through three points of a circle is too slow
 * in the middle, which the cubic term corrects. Past the neighbouring frames the path is
 * straight. */
FUNCTION vec2 moved_by(vec4 motion, float spin, float t)
{
    float near = clampf(t, -1.0F, 1.0F), cubic = spin * (near - near * near * near) / 3.0F;
    return speed_of(motion) * t + zw(motion) * (t * near) + vec2(motion[3], -motion[2]) * cubic;
}
