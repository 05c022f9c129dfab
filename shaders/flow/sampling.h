/* Reads inputs past their edges and between their pixels, with a few helpers on vectors. Positions
 * count from the centre of the first pixel. The executor defines SAMPLER and LUMA_SAMPLER, which
 * each define a function for bilinear samples of an input: of four channels, and of one. */

#define CLAMPED(role, x, y) \
    READ(role, clampi(x, 0, WIDTH_OF(role) - 1), clampi(y, 0, HEIGHT_OF(role) - 1))
#define LUMA(role, x, y) \
    READ_ONE(role, clampi(x, 0, WIDTH_OF(role) - 1), clampi(y, 0, HEIGHT_OF(role) - 1))

LUMA_SAMPLER(one_luma, ONE)
LUMA_SAMPLER(other_luma, OTHER)
LUMA_SAMPLER(third_luma, THIRD)
SAMPLER(third_at, THIRD)
SAMPLER(one_at, ONE)
SAMPLER(other_at, OTHER)
SAMPLER(flow_at, FLOW)
SAMPLER(reverse_at, REVERSE)
SAMPLER(coarse_at, COARSE)
SAMPLER(outer_pair_at, OUTER_PAIR)

FUNCTION bool in_level(vec2 at)
{
    return at[0] >= -0.5F && at[1] >= -0.5F && at[0] < flow.width - 0.5F &&
           at[1] < flow.height - 0.5F;
}

/* Returns one of eight directions: four along the axes, and then four diagonal ones. */
FUNCTION vec2 ring(int index)
{
    vec2 direction = index < 4 ? vec2(1, 0) : vec2(0.7F, 0.7F);
    direction = index % 2 == 0 ? direction : vec2(-direction[1], direction[0]);
    return index % 4 < 2 ? direction : -direction;
}

/* Solves the 2x2 system with the symmetric matrix (a, b; b, c). */
FUNCTION vec2 solve(float a, float b, float c, vec2 right)
{
    return vec2(c * right[0] - b * right[1], a * right[1] - b * right[0]) / (a * c - b * b);
}

FUNCTION float to_the_fourth(float value)
{
    return value * value * (value * value);
}

/* Whether a cut lies between a pair of frames, whose two flows are each other's reverse. */
FUNCTION bool is_cut(void)
{
    vec4 verdict = READ(VERDICT, VERDICT_LOST, 0);
    return verdict[0] * verdict[1] > 0.0F;
}

FUNCTION float median_of_three(float a, float b, float c)
{
    return max(min(a, b), min(max(a, b), c));
}

/* Returns the median of nine vectors, along each axis. */
FUNCTION vec2 median_of(vec2 nine[9])
{
    /* With each triple sorted, the median of nine is that of the greatest low, the median of the
     * middles, and the least high. Both axes of two triples are sorted at once. */
    vec4 a = join(nine[0], nine[3]), b = join(nine[1], nine[4]), c = join(nine[2], nine[5]);
    vec4 lows = min4(min4(a, b), c), highs = max4(max4(a, b), c);
    vec4 middles = max4(min4(a, b), min4(max4(a, b), c));
    vec2 median = ZERO2;
    for (int i = 0; i < 2; i++) {
        float d = nine[6][i], e = nine[7][i], f = nine[8][i];
        median[i] =
            median_of_three(max(max(lows[i], lows[i + 2]), min(min(d, e), f)),
                            median_of_three(middles[i], middles[i + 2], median_of_three(d, e, f)),
                            min(min(highs[i], highs[i + 2]), max(max(d, e), f)));
    }
    return median;
}

/* Defines a function that averages an input: its first two channels over 3x3 texels, and the others
 * over nine texels spread across 5x5. */
#define AROUND(name, role)                                                                         \
    FUNCTION vec4 name(int x, int y)                                                               \
    {                                                                                              \
        int last = WIDTH_OF(role) - 1, left = clampi(x - 1, 0, last),                              \
            right = clampi(x + 1, 0, last);                                                        \
        int far_left = clampi(x - 2, 0, last), far_right = clampi(x + 2, 0, last);                 \
        vec4 near = ZERO4, far = ZERO4;                                                            \
        for (int down = -1; down <= 1; down++) {                                                   \
            int row = clampi(y + down, 0, HEIGHT_OF(role) - 1),                                    \
                far_row = clampi(y + 2 * down, 0, HEIGHT_OF(role) - 1);                            \
            near += (READ(role, left, row) + READ(role, x, row) * 2.0F + READ(role, right, row)) * \
                    (down == 0 ? 2.0F : 1.0F);                                                     \
            far += READ(role, far_left, far_row) + READ(role, x, far_row) +                        \
                   READ(role, far_right, far_row);                                                 \
        }                                                                                          \
        return join(xy(near) / 16.0F, zw(far) / 9.0F);                                             \
    }

AROUND(around_flow, FLOW)
AROUND(around_reverse, REVERSE)
