// Combines two pictures pixel by pixel. MIX_MODE is an enum mix_mode. daemon/cpu/kernels/mix.h has
// the same formulas.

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
#include "regions.glsl"

uniform bool joins;
uniform bool has_mask;
uniform sampler2D mask;
uniform int ramp_shape; // an enum ramp_shape
uniform vec4 ramp;      // the ramp's origin, and its rise for each pixel
uniform vec2 fade;      // the values of the mask or the ramp at which the fade starts and ends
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
    float part = joins ? cover(texel, count - 1) : 0.0;
    float sum = part > 0.0 || !joins ? total_cover(texel) : 0.0;
    part = part > 0.0 ? part / min(sum, 1.0) : sum;
    // Outside the regions the other inputs were never drawn.
    if (part == 0.0)
        return a;
    float grey = has_mask ? dot(texelFetch(mask, texel + position, 0).rgb, GREY) : 1.0;
    vec2 rise = (vec2(texel + position) + 0.5 - ramp.xy) * ramp.zw;
    grey = ramp_shape == 1 ? rise.x + rise.y : ramp_shape == 2 ? length(rise) : grey;
    return a + min(part, 1.0) * clamp((grey - fade.x) / (fade.y - fade.x), 0.0, 1.0) * (b - a);
#else
    // A trace of the first input is added, so that its colour remains where the second is fully
    // transparent.
    vec4 blend = b + a * 1e-4;
    return blend * (a.a / (blend.a + 1e-20));
#endif
}
