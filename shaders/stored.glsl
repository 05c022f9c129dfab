// Reads stored pixels, from textures that hold each pixel's bytes as one, two or four words.

uniform highp usampler2D first_words;

// Decodes one pixel. Channels that the format lacks have no meaning in the result.
vec4 stored_pixel(highp usampler2D image, int format, ivec2 pixel)
{
    uvec4 words = texelFetch(image, pixel, 0);
    vec4 value;
    if (SAMPLES(format) == SAMPLE_UNORM8)
        value = vec4(words.xxxx >> uvec4(0, 8, 16, 24) & 255u) / 255.0;
    else if (SAMPLES(format) == SAMPLE_UNORM10)
        value = vec4(words.xxxx >> uvec4(0, 10, 20, 30) & 1023u) / vec4(1023, 1023, 1023, 3);
    else if (SAMPLES(format) == SAMPLE_UNORM16)
        value = vec4(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y));
    else if (SAMPLES(format) == SAMPLE_HALF)
        value = vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
    else
        value = uintBitsToFloat(words);
    return IS_BLUE_FIRST(format) ? value.bgra : value;
}
