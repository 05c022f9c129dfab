// Reads stored pixels. The texture holds the image's bytes, four to a texel, and its swizzle has
// put BGRA in order.

uint stored_word(sampler2D image, int x, int y)
{
    uvec4 bytes = uvec4(round(texelFetch(image, ivec2(x, y), 0) * 255.0));
    return bytes.x | bytes.y << 8 | bytes.z << 16 | bytes.w << 24;
}

// Channels that a format lacks are 0.
vec4 stored_pixel(sampler2D image, int format, ivec2 pixel)
{
    if (format <= FORMAT_BGRA8)
        return texelFetch(image, pixel, 0);
    if (format >= FORMAT_RGB10A2) {
        uvec4 levels = uvec4(stored_word(image, pixel.x, pixel.y)) >> uvec4(0, 10, 20, 30) & 1023u;
        vec4 value = vec4(levels) / vec4(1023, 1023, 1023, 3);
        return format == FORMAT_BGR10A2 ? value.bgra : value;
    }
    int count = format == FORMAT_RGBA32F ? 4 : format == FORMAT_RG16F || format == FORMAT_R32F ? 1 : 2;
    uvec4 words = uvec4(0);
    for (int i = 0; i < 4; i++)
        words[i] = i < count ? stored_word(image, count * pixel.x + i, pixel.y) : 0u;
    if (format == FORMAT_RGBA16)
        return vec4(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y));
    if (format == FORMAT_RGBA16F || format == FORMAT_RG16F)
        return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
    if (format == FORMAT_BGRA16F)
        return vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y)).bgra;
    return uintBitsToFloat(words);
}
