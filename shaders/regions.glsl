// A pass's regions, and a way to visit just those near a texel. daemon/gles/regions.c uploads them.

#include "dialect.glsl"
#include "maths.h"
#include "region.h"

uniform ivec2 position; // the position of the target's first texel in the picture
uniform int count;
layout(std140) uniform Regions {
    vec4 regions[1024]; // left, top, right and bottom
};
layout(std140) uniform Corners {
    vec4 corners[1024];
};
// The target is cut into 32 columns and 32 rows. Each has a bit for every region that touches it.
layout(std140) uniform Strips {
    uvec4 columns[32 * 8], rows[32 * 8];
};
uniform ivec2 strip_sides;

// Clears the lowest bit that is set, and returns its position.
int take_bit(inout uvec4 bits)
{
    int word = bits.x != 0u ? 0 : bits.y != 0u ? 1 : bits.z != 0u ? 2 : 3;
    uvec4 chosen = bits & -bits & -uvec4(equal(ivec4(0, 1, 2, 3), ivec4(word)));
    bits ^= chosen;
    // The exponent of a power of two. GLSL ES 3.00 has no findLSB.
    return 32 * word + (floatBitsToInt(float(chosen.x | chosen.y | chosen.z | chosen.w)) >> 23) - 127;
}

// Returns a bit for each region, in a group of 128, that touches both the texel's column and its
// row.
uvec4 regions_near(ivec2 texel, int group)
{
    ivec2 strips = texel / strip_sides * 8;
    return columns[strips.x + group] & rows[strips.y + group];
}

float cover(ivec2 texel, int index)
{
    return region_cover(vec2(texel + position), regions[index], corners[index]);
}

// Returns the sum of all the regions' cover, which may pass 1.
float total_cover(ivec2 texel)
{
    float sum = 0.0;
    for (int group = 0; group * 128 < count; group++) {
        for (uvec4 bits = regions_near(texel, group); bits != uvec4(0);)
            sum += cover(texel, 128 * group + take_bit(bits));
    }
    return sum;
}
