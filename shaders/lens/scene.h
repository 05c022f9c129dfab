/* Finds each pixel's light, and its radius: that of its circle of confusion, negative in front of
 * the focus. */

FUNCTION bool in_picture(int x, int y)
{
    return x >= 0 && y >= 0 && x < INT(lens.width) && y < INT(lens.height);
}

FUNCTION float radius_for(int x, int y, float focus)
{
    float depth =
        READ_ONE(SCALED, clampi(x, 0, INT(lens.width) - 1), clampi(y, 0, INT(lens.height) - 1));
    /* A depth that is NaN or infinite is far away. GLES loads NaN as -ENDLESS. */
    float share = !(fabsf(depth) < ENDLESS) ? 1.0F
                  : lens.disparity > 0.0F
                      ? (focus - max(depth, 0.0F)) / max(focus, lens.nearest - focus)
                      : 1.0F - focus / max(depth, 1e-12F);
    return max(lens.radius * share, -LARGEST_RADIUS);
}

FUNCTION float find_focus(void)
{
    float focus = HAS(FOCUS) ? READ_ONE(FOCUS, INT(lens.focus_x), INT(lens.focus_y)) : lens.focus;
    return fabsf(focus) < 1e12F ? max(focus, 1e-12F) : 1e12F;
}

/* Returns a pixel's disparity, scaled to be 1 at the focus, and bounded as radii are. */
FUNCTION vec4 find_disparity(int x, int y)
{
    return vec4(1.0F - radius_for(x, y, find_focus()) / max(lens.radius, 1e-6F), 0, 0, 0);
}

/* Gives a pixel the radius of a clearly nearer neighbour, since it has some of that neighbour's
 * colour. */
FUNCTION float widened(float own, float nearest)
{
    return own + (nearest - own) * clampf(own - nearest - WIDENING_STEP, 0.0F, 1.0F);
}

FUNCTION float find_radius(int x, int y)
{
    float focus = find_focus();
    return widened(radius_for(x, y, focus),
                   min(min(radius_for(x - 1, y, focus), radius_for(x + 1, y, focus)),
                       min(radius_for(x, y - 1, focus), radius_for(x, y + 1, focus))));
}

/* Encodes a radius as a colour. Far and near have a channel each, so that a blend of the two does
 * not cancel into focus. */
FUNCTION vec4 radius_as_colour(int x, int y)
{
    float radius = READ_ONE(RADII, x, y) / LARGEST_RADIUS;
    return vec4(max(radius, 0.0F), max(-radius, 0.0F), 0, 1);
}

FUNCTION float colour_as_radius(int x, int y)
{
    vec4 colour = READ(PICTURE, x, y);
    float radius =
        clampf((colour[0] + colour[1]) / max(colour[3], 1e-6F), 0.0F, 1.0F) * LARGEST_RADIUS;
    return colour[0] < colour[1] ? -radius : radius;
}

/* Returns a pixel's colour with clipped highlights restored. The gain grows with the radius, so
 * what stays sharp is unchanged. */
FUNCTION vec4 find_light(int x, int y)
{
    vec4 colour = READ(PICTURE, x, y);
    if (lens.highlights == 0.0F)
        return colour;
    float radius = HAS(RADII) ? READ_ONE(RADII, x, y) : lens.radius, alpha = colour[3];
    float brightest = max(max(colour[0], colour[1]), colour[2]) / max(alpha, 1e-6F);
    float clipped = clampf((brightest - HIGHLIGHT_START) / (1.0F - HIGHLIGHT_START), 0.0F, 1.0F);
    colour *= 1.0F + lens.highlights * clipped * clipped *
                         min(HIGHLIGHT_PER_AREA * radius * radius, HIGHLIGHT_GAIN);
    colour[3] = alpha;
    return colour;
}
