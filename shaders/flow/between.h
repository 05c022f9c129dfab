/* A frame between two others. */

/* The flow through each pixel of that frame: of the vectors of either frame that pass close to it,
 * those along which the two agree. */
FUNCTION vec4 middle(int x, int y)
{
    vec2 at = vec2(x, y), sum = ZERO2;
    float t = flow.time, weights = 0.0F;
    float far = 4.0F + 0.5F * most(norm(xy(READ(FLOW, x, y))), norm(xy(READ(REVERSE, x, y))));
    /* Most pixels lie where all is smooth. */
    vec2 guess = xy(flow_at(at - xy(READ(FLOW, x, y)) * t));
    float apart = 0.0F;
    for (int i = 0; i < 8; i++) {
        vec2 spot = at + ring(i) * (i < 4 ? far : far * 2.5F);
        int column = nearest_whole(spot[0]), row = nearest_whole(spot[1]);
        apart = most(apart, most(square(xy(CLAMPED(FLOW, column, row)) - guess),
                                 square(xy(CLAMPED(REVERSE, column, row)) + guess)));
    }
    for (int i = 0; i < (apart < 4.0F ? 2 : 2 * 9); i++) {
        bool forward = i % 2 == 0;
        vec2 from = at + (i < 2 ? ZERO2 : ring(i / 2 - 1) * (i < 10 ? far : far * 2.5F)),
             vector = ZERO2;
        float miss = 0.0F;
        for (int turn = 0; turn < 2; turn++) {
            vec2 last = vector;
            vector = forward ? xy(flow_at(from)) : -xy(reverse_at(from));
            from = at + vector * (forward ? -t : 1.0F - t);
            miss = norm(vector - last);
        }
        float error = 0.0F;
        for (int n = 0; n < 5; n++) {
            vec2 spot = at + (n < 4 ? ring(n + 4) * 2.0F : ZERO2);
            error +=
                size_of(other_at(spot + vector * (1.0F - t)) - one_at(spot - vector * t)) / 5.0F;
        }
        /* At the edge one frame cannot tell. */
        error = in_picture(at - vector * t) && in_picture(at + vector * (1.0F - t)) ? error : 0.02F;
        float weight = 1.0F / to_the_fourth(error + 0.02F + 0.012F * least(miss, 8.0F));
        sum += vector * weight;
        weights += weight;
    }
    return join(sum / weights, ZERO2);
}

#define CUBIC(name, role)                                                                          \
    FUNCTION vec4 name(vec2 at)                                                                    \
    {                                                                                              \
        int x = whole(at[0]), y = whole(at[1]), last = WIDTH_OF(role) - 1;                         \
        int far_left = within_int(x - 1, 0, last), left = within_int(x, 0, last);                  \
        int right = within_int(x + 1, 0, last), far_right = within_int(x + 2, 0, last);            \
        vec4 across = cubic_weights(at[0] - FLOAT(x)), down = cubic_weights(at[1] - FLOAT(y)),     \
             sum = ZERO4;                                                                          \
        for (int i = 0; i < 4; i++) {                                                              \
            int row = within_int(y - 1 + i, 0, HEIGHT_OF(role) - 1);                               \
            sum += (READ(role, far_left, row) * across[0] + READ(role, left, row) * across[1] +    \
                    READ(role, right, row) * across[2] + READ(role, far_right, row) * across[3]) * \
                   down[i];                                                                        \
        }                                                                                          \
        return sum;                                                                                \
    }

CUBIC(one_cubic, ONE)
CUBIC(other_cubic, OTHER)

/* Where the flow changes, several of its vectors are tried, so that a wrong one blurs and does not
 * tear. Across a cut it is the nearer frame. */
FUNCTION vec4 warp(int x, int y)
{
    vec2 at = vec2(x, y), last = vec2(ENDLESS, 0);
    vec4 sum = ZERO4, verdict = READ(VERDICT, 0, 0), colour = ZERO4;
    float t = flow.time, weights = 0.0F, weight = 0.0F, doubt = 1.0F;
    if (verdict[0] * verdict[1] > 0.0F || is_bar(x, y))
        return t < 0.5F ? READ(ONE, x, y) : READ(OTHER, x, y);
    for (int i = 0; i < 9 && doubt > 0.0F; i++) {
        vec4 through =
            flow_at(to_level(at) + (i == 0 ? ZERO2 : ring(i - 1) * (i < 5 ? 3.0F : 8.0F)));
        vec2 vector = xy(through) * flow.scale;
        if (longer_part(vector - last) > 0.2F) {
            vec2 before = at - vector * t, after = at + vector * (1.0F - t);
            vec4 first = one_cubic(off_the_bars(before, at)),
                 second = other_cubic(off_the_bars(after, at));
            bool has_first = in_picture(to_level(before)), has_second = in_picture(to_level(after));
            colour = first + (second - first) * (has_first == has_second ? t
                                                 : has_second            ? 1.0F
                                                                         : 0.0F);
            weight = 1.0F / (size_of(first - second) + 0.2F);
            last = vector;
        }
        /* The others count as far as the pixel's own vector fails. */
        float share = i == 0 ? 1.0F : doubt;
        doubt = i == 0 ? within(10.0F * (1.0F / weight - 0.2F - 0.01F), 0.0F, 2.0F) : doubt;
        sum += colour * (weight * share);
        weights += weight * share;
    }
    sum /= weights;
    for (int c = 0; c < 4; c++)
        sum[c] = flow.bright > 0.0F && c < 3 ? sum[c] : within(sum[c], 0.0F, 1.0F);
    return sum;
}
