// The end of a pass's shader: writes its result unchanged to a working texture, or encodes it in an
// image's format. Pixels of more than four bytes are written as integers.

#if SAMPLES(OUT_FORMAT) >= SAMPLE_UNORM16 && !OUT_NATIVE
#define TEXEL uvec4
#define IMAGE uimage2D
#else
#define TEXEL vec4
#define IMAGE image2D
#endif

#if COMPUTE
layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;
layout(binding = 0, TARGET_FORMAT) writeonly uniform highp IMAGE target;
// The first texel to write, and the one past the last.
uniform ivec4 viewport;
// Row y starts slant.x + y · slant.z texels further right.
uniform vec3 slant;
#else
layout(location = 0) out TEXEL result;
#endif

vec3 from_linear(vec3 light)
{
    return mix(1.055 * pow(max(light, 0.0), vec3(1.0 / 2.4)) - 0.055, light * 12.92,
               lessThanEqual(light, vec3(0.0031308)));
}

vec4 encode(vec4 value, float top)
{
#if OUT_ALPHA == ALPHA_PREMULTIPLIED && !OUT_LINEAR
    return value;
#else
#if OUT_ALPHA == ALPHA_OPAQUE
    value.a = 1.0;
#else
    value.rgb = unpremultiply(value, 0.5 / top, OUT_FORMAT);
#endif
#if OUT_LINEAR
    value.rgb = from_linear(value.rgb);
#endif
#if OUT_ALPHA == ALPHA_PREMULTIPLIED
    value.rgb *= value.a;
#endif
    return value;
#endif
}

TEXEL texel_at(ivec2 texel)
{
    if (flips.y > 0)
        texel.y = flips.y - 1 - texel.y;
#if OUT_FORMAT == FORMAT_WORKING
    return shade(texel);
#else
    vec4 value = encode(shade(texel), SAMPLES(OUT_FORMAT) >= SAMPLE_UNORM16 ? 65535.0 : 255.0);
#if OUT_NATIVE
    return SAMPLES(OUT_FORMAT) == SAMPLE_HALF ? nearest_half(value) : value;
#else
    if (IS_BLUE_FIRST(OUT_FORMAT))
        value = value.bgra;
#if SAMPLES(OUT_FORMAT) == SAMPLE_UNORM8
    return value;
#elif SAMPLES(OUT_FORMAT) == SAMPLE_UNORM10
    uvec4 levels = uvec4(clamp(value, 0.0, 1.0) * vec4(1023, 1023, 1023, 3) + 0.5);
    uint word = levels.r | levels.g << 10 | levels.b << 20 | levels.a << 30;
    return vec4(uvec4(word) >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
#elif SAMPLES(OUT_FORMAT) == SAMPLE_UNORM16
    return uvec4(clamp(value, 0.0, 1.0) * 65535.0 + 0.5);
#elif SAMPLES(OUT_FORMAT) == SAMPLE_HALF
    value = nearest_half(clamp(value, -LARGEST_HALF, LARGEST_HALF));
    return uvec2(packHalf2x16(value.rg), packHalf2x16(value.ba)).xxyy >> uvec4(0, 16, 0, 16) & 65535u;
#else
    return floatBitsToUint(value);
#endif
#endif
#endif
}

void main()
{
#if COMPUTE
    ivec2 texel = viewport.xy + ivec2(gl_GlobalInvocationID.xy);
    texel.x += int(floor(slant.x + float(gl_GlobalInvocationID.y) * slant.z));
    if (texel.x >= viewport.x && all(lessThan(texel, viewport.zw)))
        imageStore(target, texel, FOR_TARGET(texel_at(texel)));
#else
    result = FOR_TARGET(texel_at(ivec2(gl_FragCoord.xy)));
#endif
}
