// Sums weighted bilinear samples, each under an affine transform. The samplers clamp, mirror or
// wrap.

// Each tap is two vectors, (xx, xy, x0, weight) and (yx, yy, y0, unused), which map texels of the
// target to texture coordinates.
layout(std140) uniform Taps {
    vec4 taps[2 * MAX_TAPS];
};

// The taps before `split` read the first input, and the rest the second.
uniform int split;
uniform int count;

vec4 tap(sampler2D image, int i, vec3 position, bool fades)
{
    vec2 at = vec2(dot(taps[2 * i].xyz, position), dot(taps[2 * i + 1].xyz, position));
    float weight = taps[2 * i].w;
    if (fades) {
        // Beyond a transparent edge, a sample is the clamped one times the share of it inside.
        vec2 inside = clamp(min(at, 1.0 - at) * vec2(textureSize(image, 0)) + 0.5, 0.0, 1.0);
        weight *= inside.x * inside.y;
    }
    return weight * bilinear(image, at);
}

vec4 shade(ivec2 texel)
{
    vec3 position = vec3(vec2(texel) + 0.5, 1.0);
    vec4 sum = vec4(0);
#if UNROLLED_TAPS
    for (int i = 0; i < UNROLLED_TAPS; i++)
#else
    for (int i = 0; i < split; i++)
#endif
        sum += tap(first, i, position, (FADES & 1) != 0);
#if TWO_INPUTS
    for (int i = split; i < count; i++)
        sum += tap(second, i, position, (FADES & 2) != 0);
#endif
    return sum;
}
