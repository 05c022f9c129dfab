/* Reading past an input's edge, and between its pixels. Positions count from the centre of the
 * first. The executor defines SAMPLER, which makes a function for bilinear samples. */

#define CLAMPED(role, x, y) \
    READ(role, within_int(x, 0, WIDTH_OF(role) - 1), within_int(y, 0, HEIGHT_OF(role) - 1))

SAMPLER(one_at, ONE)
SAMPLER(other_at, OTHER)
SAMPLER(flow_at, FLOW)
SAMPLER(reverse_at, REVERSE)
SAMPLER(coarse_at, COARSE)

FUNCTION bool in_level(vec2 at)
{
    return at[0] >= -0.5F && at[1] >= -0.5F && at[0] < flow.width - 0.5F &&
           at[1] < flow.height - 0.5F;
}

FUNCTION float size_of(vec4 difference)
{
    return sqrtf(dot4(difference, difference));
}

/* Four directions along the axes, and then four between them. */
FUNCTION vec2 ring(int index)
{
    vec2 way = index < 4 ? vec2(1, 0) : vec2(0.7F, 0.7F);
    way = index % 2 == 0 ? way : vec2(-way[1], way[0]);
    return index % 4 < 2 ? way : -way;
}

/* Of the symmetric matrix (a, b; b, c). */
FUNCTION vec2 solve(float a, float b, float c, vec2 right)
{
    return vec2(c * right[0] - b * right[1], a * right[1] - b * right[0]) / (a * c - b * b);
}

FUNCTION float to_the_fourth(float value)
{
    return value * value * (value * value);
}
