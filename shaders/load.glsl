// Turns stored pixels into premultiplied ones, linear if the plan is.

uniform ivec4 origins;

vec3 to_linear(vec3 stored)
{
    return mix(pow((max(stored, 0.0) + 0.055) / 1.055, vec3(2.4)), stored / 12.92,
               lessThanEqual(stored, vec3(0.04045)));
}

// Tests the bits, since a compiler may assume that isnan is false.
bvec4 is_nan(vec4 value)
{
    return greaterThan(floatBitsToUint(value) & 0x7fffffffu, uvec4(0x7f800000u));
}

// Converts a pixel of vectors or of a scalar: see enum pass_type. NaN becomes -1e30, which is past
// every bound. Integer vectors map to -1..1, with both middle codes at 0.
vec4 as_data(vec4 value)
{
#if IS_FLOATING(IN_FORMAT)
    return mix(clamp(value, -1e30, 1e30), vec4(-1e30), is_nan(value));
#elif IN_TYPE == TYPE_VECTORS
    float top = SAMPLES(IN_FORMAT) == SAMPLE_UNORM8 ? 255.0 : SAMPLES(IN_FORMAT) == SAMPLE_UNORM10 ? 1023.0 : 65535.0;
    vec4 past = floor(value * top + 0.5) - (top - 1.0) / 2.0;
    return (past - step(0.5, past)) / ((top - 1.0) / 2.0);
#else
    return value;
#endif
}

vec4 shade(ivec2 texel)
{
    texel += origins.xy;
    if (flips.x > 0)
        texel.y = flips.x - 1 - texel.y;
#if IN_NATIVE || SAMPLES(IN_FORMAT) <= SAMPLE_UNORM8
    vec4 value = texelFetch(first, texel, 0);
#else
    vec4 value = stored_pixel(first_words, IN_FORMAT, texel);
#endif
#if IN_TYPE >= TYPE_VECTORS
    return as_data(value);
#elif IS_FLOATING(IN_FORMAT)
    // NaN becomes 0, so that it spoils no sum.
    value = mix(clamp(value, -LARGEST_HALF, LARGEST_HALF), vec4(0), is_nan(value));
#endif

#if IN_ALPHA == ALPHA_PREMULTIPLIED && !IN_LINEAR
    return value;
#else
#if IN_ALPHA == ALPHA_OPAQUE
    value.a = 1.0;
#elif IN_ALPHA == ALPHA_PREMULTIPLIED
    value.rgb = unpremultiply(value, 0.0, IN_FORMAT);
#endif
#if IN_LINEAR
    value.rgb = to_linear(value.rgb);
#endif
    return vec4(value.rgb * value.a, value.a);
#endif
}
