// Vibrancy and a luminosity blend: see tone.h.

#include "dialect.glsl"
#include "maths.h"
#include "tone.h"

uniform ivec4 origins;
uniform vec4 how;

vec4 shade(ivec2 texel)
{
    return toned(texelFetch(first, texel + origins.xy, 0), how);
}
