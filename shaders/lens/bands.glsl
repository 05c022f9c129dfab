// bands.h, over what surfaces.comp has written.

#include "lens/hidden.h"

layout(binding = SURFACES) uniform highp usampler2D surfaces;

Surfaces surfaces_at(int x, int y)
{
    uvec4 words = texelFetch(surfaces, ivec2(x, y), 0);
    return Surfaces(uintBitsToFloat(words.x), uintBitsToFloat(words.y),
                    vec4(unpackHalf2x16(words.z), unpackHalf2x16(words.w)));
}

#include "lens/bands.h"

// ramp_after for the borders before and after some bands.
vec4 ramps_around(int first, int last)
{
    return vec4(ramp_after(first - 1), ramp_after(last));
}

float share_between(vec4 ramps, float radius)
{
    vec2 shares = clamp(ramps.xz + ramps.yw * radius, 0.0, 1.0);
    return shares.x - shares.y;
}

// Adds what a pixel shows and what it hides, as far as they are in those bands.
Light add_pixel(Light sum, vec4 ramps, ivec2 at, float weight)
{
    int column = folded(at.x, int(lens.width)), row = folded(at.y, int(lens.height));
    float lit = int(lens.edge) == EDGE_TRANSPARENT && at != ivec2(column, row) ? 0.0 : 1.0;
    Surfaces here = surfaces_at(column, row);
    float share = share_between(ramps, here.radius);
    if (share > 0.0)
        sum = add_light(sum, READ(LIGHT, column, row) * lit, share * weight, abs(here.radius));
    if (here.matte > 0.0) {
        vec4 hidden = here.hidden * lit;
        float shown = matte_shown(here.matte), radius = matte_radius(here.matte);
        sum = add_light(sum, hidden, -share * weight * shown, abs(here.radius));
        // Within one band there is no behind.
        weight *= 1.0 - share * (1.0 - shown);
        sum = add_light(sum, hidden, share_between(ramps, radius) * weight, abs(radius));
    }
    return sum;
}
