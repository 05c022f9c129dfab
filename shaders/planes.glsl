// Converts between a picture and its YUV planes. Step 0 makes the picture, and step 1 makes one
// plane. A plane's texture holds its bytes, so a sample of 16 bits takes two channels. The uniforms
// come from struct plane_coding.

uniform ivec4 origins;
uniform sampler2D third, fourth;
// The bytes of a sample, the number of planes, the enum alpha_mode, and the plane that it makes.
uniform ivec4 format;
uniform ivec2 shifts;
uniform vec4 shares; // struct chroma_axis's `before` for x and y, and then its `after`
uniform vec3 weights[2];
uniform vec4 black;
uniform vec2 levels; // the largest code, and a stored sample over its code

vec4 fetch(sampler2D image, ivec2 texel)
{
    return texelFetch(image, clamp(texel, ivec2(0), textureSize(image, 0) - 1), 0);
}

#if STEP == 0

// Reads one sample of a plane, or two if the plane interleaves them.
vec2 read_samples(sampler2D plane, ivec2 texel)
{
    vec4 bytes = round(fetch(plane, texel) * 255.0);
    return (format.x == 1 ? bytes.xy : bytes.xz + 256.0 * bytes.yw) / (levels.x * levels.y);
}

vec2 read_chroma(ivec2 texel)
{
    vec2 samples = read_samples(second, texel);
    return format.y == 2 ? samples : vec2(samples.x, read_samples(third, texel).x);
}

vec4 shade(ivec2 texel)
{
    texel += origins.xy;
    ivec2 own = texel >> shifts, is_second = texel & shifts, other = own + 2 * is_second - 1;
    vec2 share = mix(shares.xy, shares.zw, vec2(is_second)), chroma = read_chroma(own);
    if (shares != vec4(0))
        chroma = mix(mix(chroma, read_chroma(ivec2(other.x, own.y)), share.x),
                     mix(read_chroma(ivec2(own.x, other.y)), read_chroma(other), share.x), share.y);
    vec3 codes = vec3(read_samples(first, texel).x, chroma);
    float alpha = format.z == ALPHA_OPAQUE ? 1.0 : read_samples(fourth, texel).x;
    return vec4(format.z == ALPHA_STRAIGHT ? codes * alpha : codes - (1.0 - alpha) * black.rgb, alpha);
}

#else

vec4 shade(ivec2 texel)
{
    texel += origins.xy;
    int plane = format.w;
    vec4 value = vec4(0);
    if (plane == 1 || plane == 2) {
        for (int i = 0; i < 9; i++) {
            float weight = weights[0][i % 3] * weights[1][i / 3];
            if (weight > 0.0)
                value += weight * fetch(first, (texel << shifts) + ivec2(i % 3, i / 3) - 1);
        }
    } else {
        value = fetch(first, texel);
    }
    value.rgb = format.z != ALPHA_STRAIGHT      ? value.rgb + (1.0 - value.a) * black.rgb
                : value.a > 0.125 / levels.x ? value.rgb / value.a
                                             : black.rgb;
    value.a = format.z == ALPHA_OPAQUE ? 1.0 : value.a;
    vec2 chosen = plane == 0 ? value.xx : plane == 1 ? value.yz : plane == 2 ? value.zz : value.ww;
    vec2 samples = floor(clamp(chosen, 0.0, 1.0) * levels.x + 0.5) * levels.y, high = floor(samples / 256.0);
    return (format.x == 1 ? vec4(samples, 0, 0) : vec4(samples - 256.0 * high, high).xzyw) / 255.0;
}

#endif
