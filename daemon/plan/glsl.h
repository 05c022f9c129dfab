/* What a C compiler needs to take the files of shaders/ that end in .h. They keep to what C and
 * GLSL have in common, so that a method's constants and arithmetic stand once.
 * shaders/dialect.glsl is the other half.
 *
 * A vector's parts are read by index, and a scalar may stand beside it in arithmetic. */
#pragma once

#include <math.h>
#include <stdbool.h>

typedef float vec2 __attribute__((vector_size(8)));
typedef float vec4 __attribute__((vector_size(16)));

#define vec2(x, y) ((vec2){(float)(x), (float)(y)})
#define vec4(x, y, z, w) ((vec4){(float)(x), (float)(y), (float)(z), (float)(w)})
#define FLOAT(value) ((float)(value))
#define INT(value) ((int)(value))
#define FUNCTION static inline
#define STRUCT(name)          \
    typedef struct name name; \
    struct name

/* Here a workgroup is one invocation. shaders/kernel.glsl explains these names. */
#define INVOCATION 0
#define INVOCATIONS 1
// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares that name
#define IN_PARALLEL(i, count) for (int i = 0; (i) < (count); (i)++)
#define ROLLED(count) (count)
#define SHARED static _Thread_local
#define group_sync() ((void)0)
#define group_sum(value) (value)
#define group_bounds(value) (value)
#define group_min(value) (value)
#define group_or(value) (value)
#define lowest_bit(bits) __builtin_ctz((unsigned)(bits))

FUNCTION float min(float a, float b)
{
    return a < b ? a : b;
}

FUNCTION float max(float a, float b)
{
    return a > b ? a : b;
}

typedef int bvec4 __attribute__((vector_size(16)));

FUNCTION vec4 select4(bvec4 mask, vec4 yes, vec4 no)
{
    return (vec4)((mask & (bvec4)yes) | (~mask & (bvec4)no));
}

FUNCTION vec4 min4(vec4 a, vec4 b)
{
    return select4(a < b, a, b);
}

FUNCTION vec4 max4(vec4 a, vec4 b)
{
    return select4(a > b, a, b);
}

FUNCTION float dot2(vec2 a, vec2 b)
{
    return a[0] * b[0] + a[1] * b[1];
}

FUNCTION float dot4(vec4 a, vec4 b)
{
    vec4 products = a * b;
    return products[0] + products[1] + products[2] + products[3];
}
