// Brings a map or a depth to the frame's size.

#include "velocity/method.glsl"
#include "velocity/prepare.h"

vec4 shade(ivec2 texel)
{
    return prepare(texel.x, texel.y);
}
