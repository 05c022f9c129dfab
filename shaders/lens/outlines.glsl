// Tabulates outline_through, so that a polygon costs no more than a disc. layout.h describes the
// table.

#include "lens/method.glsl"
#include "lens/shapes.h"

vec4 shade(ivec2 texel)
{
    int shape = texel.y / OUTLINE_SIDE;
    vec2 offset = vec2(ivec2(texel.x, texel.y % OUTLINE_SIDE) - OUTLINE_SIDE / 2);
    vec4 outlines;
    for (int i = 0; i < 4; i++)
        outlines[i] = outline_through(2 * shape - 2, offset + vec2(i, 0));
    return outlines;
}
