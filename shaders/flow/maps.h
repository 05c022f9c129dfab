/* From two flows to one map. */

/* The way from the previous frame, and to the next. Where the two disagree, one of those frames
 * hides the pixel, and the flow to the other stands for both. Where neither matches, it is short.
 */
FUNCTION vec4 merge(int x, int y)
{
    vec2 at = vec2(x, y), first = ZERO2, second = ZERO2, errors = ZERO2;
    for (int i = 0; i < 9; i++) {
        int across = i % 3 - 1, down = i / 3 - 1;
        float weight = FLOAT((2 - across * across) * (2 - down * down)) / 16.0F;
        first += xy(CLAMPED(FLOW, x + across, y + down)) * weight;
        second += xy(CLAMPED(REVERSE, x + across, y + down)) * weight;
        errors += vec2(CLAMPED(FLOW, x + 2 * across, y + 2 * down)[2],
                       CLAMPED(REVERSE, x + 2 * across, y + 2 * down)[2]) /
                  9.0F;
    }
    errors =
        vec2(in_picture(at + first) ? errors[0] : 0.1F, in_picture(at + second) ? errors[1] : 0.1F);
    vec4 verdict = READ(VERDICT, 0, 0);
    vec2 lost = xy(verdict) + zw(verdict);
    if (flow.three_frames == 0.0F)
        lost = vec2(verdict[0], 1);
    vec2 since = first * flow.side, until = second;
    if (lost[0] + lost[1] > 0.0F ||
        norm(since - until) > 1.0F + 0.3F * least(norm(since), norm(until))) {
        float own =
            lost[0] > 0.0F ? 0.0F : to_the_fourth(errors[1] + 0.005F + 0.0005F * norm(second));
        float other =
            lost[1] > 0.0F ? 0.0F : to_the_fourth(errors[0] + 0.005F + 0.0005F * norm(first));
        since = until = (since * own + until * other) / most(own + other, 1e-20F);
    }
    float error = least(errors[0] + lost[0], errors[1] + lost[1]);
    return join(since, until) * within(1.5F - 3.0F * error, 0.0F, 1.0F);
}

/* The way since the previous frame, in the frame's own pixels. */
FUNCTION vec2 enlarge(int x, int y)
{
    vec2 spot = to_level(vec2(x, y));
    return in_bounds(spot, flow.scale > 1.0F ? 1.0F : 0.0F) ? xy(flow_at(spot)) * flow.scale
                                                            : ZERO2;
}

/* The hue is the direction, with red to the right. Half of the colour is reached at 8 px. */
FUNCTION vec4 wheel(vec2 vector)
{
    vec2 way = vector / (norm(vector) + 8.0F);
    vec4 colour = vec4(way[0], dot2(way, vec2(-0.5F, 0.866F)), dot2(way, vec2(-0.5F, -0.866F)), 0);
    for (int c = 0; c < 3; c++) {
        colour[c] = least(1.0F + (colour[c] - norm(way) * 0.5F), 1.0F);
        colour[c] = most(colour[c], 0.0F) * (flow.linear > 0.0F ? most(colour[c], 0.0F) : 1.0F);
    }
    colour[3] = 1.0F;
    return colour;
}
