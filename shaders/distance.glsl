// One step of finding the distance to a mask's outline. STEP is an enum distance_step.

uniform ivec4 origins;
uniform float limit;

#define INPUT(x, y) texelFetch(first, clamp(ivec2(x, y), ivec2(0), textureSize(first, 0) - 1), 0)

#include "dialect.glsl"
#include "maths.h"
#include "distance.h"

vec4 shade(ivec2 texel)
{
    texel += origins.xy;
#if STEP == 0
    return vec4(smoothed_grey(texel.x, texel.y));
#elif STEP == 1
    return find_crossings(texel.x, texel.y, limit);
#elif STEP == 2
    return vec4(find_distance(texel.x, texel.y, limit));
#else
    return with_gradient(texel.x, texel.y);
#endif
}
