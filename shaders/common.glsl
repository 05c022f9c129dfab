// The start of every shader. A pass's shader is this file, stored.glsl, the pass's own file, and
// then output.glsl. The pass defines `vec4 shade(ivec2 texel)`, which returns premultiplied colour.
// The daemon defines the capitalised switches.

precision highp float;
precision highp int;
precision highp sampler2D;

// A format is a type of sample and an order of channels: see shader_format.
#define FORMAT_WORKING 0
#define SAMPLES(format) ((format) / 2)
#define IS_BLUE_FIRST(format) ((format) % 2 == 1)
#define IS_FLOATING(format) (SAMPLES(format) >= SAMPLE_HALF)

#define LARGEST_HALF 65504.0

uniform sampler2D first;
uniform sampler2D second;
// The heights of the image being loaded and of the target, if their rows are stored bottom up, and
// otherwise 0.
uniform ivec2 flips;

// Rounds to the 11 significant bits of a half float. A driver may truncate when it converts to
// halves, which would darken a picture a little in every pass.
vec4 nearest_half(vec4 value)
{
    return uintBitsToFloat((floatBitsToUint(value) + 0x1000u) & ~0x1fffu);
}

#if HALF_TARGET
#define FOR_TARGET(value) nearest_half(value)
#else
#define FOR_TARGET(value) (value)
#endif

// Returns the straight colour, or black if alpha is `faintest` or less.
vec3 unpremultiply(vec4 value, float faintest, int format)
{
    return value.a > faintest ? min(value.rgb / value.a, IS_FLOATING(format) ? LARGEST_HALF : 1.0) : vec3(0);
}

// Samples at texture coordinates, under the sampler's wrap mode. BY_HAND interpolates in the
// shader, for textures that the driver cannot filter.
vec4 bilinear(sampler2D image, vec2 at)
{
#if BY_HAND
    vec2 size = vec2(textureSize(image, 0)), position = at * size - 0.5, corner = floor(position);
    vec2 share = position - corner, low = (corner + 0.5) / size, high = (corner + 1.5) / size;
    vec4 a = textureLod(image, low, 0.0), b = textureLod(image, vec2(high.x, low.y), 0.0);
    vec4 c = textureLod(image, vec2(low.x, high.y), 0.0), d = textureLod(image, high, 0.0);
    return mix(mix(a, b, share.x), mix(c, d, share.x), share.y);
#else
    return textureLod(image, at, 0.0);
#endif
}
