/* Reads the frames and their maps.
 *
 * At time t, the point now at x lies at x + t a + t t b. A "motion" is a vec4 of a vector and b.
 * The vector is what a map holds: a if the map leads both ways, and otherwise a - b, the
 * displacement since the previous frame. Positions count from the centre of the first pixel. */

/* A component past this means "unknown" in a .flo file. */
#define UNKNOWN_VECTOR 1e9F
/* Depths are clamped to this magnitude. */
#define DEEPEST 1e12F

FUNCTION int frame_width(void)
{
    return INT(velocity.width);
}

FUNCTION int frame_height(void)
{
    return INT(velocity.height);
}

FUNCTION int clamp_column(int x)
{
    return clampi(x, 0, frame_width() - 1);
}

FUNCTION int clamp_row(int y)
{
    return clampi(y, 0, frame_height() - 1);
}

FUNCTION bool in_frame(vec2 at)
{
    return at[0] >= -0.5F && at[1] >= -0.5F && at[0] < velocity.width - 0.5F &&
           at[1] < velocity.height - 0.5F;
}

/* Returns how far from the current frame the shutter reaches, in frames. */
FUNCTION float longest_time(void)
{
    return max(fabsf(velocity.open), fabsf(velocity.close));
}

FUNCTION float instant_time(int instant, int instants)
{
    return velocity.open +
           (velocity.close - velocity.open) * (FLOAT(instant) + 0.5F) / FLOAT(instants);
}

FUNCTION vec2 to_pixels(vec2 stored)
{
    vec2 moved = stored * vec2(velocity.scale_x, velocity.scale_y);
    float size = max_norm(moved);
    bool known = fabsf(stored[0]) <= UNKNOWN_VECTOR && fabsf(stored[1]) <= UNKNOWN_VECTOR;
    return !known ? ZERO2 : size > LONGEST_VECTOR ? moved * (LONGEST_VECTOR / size) : moved;
}

FUNCTION vec4 stored_motion(vec4 stored, float two_way)
{
    vec2 since = to_pixels(xy(stored)), until = two_way > 0.0F ? to_pixels(zw(stored)) : since;
    return join(until + since, until - since) * 0.5F;
}

/* Returns a motion's velocity at time 0, which is a. */
FUNCTION vec2 speed_of(vec4 motion)
{
    return xy(motion) + zw(motion) * (1.0F - velocity.two_way);
}

/* Returns a pixel's depth, signed so that more is nearer, or 0 if there is no depth. */
FUNCTION float nearness_at(int x, int y)
{
    return HAS(DEPTH) ? velocity.nearer * clampf(READ_ONE(DEPTH, x, y), -DEEPEST, DEEPEST) : 0.0F;
}

FUNCTION bool is_sky(float nearness)
{
    return HAS(DEPTH) && nearness <= velocity.nearer * velocity.far;
}

/* Reads the previous (-1), current (0) or next (1) frame. It branches, since a shader cannot index
 * its inputs by a variable. */
FUNCTION vec4 frame_texel(int frame, int x, int y)
{
    int column = clamp_column(x), row = clamp_row(y);
    return frame == 0  ? READ(FRAME, column, row)
           : frame > 0 ? READ(NEXT, column, row)
                       : READ(PREVIOUS, column, row);
}

FUNCTION vec4 frame_sample(int frame, vec2 at)
{
    return frame == 0 ? SAMPLE(FRAME, at) : frame > 0 ? SAMPLE(NEXT, at) : SAMPLE(PREVIOUS, at);
}

/* Clamps a colour to the range that the output has. */
FUNCTION vec4 in_range(vec4 colour)
{
    return velocity.bright > 0.0F ? colour : max4(min4(colour, vec4(1, 1, 1, 1)), ZERO4);
}

FUNCTION bool has_frame(int frame)
{
    return frame < 0 ? HAS(PREVIOUS) : HAS(NEXT);
}

/* Whether a neighbouring frame, which must be present, has a map. ALL_MAPPED compiles out the
 * fallbacks for a missing one. */
FUNCTION bool has_map(int frame)
{
    return ALL_MAPPED != 0 ? true : frame < 0 ? HAS(PREVIOUS_MAP) : HAS(NEXT_MAP);
}

/* Returns the motion in a neighbouring frame's own map, at the pixel nearest to `at`. */
FUNCTION vec4 neighbour_motion(int frame, vec2 at)
{
    int x = clamp_column(round_int(at[0])), y = clamp_row(round_int(at[1]));
    return stored_motion(frame < 0 ? READ(PREVIOUS_MAP, x, y) : READ(NEXT_MAP, x, y),
                         velocity.all_two_way);
}

/* Returns the displacement from a point to its place in the previous (-1) or the next (1) frame. */
FUNCTION vec2 step_to(int frame, vec4 motion)
{
    return speed_of(motion) * FLOAT(frame) + zw(motion);
}

FUNCTION float largest_channel(vec4 colour)
{
    return max(max_norm(xy(colour)), max_norm(zw(colour)));
}

/* Whether a neighbouring frame shows at `at` what the current one shows at (x, y). */
FUNCTION bool colours_match(int x, int y, int frame, vec2 at)
{
    vec4 own = frame_texel(0, x, y);
    float contrast = max(largest_channel(frame_texel(0, x + 1, y) - frame_texel(0, x - 1, y)),
                         largest_channel(frame_texel(0, x, y + 1) - frame_texel(0, x, y - 1)));
    float value = max(max(own[0], own[1]), own[2]);
    return largest_channel(frame_sample(frame, at) - own) <=
           MATCH_TOLERANCE + MATCH_SHARE * value + MATCH_CONTRAST * contrast;
}
