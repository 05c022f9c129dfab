// Averages each pixel along its own vector.

#include "velocity/method.glsl"
#include "velocity/smear.h"

vec4 shade(ivec2 texel)
{
    return smear(texel.x, texel.y);
}
