// Reads the surfaces that surfaces.comp writes, and sorts their light into bands.

#include "lens/hidden.h"

layout(binding = SURFACES) uniform highp usampler2D surfaces;

Surfaces surfaces_at(int x, int y)
{
    uvec4 words = texelFetch(surfaces, ivec2(x, y), 0);
    return Surfaces(uintBitsToFloat(words.x), uintBitsToFloat(words.y),
                    vec4(unpackHalf2x16(words.z), unpackHalf2x16(words.w)));
}

#include "lens/bands.h"

// Returns ramp_after for the two borders of the bands from `first` to `last`.
vec4 ramps_around(int first, int last)
{
    return vec4(ramp_after(first - 1), ramp_after(last));
}

float share_between(vec4 ramps, float radius)
{
    vec2 shares = clamp(ramps.xz + ramps.yw * radius, 0.0, 1.0);
    return shares.x - shares.y;
}

// Adds the light that a pixel shows and the light that it hides, as far as each lies between the
// ramps.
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
        // The hidden light is left out as far as the front surface is in the same bands, since
        // nothing can lie behind another thing within a band.
        weight *= 1.0 - share * (1.0 - shown);
        sum = add_light(sum, hidden, share_between(ramps, radius) * weight, abs(radius));
    }
    return sum;
}
