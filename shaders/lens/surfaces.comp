// Kernel surfaces: finds what each pixel hides. All but its own light then fits one texel: its
// radius, its matte, and the hidden colour as four half floats.

#define INVOCATIONS 64
#define WORDS
#include "kernel.glsl"
#include "lens/method.glsl"
#include "lens/hidden.h"

void run(ivec2 group)
{
    ivec2 at = group * BLOCK_SIDE + ivec2(INVOCATION % BLOCK_SIDE, INVOCATION / BLOCK_SIDE);
    if (!in_picture(at.x, at.y))
        return;
    Hidden hidden = find_hidden(at.x, at.y);
    vec4 colour = nearest_half(clamp(hidden.colour, -LARGEST_HALF, LARGEST_HALF));
    WRITE(at.x, at.y,
          uvec4(floatBitsToUint(vec2(READ_ONE(RADII, at.x, at.y), pack_matte(hidden))),
                packHalf2x16(colour.rg), packHalf2x16(colour.ba)));
}
