/* Softens an in-between frame. Where the two frames disagree about some detail, the frame between
 * them cannot know it, and so it loses that octave, as under a Wiener filter. */

/* Measures one octave: twice the variance of the frames' difference along FLOW, and twice the sum
 * of their own variances. ONE and OTHER are their luma, flow.reach times smaller than the frame.
 * The step runs for two octaves, and the second appends to what the first left in GRID. */
FUNCTION vec4 disagree(int x, int y)
{
    vec2 at = (vec2(x, y) + 0.5F) * (flow.scale * FLOAT(MIDDLE_SIDE)),
         vector = xy(READ(FLOW, x, y)) * flow.scale;
    vec2 before = at - vector * flow.time;
    vec4 window = ZERO4;
    float depth =
        min(depth_in_picture(to_level(before)), depth_in_picture(to_level(before + vector)));
    if (depth * flow.scale > flow.reach * FLOAT(WINDOW_SIDE) * SOFT_EDGE_WINDOWS)
        window = compare_windows(before / flow.reach - 0.5F, (before + vector) / flow.reach - 0.5F);
    vec2 own = vec2(2.0F * window[2], window[1] + window[2]);
    return HAS(GRID) ? join(xy(READ(GRID, x, y)), own) : join(own, ZERO2);
}

/* Returns the share of each octave that a place loses, never more of a coarser one than of a finer.
 * FLOW is what `disagree` found, and REVERSE what `middle` did. Beside an overlay or a bar nothing
 * is lost, since their colours would spread. */
FUNCTION vec4 softness(int x, int y)
{
    vec2 at = (vec2(x, y) + 0.5F) * (flow.scale * FLOAT(MIDDLE_SIDE)) - 0.5F;
    float reach = SOFT_CLEARANCE + flow.scale * FLOAT(MIDDLE_SIDE);
    if (is_cut() || !in_bounds(to_level(at), -reach / flow.scale) ||
        has_overlay_within(join(at - reach, at + reach)))
        return ZERO4;
    float speed = norm(xy(READ(REVERSE, x, y))) * flow.scale;
    vec4 sum = around_flow(x, y);
    vec2 shares = vec2(sum[0] / (sum[1] + SOFT_NOISE * SOFT_NOISE),
                       sum[2] / (sum[3] + SOFT_NOISE * SOFT_NOISE));
    vec4 lost = vec4(SOFT_FINE * (shares[0] * (1.0F + SOFT_SPEED * speed) - SOFT_THRESHOLD),
                     SOFT_MEDIUM * (sqrtf(shares[0] * shares[1]) - SOFT_THRESHOLD),
                     SOFT_COARSE * (shares[1] - SOFT_THRESHOLD), 0);
    lost = min4(max4(lost, ZERO4), ZERO4 + 1.0F) * (4.0F * flow.time * (1.0F - flow.time));
    lost[1] = max(lost[1], lost[2]);
    lost[0] = max(lost[0], lost[1]);
    return lost;
}

/* Mixes the picture and its three ever softer copies. */
#define SOFT_MIX(lost, sharp, fine, medium, coarse)                               \
    ((sharp) + ((fine) - (sharp)) * (lost)[0] + ((medium) - (fine)) * (lost)[1] + \
     ((coarse) - (medium)) * (lost)[2])

/* Returns a softened pixel. ONE is the picture, OTHER and THIRD are its copies at a half and a
 * quarter of its size, and FLOW is the softness. */
FUNCTION vec4 soften(int x, int y)
{
    vec2 at = vec2(x, y) + 0.5F;
    vec4 lost = flow_at(at / (flow.scale * FLOAT(MIDDLE_SIDE)) - 0.5F), fine = ZERO4;
    /* Four bilinear samples weigh three pixels each way by 1, 2 and 1. */
    for (int i = 0; i < 4; i++)
        fine += one_at(at - vec2(i & 1, i >> 1)) / 4.0F;
    return SOFT_MIX(lost, READ(ONE, x, y), fine, other_at(at / 2.0F - 0.5F),
                    third_at(at / 4.0F - 0.5F));
}
