// Reads stored pixels. The texture holds the image's bytes, four to a texel, and its swizzle has
// put BGRA in order.

uniform ivec4 origins;

vec3 to_linear(vec3 stored)
{
    return mix(pow((stored + 0.055) / 1.055, vec3(2.4)), stored / 12.92,
               lessThanEqual(stored, vec3(0.04045)));
}

vec4 shade(ivec2 texel)
{
    texel += origins.xy;
#if IN_FORMAT == FORMAT_RGBA16
    vec4 front = round(texelFetch(first, ivec2(2 * texel.x, texel.y), 0) * 255.0);
    vec4 back = round(texelFetch(first, ivec2(2 * texel.x + 1, texel.y), 0) * 255.0);
    vec4 value = (vec4(front.xz, back.xz) + 256.0 * vec4(front.yw, back.yw)) / 65535.0;
#else
    vec4 value = texelFetch(first, texel, 0);
#endif

#if IN_ALPHA == ALPHA_PREMULTIPLIED && !IN_LINEAR
    return value;
#else
#if IN_ALPHA == ALPHA_OPAQUE
    value.a = 1.0;
#elif IN_ALPHA == ALPHA_PREMULTIPLIED
    value.rgb = unpremultiply(value, 0.0);
#endif
#if IN_LINEAR
    value.rgb = to_linear(value.rgb);
#endif
    return vec4(value.rgb * value.a, value.a);
#endif
}
