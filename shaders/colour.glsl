// Adjusts each pixel's saturation, contrast and brightness, then tints it and adds grain.
// daemon/cpu/kernels/colour.h has the same formulas.

// The offsets from the target's texels to the input's, and to positions in the picture.
uniform ivec4 origins;
uniform vec4 levels; // saturation, contrast, brightness, and 1 for a bright picture
uniform vec4 tint;   // a premultiplied colour, and the share of the pixel's own that is kept
uniform vec2 noise;  // the grain's range, and 1 in linear light
uniform bool caps_alpha;

float grain(ivec2 position)
{
    uint bits = uint(position.x) + uint(position.y) * 0x9e3779b9u;
    bits = (bits ^ bits >> 16) * 0x45d9f3bu;
    bits = (bits ^ bits >> 16) * 0x45d9f3bu;
    return float(bits >> 8) / 16777216.0 - 0.5;
}

vec4 shade(ivec2 texel)
{
    vec4 value = texelFetch(first, texel + origins.xy, 0);
    value /= caps_alpha ? max(value.a, 1.0) : 1.0;
    float ceiling = levels.w > 0.0 ? 1e30 : max(value.a, 0.0), grey = dot(value.rgb, vec3(0.213, 0.715, 0.072));
    vec3 lowest = levels.w * min(value.rgb, 0.0);
    vec3 colour = clamp(grey + levels.x * (value.rgb - grey), lowest, vec3(ceiling));
    colour = clamp(colour * levels.y + (1.0 - levels.y) / 2.0 * value.a, lowest, vec3(ceiling));
    colour = min(colour * levels.z, ceiling) * tint.a + value.a * tint.rgb;

    vec3 speck = vec3(noise.x * grain(texel + origins.zw));
    // In linear light the grain is scaled by a little less than the slope of the sRGB curve.
    if (noise.y > 0.0)
        speck *= max(2.2 * pow(max(colour, 0.0) / (value.a + 1e-20) + 1e-20, vec3(0.625)), 0.077);
    return vec4(clamp(colour + speck * value.a, levels.w * min(colour, 0.0), vec3(ceiling)), value.a);
}
