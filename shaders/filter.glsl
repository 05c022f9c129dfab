// One axis of a separable filter whose weights differ from one output pixel to the next.

// `second` is a table, TABLE_WIDTH texels wide. Each output pixel has `count` texels in it, and
// each of those holds two pairs of a texture coordinate and a weight.
uniform int count;
// The filter's direction: (1, 0) along x, or (0, 1) along y.
uniform vec2 axis;
// The table's row for texel 0, and the offset across the axis from target to input texels.
uniform ivec4 origins;

vec4 shade(ivec2 texel)
{
    vec2 across = (1.0 - axis) * (vec2(texel + origins.y) + 0.5) / vec2(textureSize(first, 0));
    int start = (int(dot(vec2(texel), axis)) + origins.x) * count;
    vec4 sum = vec4(0);
    for (int i = start; i < start + count; i++) {
        vec4 pairs = texelFetch(second, ivec2(i % TABLE_WIDTH, i / TABLE_WIDTH), 0);
        sum += pairs.y * bilinear(first, across + axis * pairs.x);
        sum += pairs.w * bilinear(first, across + axis * pairs.z);
    }
    return sum;
}
