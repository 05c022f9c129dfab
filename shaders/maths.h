/* Small helpers for the code that is shared between C and GLSL. */

#define ZERO2 vec2(0, 0)
#define ZERO4 vec4(0, 0, 0, 0)
/* A finite stand-in for infinity. */
#define ENDLESS 1e30F

FUNCTION vec2 xy(vec4 v)
{
    return vec2(v[0], v[1]);
}

FUNCTION vec2 zw(vec4 v)
{
    return vec2(v[2], v[3]);
}

FUNCTION vec4 join(vec2 first, vec2 second)
{
    return vec4(first[0], first[1], second[0], second[1]);
}

/* Returns the squared length. */
FUNCTION float square(vec2 v)
{
    return dot2(v, v);
}

FUNCTION float norm(vec2 v)
{
    return sqrtf(dot2(v, v));
}

FUNCTION float max_norm(vec2 v)
{
    return max(fabsf(v[0]), fabsf(v[1]));
}

/* GLSL's own clamp is undefined where low > high, and this one is not. */
FUNCTION float clampf(float value, float low, float high)
{
    return min(max(value, low), high);
}

FUNCTION int clampi(int value, int low, int high)
{
    return value < low ? low : value > high ? high : value;
}

FUNCTION int floor_int(float value)
{
    return INT(floorf(value));
}

FUNCTION int round_int(float value)
{
    return floor_int(value + 0.5F);
}

/* Bounds are (left, top, right, bottom). */
#define NO_BOUNDS vec4(ENDLESS, ENDLESS, -ENDLESS, -ENDLESS)

FUNCTION vec4 bounds_union(vec4 a, vec4 b)
{
    return vec4(min(a[0], b[0]), min(a[1], b[1]), max(a[2], b[2]), max(a[3], b[3]));
}

FUNCTION bool bounds_meet(vec4 a, vec4 b)
{
    return a[0] < b[2] && b[0] < a[2] && a[1] < b[3] && b[1] < a[3];
}

FUNCTION vec4 square_bounds(int column, int row, int side)
{
    return vec4(column, row, column + 1, row + 1) * FLOAT(side);
}

/* Returns the pixel that an edge mode shows at a coordinate, along an axis of that size. */
FUNCTION int fold(int at, int size, int edge)
{
    int period = edge == EDGE_WRAP ? size : 2 * size;
    if (edge == EDGE_CLAMP || edge == EDGE_TRANSPARENT)
        return clampi(at, 0, size - 1);
    /* This divides floats, since a GPU has no instruction for dividing integers. */
    int phase = at - period * floor_int((FLOAT(at) + 0.5F) / FLOAT(period));
    return clampi(phase < size ? phase : period - 1 - phase, 0, size - 1);
}

/* The weights of Keys' cubic with the slope -a at 1. CUBIC_INNER is for a pixel that lies `t` away,
 * and CUBIC_OUTER for the one beyond it, where `s` is 1 - t. */
#define CUBIC_INNER(a, t) (((2.0F - (a)) * (t) - (3.0F - (a))) * (t) * (t) + 1.0F)
#define CUBIC_OUTER(a, t, s) (-(a) * (t) * (s) * (s))

/* Returns the weights of the four pixels around a point that lies `t` past the second. */
FUNCTION vec4 cubic_weights(float t, float a)
{
    float s = 1.0F - t;
    return vec4(CUBIC_OUTER(a, t, s), CUBIC_INNER(a, t), CUBIC_INNER(a, s), CUBIC_OUTER(a, s, t));
}

/* Maps 0, 1, 2, 3, 4... to 0, 1, -1, 2, -2... */
FUNCTION int zigzag(int index)
{
    return (index + 1) / 2 * (index % 2 * 2 - 1);
}
