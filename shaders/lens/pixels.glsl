// The lens blur's steps that work on each pixel by itself.

#include "lens/method.glsl"
#include "lens/fit.h"

vec4 shade(ivec2 texel)
{
    int x = texel.x, y = texel.y;
#if STEP == LENS_FIT
    return fit(x, y);
#elif STEP == LENS_DISPARITY
    return find_disparity(x, y);
#elif STEP == LENS_RADII
    return vec4(find_radius(x, y));
#elif STEP == LENS_TO_COLOUR
    return radius_as_colour(x, y);
#elif STEP == LENS_FROM_COLOUR
    return vec4(colour_as_radius(x, y));
#elif STEP == LENS_LIGHT
    return find_light(x, y);
#endif
}
