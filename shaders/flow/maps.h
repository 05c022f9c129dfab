/* Merges two flows into one map, and converts flows to and from the images that clients hold. */

/* Returns the mean error of five pixels moved at `speed`, in the better of the neighbouring frames
 * that are not `lost`. */
FUNCTION float error_of_speed(int x, int y, vec2 speed, vec2 lost)
{
    vec2 errors = lost;
    for (int i = 0; i < ROLLED(5); i++) {
        vec2 at = vec2(x, y) + (i < 4 ? ring(i) : ZERO2);
        float own = LUMA(ONE, INT(at[0]), INT(at[1]));
        errors += vec2(fabsf(other_luma(at + speed * flow.side) - own),
                       HAS(THIRD) ? fabsf(third_luma(at + speed) - own) : 1.0F) /
                  5.0F;
    }
    return min(errors[0], errors[1]);
}

/* Returns a pixel's displacement since the previous frame, and that until the next. Where the two
 * disagree, one of those frames hides the pixel, and the flow to the other stands for both. Where
 * neither matches, both are shortened. */
FUNCTION vec4 merge(int x, int y)
{
    vec2 at = vec2(x, y);
    vec4 there = around_flow(x, y), back = HAS(REVERSE) ? around_reverse(x, y) : ZERO4;
    vec2 first = xy(there), second = xy(back), errors = vec2(there[2], back[2]);
    errors = vec2(in_picture(at + first) ? errors[0] : MERGE_OUTSIDE,
                  in_picture(at + second) ? errors[1] : MERGE_OUTSIDE);
    vec4 verdict = READ(VERDICT, VERDICT_LOST, 0);
    vec2 lost = xy(verdict) + zw(verdict);
    if (flow.three_frames == 0.0F)
        lost = vec2(verdict[0], 1);
    vec2 since = first * flow.side, until = second;
    if (lost[0] + lost[1] > 0.0F ||
        norm(since - until) > MERGE_SLACK + MERGE_SHARE * min(norm(since), norm(until))) {
        float own = lost[0] > 0.0F
                        ? 0.0F
                        : to_the_fourth(errors[1] + MERGE_NOISE + MERGE_LENGTH * norm(second));
        float other = lost[1] > 0.0F
                          ? 0.0F
                          : to_the_fourth(errors[0] + MERGE_NOISE + MERGE_LENGTH * norm(first));
        since = until = (since * own + until * other) / max(own + other, 1e-20F);
    }
    float error = min(errors[0] + lost[0], errors[1] + lost[1]);
    /* Beside something with strong edges, such as an overlay, the flows are often that thing's. So
     * the motion one step along the background's path is tried too, on whichever side moves more
     * like the background. */
    vec2 background = xy(READ(VERDICT, VERDICT_BACKGROUND, 0));
    if (error > RETRY_ERROR && norm(since - background) > MERGE_SLACK) {
        vec2 ahead = HAS(REVERSE) ? xy(reverse_at(at + background))
                                  : xy(flow_at(at - background * flow.side)) * flow.side;
        vec2 behind = xy(flow_at(at + background * flow.side)) * flow.side;
        vec2 other = square(ahead - background) < square(behind - background) ? ahead : behind;
        if (error_of_speed(x, y, other, lost) + RETRY_ERROR <
            RETRY_SHARE * error_of_speed(x, y, since, lost))
            return join(other, other);
    }
    return join(since, until) * clampf(LOST_SLOPE - LOST_SLOPE * error / LOST_ERROR, 0.0F, 1.0F);
}

/* Packs both flows of a pair, in the frame's own pixels: from the earlier frame, and back to it. */
FUNCTION vec4 pack(int x, int y)
{
    return is_cut() ? ZERO4 + CUT_VECTOR
                    : join(xy(READ(FLOW, x, y)), xy(READ(REVERSE, x, y))) * flow.scale;
}

/* Unpacks one flow of a packed pair. A client gave the pair, so it may hold any numbers at all. */
FUNCTION vec4 unpack(int x, int y)
{
    vec4 both = READ(FLOW, x, y);
    vec2 vector = flow.side > 0.0F ? xy(both) : zw(both);
    if (!(fabsf(vector[0]) < CUT_VECTOR / 2.0F && fabsf(vector[1]) < CUT_VECTOR / 2.0F))
        return vec4(0, 0, 1, 0);
    vector /= flow.scale;
    return join(
        vector,
        vec2(in_level(vec2(x, y) + vector) ? fabsf(difference_along(x, y, vector)) : 0.0F, 0));
}

/* Returns a pixel's displacement since the previous frame, in the frame's own pixels. */
FUNCTION vec2 enlarge(int x, int y)
{
    vec2 spot = to_level(vec2(x, y));
    return in_bounds(spot, flow.scale > 1.0F ? 1.0F : 0.0F) ? xy(flow_at(spot)) * flow.scale
                                                            : ZERO2;
}

/* Shows a vector on a colour wheel. The hue is the direction, with red to the right. */
FUNCTION vec4 wheel(vec2 vector)
{
    vec2 direction = vector / (norm(vector) + WHEEL_HALF_LENGTH);
    vec4 colour = vec4(direction[0], dot2(direction, vec2(-0.5F, 0.866F)),
                       dot2(direction, vec2(-0.5F, -0.866F)), 0);
    for (int c = 0; c < 3; c++) {
        colour[c] = min(1.0F + (colour[c] - norm(direction) * 0.5F), 1.0F);
        colour[c] = max(colour[c], 0.0F) * (flow.linear > 0.0F ? max(colour[c], 0.0F) : 1.0F);
    }
    colour[3] = 1.0F;
    return colour;
}
