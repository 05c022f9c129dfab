/* Reading the frames and their maps.
 *
 * At time t, what is now at x lies at x + t a + t t b. A motion is a vector and b. The vector is
 * what a map holds: a if the map leads both ways, and otherwise a - b, the way from the previous
 * frame. Positions count from the centre of the first pixel. */

/* A component past this means "unknown" in a .flo file. */
#define UNKNOWN_VECTOR 1e9F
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

/* How far from the current frame the shutter reaches. */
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

FUNCTION vec2 speed_of(vec4 motion)
{
    return xy(motion) + zw(motion) * (1.0F - velocity.two_way);
}

/* More is nearer. */
FUNCTION float nearness_at(int x, int y)
{
    return HAS(DEPTH) ? velocity.nearer * clampf(READ_ONE(DEPTH, x, y), -DEEPEST, DEEPEST) : 0.0F;
}

FUNCTION bool is_sky(float nearness)
{
    return HAS(DEPTH) && nearness <= velocity.nearer * velocity.far;
}

/* A frame is -1, 0 or 1. A shader cannot choose an input by a variable. */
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

/* A sum of light, brought into the range that the output has. */
FUNCTION vec4 in_range(vec4 colour)
{
    return velocity.bright > 0.0F ? colour : max4(min4(colour, vec4(1, 1, 1, 1)), ZERO4);
}

FUNCTION bool has_frame(int frame)
{
    return frame < 0 ? HAS(PREVIOUS) : HAS(NEXT);
}

/* Of a frame that is there. A shader is compiled without the ways round a missing map if it can be.
 */
FUNCTION bool has_map(int frame)
{
    return ALL_MAPPED != 0 ? true : frame < 0 ? HAS(PREVIOUS_MAP) : HAS(NEXT_MAP);
}

/* `at` is in the frame. */
FUNCTION vec4 neighbour_motion(int frame, vec2 at)
{
    int x = clamp_column(round_int(at[0])), y = clamp_row(round_int(at[1]));
    return stored_motion(frame < 0 ? READ(PREVIOUS_MAP, x, y) : READ(NEXT_MAP, x, y),
                         velocity.all_two_way);
}

/* How far a point has moved in the frame before this one, or will in the next. */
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
