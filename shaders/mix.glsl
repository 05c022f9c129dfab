// Two pictures combined pixel by pixel. daemon/cpu/kernels/mix.h has the same formulas.

#define MIX_OVER 0
#define MIX_KEEP_ALPHA 1
#define MIX_BLEND 2
#define MIX_WITHIN 3
#define MIX_MASKED 4
#define MIX_LEFT_OUT 5
#define MIX_RESTORED 6

#define GREY vec3(0.2126, 0.7152, 0.0722)

// The offsets from the target's texels to those of each input.
uniform ivec4 origins;
uniform float share;

#if MIX_MODE == MIX_WITHIN
uniform ivec2 position; // of the target's first texel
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
uniform bool joins;
uniform bool has_mask;
uniform sampler2D mask;
uniform vec2 ramp; // the greys at which the fade starts and ends

float cover(vec2 pixel, int index)
{
    vec4 region = regions[index];
    vec2 inside = max(min(pixel + 1.0, region.zw) - max(pixel, region.xy), 0.0);
    vec2 half_size = (region.zw - region.xy) / 2.0;
    vec2 from_middle = pixel + 0.5 - region.xy - half_size;
    vec2 radii = from_middle.y < 0.0 ? corners[index].xy : corners[index].wz;
    float radius = from_middle.x < 0.0 ? radii.x : radii.y;
    vec2 past = abs(from_middle) - (half_size - radius);
    bool curved = past.x > 0.0 && past.y > 0.0 && radius > 0.0;
    return min(inside.x * inside.y, curved ? max(radius + 0.5 - length(past), 0.0) : 1.0);
}

// The sum over the regions that touch both the texel's column and its row.
float total_cover(ivec2 texel)
{
    ivec2 strips = texel / strip_sides * 8;
    float sum = 0.0;
    for (int group = 0; group * 128 < count; group++) {
        uvec4 bits = columns[strips.x + group] & rows[strips.y + group];
        while (bits != uvec4(0)) {
            int word = bits.x != 0u ? 0 : bits.y != 0u ? 1 : bits.z != 0u ? 2 : 3;
            uvec4 chosen = bits & -bits & -uvec4(equal(ivec4(0, 1, 2, 3), ivec4(word)));
            // The exponent of a power of two. GLSL ES 3.00 has no findLSB.
            int bit = (floatBitsToInt(float(chosen.x | chosen.y | chosen.z | chosen.w)) >> 23) - 127;
            sum += cover(vec2(texel + position), 128 * group + 32 * word + bit);
            bits ^= chosen;
        }
    }
    return sum;
}
#endif

vec4 shade(ivec2 texel)
{
    vec4 a = texelFetch(first, texel + origins.xy, 0);
    vec4 b = texelFetch(second, texel + origins.zw, 0);
    float kept = clamp(dot(b.rgb, GREY), 0.0, 1.0);
    kept *= kept * kept;
#if MIX_MODE == MIX_OVER
    return b + a * (1.0 - b.a);
#elif MIX_MODE == MIX_BLEND
    return a + share * (b - a);
#elif MIX_MODE == MIX_MASKED
    return a * kept;
#elif MIX_MODE == MIX_LEFT_OUT
    return vec4(1.0 - kept * (1.0 - a.a));
#elif MIX_MODE == MIX_RESTORED
    return a / max(a.a + (1.0 - b.a), 1e-5);
#elif MIX_MODE == MIX_WITHIN
    float within = joins ? cover(vec2(texel + position), count - 1) : 0.0;
    float sum = within > 0.0 || !joins ? total_cover(texel) : 0.0;
    within = within > 0.0 ? within / min(sum, 1.0) : sum;
    // Outside the regions the other inputs were never drawn.
    if (within == 0.0)
        return a;
    float grey = has_mask ? dot(texelFetch(mask, texel + position, 0).rgb, GREY) : 1.0;
    return a + min(within, 1.0) * clamp((grey - ramp.x) / (ramp.y - ramp.x), 0.0, 1.0) * (b - a);
#else
    // A trace of the first keeps its colour where the second is wholly transparent.
    vec4 blend = b + a * 1e-4;
    return blend * (a.a / (blend.a + 1e-20));
#endif
}
