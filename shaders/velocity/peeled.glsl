// Reads what peel.comp writes: each pixel's three nearest layers.

layout(binding = PEELED) uniform highp sampler2DArray peeled;

// Returns one layer of the open tile at a pixel of the frame.
Patch layer_within(Tile tile, int index, int x, int y)
{
    if (tile.count == 1)
        return Patch(READ(FRAME, x, y), 1.0);
    vec4 stack = texelFetch(peeled, ivec3(x, y, STACK_PLANE), 0);
    uint link = link_at(ivec2(x, y));
    ivec3 depths = ivec3(stack.xyz);
    // Layer 0 is never hidden, so in the two hidden places 0 means none.
    int depth = linked_layer(link, depths.x) == index                   ? 0
                : depths.y > 0 && linked_layer(link, depths.y) == index ? 1
                : depths.z > 0 && linked_layer(link, depths.z) == index ? 2
                                                                        : -1;
    Patch part = Patch(ZERO4, 0.0);
    if (depth >= 0)
        part = Patch(texelFetch(peeled, ivec3(x, y, depth), 0), depth == 0 ? stack.w : 1.0);
    return part;
}
