/* Makes the pixels of an in-between frame. FLOW is what `middle` found, and REVERSE what `bend`
 * did. */

#define CUBIC(name, role)                                                                          \
    FUNCTION vec4 name(vec2 at)                                                                    \
    {                                                                                              \
        int x = floor_int(at[0]), y = floor_int(at[1]), last = WIDTH_OF(role) - 1;                 \
        int far_left = clampi(x - 1, 0, last), left = clampi(x, 0, last);                          \
        int right = clampi(x + 1, 0, last), far_right = clampi(x + 2, 0, last);                    \
        vec4 across = cubic_weights(at[0] - FLOAT(x), WARP_SHARPNESS),                             \
             down = cubic_weights(at[1] - FLOAT(y), WARP_SHARPNESS), sum = ZERO4;                  \
        for (int i = 0; i < 4; i++) {                                                              \
            int row = clampi(y - 1 + i, 0, HEIGHT_OF(role) - 1);                                   \
            sum += (READ(role, far_left, row) * across[0] + READ(role, left, row) * across[1] +    \
                    READ(role, right, row) * across[2] + READ(role, far_right, row) * across[3]) * \
                   down[i];                                                                        \
        }                                                                                          \
        return sum;                                                                                \
    }

CUBIC(one_cubic, ONE)
CUBIC(other_cubic, OTHER)

/* Returns a frame's weight for a sample at this place: 0 behind an overlay, and fading toward the
 * picture's edge. It never fades to 0, so that two samples outside keep their usual proportion. */
FUNCTION float frame_weight(vec2 at)
{
    return is_overlay(at)
               ? 0.0F
               : clampf(depth_in_picture(to_level(at)) / EDGE_FADE, MIN_FRAME_WEIGHT, 1.0F);
}

/* Returns the side of a block, in the frame's pixels. */
FUNCTION int block_side(void)
{
    return BLOCK_SIDE * INT(flow.scale);
}

/* Returns 1 if the 3x3 blocks around a place hold no overlay and lie inside the picture, and
 * otherwise 0. */
FUNCTION float shows_blocks(vec2 centre)
{
    float reach = 1.5F * FLOAT(block_side()) + 1.0F;
    bool is_clear = depth_in_picture(to_level(centre)) * flow.scale > reach + flow.scale;
    return FLOAT(is_clear && !has_overlay_within(join(centre - reach, centre + reach)));
}

/* Returns a block's vector, and the weights of ONE and of OTHER along it. */
FUNCTION vec4 block_motion(int column, int row)
{
    vec2 centre = (vec2(column, row) + 0.5F) * FLOAT(block_side()) - 0.5F;
    vec4 through = middle_at(centre);
    vec2 before = centre - xy(through) * flow.time;
    vec2 frame_weights = vec2((1.0F - flow.time) * shows_blocks(before),
                              flow.time * shows_blocks(before + xy(through)));
    return join(xy(through), frame_weights * (SOFT_WEIGHT * (1.0F + SOFT_SURE - through[2])));
}

/* The quadratic B-spline's weights for a pixel's own block and for the next, where the pixel lies
 * that share of the way through its own. */
#define OWN_BLOCK(share) (0.5F + (share) * (1.0F - (share)))
#define OUTER_BLOCK(share) (0.5F * (share) * (share))

FUNCTION float block_weight(int which, float share)
{
    return which == 0 ? OWN_BLOCK(share) : OUTER_BLOCK(which < 0 ? 1.0F - share : share);
}

/* Returns a pixel that does not move. An overlay fades from one frame to the other, but a cut or a
 * changing digit takes the nearer frame. */
FUNCTION vec4 still_colour(int x, int y)
{
    vec4 first = READ(ONE, x, y), second = READ(OTHER, x, y);
    bool switches = is_cut() || fabsf(luma_of(second) - luma_of(first)) > OVERLAY_SWITCH;
    return !switches ? first + (second - first) * flow.time
           : (flow.time < 0.5F || (flow.time == 0.5F && flow.side > 0.0F)) ? first
                                                                           : second;
}

/* Returns a pixel's colour along its own vector, from `before` in ONE and `after` in OTHER. */
FUNCTION vec4 sharp_colour(vec2 at, vec2 before, vec2 after)
{
    vec2 frame_weights =
        vec2((1.0F - flow.time) * frame_weight(before), flow.time * frame_weight(after));
    if (frame_weights[0] + frame_weights[1] == 0.0F)
        return still_colour(INT(at[0]), INT(at[1]));
    vec4 colour = (one_cubic(off_the_bars(before, at)) * frame_weights[0] +
                   other_cubic(off_the_bars(after, at)) * frame_weights[1]) /
                  (frame_weights[0] + frame_weights[1]);
    vec4 clamped = min4(max4(colour, ZERO4), ZERO4 + 1.0F);
    return flow.bright > 0.0F ? join(xy(colour), vec2(colour[2], clamped[3])) : clamped;
}

FUNCTION bool stays(int x, int y)
{
    return is_cut() || is_bar(x, y) || is_overlay(vec2(x, y));
}

/* Returns a pixel of the in-between frame. As far as it is in doubt, it also follows the vectors of
 * the blocks around it, which are in GRID, as in overlapped block motion compensation. So a wrong
 * vector blurs and does not tear. No weight depends on the sampled colours, since that would make
 * speckle. */
FUNCTION vec4 warp(int x, int y)
{
    if (stays(x, y))
        return still_colour(x, y);
    vec2 at = vec2(x, y),
         share = (vec2(x % block_side(), y % block_side()) + 0.5F) / FLOAT(block_side());
    vec4 through = middle_at(at);
    vec2 start = at - xy(through) * flow.time;
    if (HAS(REVERSE)) {
        /* The bend is limited by the vector's length, so that what hardly moves takes none from the
         * things around it. */
        vec2 lag = xy(reverse_at((at + 0.5F) / (flow.scale * FLOAT(BEND_SIDE)) - 0.5F));
        start += lag * min(BEND_LIMIT * sqrtf(square(xy(through)) / (square(lag) + 1e-6F)), 1.0F);
    }
    vec4 sum = sharp_colour(at, start, start + xy(through));
    float weights = 1.0F;
    vec4 sharp = sum;
    vec2 home = xy(READ(GRID, x / block_side(), y / block_side()));
    for (int i = 0; through[2] > 0.0F && i < ROLLED(9); i++) {
        vec4 block = CLAMPED(GRID, x / block_side() + i % 3 - 1, y / block_side() + i / 3 - 1);
        vec2 frame_weights = zw(block) * (through[2] * block_weight(i % 3 - 1, share[0]) *
                                          block_weight(i / 3 - 1, share[1]));
        vec2 before = at - xy(block) * flow.time;
        sum += max_norm(xy(block) - home) < SAME_BLOCK
                   ? sharp * (frame_weights[0] + frame_weights[1])
                   : one_at(before) * frame_weights[0] +
                         other_at(before + xy(block)) * frame_weights[1];
        weights += frame_weights[0] + frame_weights[1];
    }
    return sum / weights;
}
