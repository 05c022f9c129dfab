/* Finds black bars. They stay as they are, and every other step sees a picture that ends where they
 * start. */

/* The bounds lie this far out on a side with no bar. */
#define NO_BAR 60000.0F

FUNCTION bool is_black(float luma)
{
    return luma < (flow.linear > 0.0F && flow.white == 0.0F ? BLACK_ROOT : BLACK_LUMA);
}

/* Returns the share of a column, or else of a row, that is lit in ONE and in OTHER. */
FUNCTION vec4 lit_shares(int line, bool of_column)
{
    vec2 lit = ZERO2;
    for (int i = 0; i < LINE_SAMPLES; i++) {
        int along = (2 * i + 1) * (of_column ? HEIGHT_OF(ONE) : WIDTH_OF(ONE)) / (2 * LINE_SAMPLES);
        int x = of_column ? line : along, y = of_column ? along : line;
        lit += vec2(!is_black(LUMA(ONE, x, y)), !is_black(LUMA(OTHER, x, y)));
    }
    return join(lit / FLOAT(LINE_SAMPLES), ZERO2);
}

FUNCTION vec2 to_level(vec2 at)
{
    return (at + 0.5F) / flow.scale - 0.5F;
}

/* Returns the picture's bounds inside the bars, in pixels of the frame. */
FUNCTION vec4 frame_bounds(void)
{
    return (READ(BOUNDS, 0, 0) + 0.5F) * flow.scale - 0.5F;
}

FUNCTION bool in_bounds(vec2 spot, float margin)
{
    vec4 bounds = READ(BOUNDS, 0, 0);
    return spot[0] >= bounds[0] - margin && spot[1] >= bounds[1] - margin &&
           spot[0] <= bounds[2] + margin && spot[1] <= bounds[3] + margin;
}

FUNCTION bool in_picture(vec2 spot)
{
    return in_level(spot) && in_bounds(spot, 0.5F);
}

/* Returns how far inside the picture's edge a place lies, which is negative outside. */
FUNCTION float depth_in_picture(vec2 spot)
{
    vec4 bounds = READ(BOUNDS, 0, 0);
    vec2 low = spot - vec2(max(bounds[0], 0.0F), max(bounds[1], 0.0F));
    vec2 high = vec2(min(bounds[2], flow.width - 1.0F), min(bounds[3], flow.height - 1.0F)) - spot;
    return min(min(low[0], low[1]), min(high[0], high[1])) + 0.5F;
}

FUNCTION float without_bars(int x, int y)
{
    vec4 bounds = READ(BOUNDS, 0, 0);
    return READ_ONE(ONE, clampi(x, INT(bounds[0]), INT(bounds[2])),
                    clampi(y, INT(bounds[1]), INT(bounds[3])));
}

/* Whether a pixel of the frame belongs to a bar. ONE has to be that frame. */
FUNCTION bool is_bar(int x, int y)
{
    vec2 spot = to_level(vec2(x, y));
    return !in_bounds(spot, 0.0F) && (!in_bounds(spot, 2.0F) || is_black(luma_of(READ(ONE, x, y))));
}

/* Clamps a place in the frame to the picture's bounds, widened to include `home`. */
FUNCTION vec2 off_the_bars(vec2 at, vec2 home)
{
    vec4 bounds = frame_bounds();
    return vec2(clampf(at[0], min(bounds[0], home[0]), max(bounds[2], home[0])),
                clampf(at[1], min(bounds[1], home[1]), max(bounds[3], home[1])));
}
