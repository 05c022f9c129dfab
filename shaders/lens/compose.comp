// Kernel compose: spreads the bands at full size, and adds them and the levels from front to back.

#define INVOCATIONS 64
#define SLICES 2
#define SIDE COMPOSED_SIDE
#include "kernel.glsl"
#include "lens/method.glsl"
#include "lens/bands.glsl"
#include "lens/gather.glsl"

Light enlarge(highp sampler2D image, int level, int side, ivec2 pixel)
{
    vec2 size = vec2(textureSize(image, 0)), part = size / vec2(1, LEVEL_TEXELS);
    vec2 at = clamp((vec2(pixel) + 0.5) / float(1 << level), vec2(0.5), part - 0.5) / size;
    return Light(bilinear(image, at + vec2(0, side) / float(LEVEL_TEXELS)),
                 bilinear(image, at + vec2(0, 2) / float(LEVEL_TEXELS))[side], 0.0);
}

Stack stacks[OWNED];

void add_level(highp sampler2D image, int layer, int bands, ivec2 group)
{
    if (!has_layer(bands, layer))
        return;
    for (int i = 0; i < OWNED; i++) {
        Light light = enlarge(image, level_in(layer), int(layer > LAYERS / 2), owned_pixel(group, i));
        stacks[i] = put_behind(stacks[i], light, filling_of(layer));
    }
}

bool is_covered()
{
    bool open = false;
    for (int i = 0; i < OWNED; i++)
        open = open || stacks[i].shown.cover < 1.0;
    return group_or(int(open)) == 0;
}

void run(ivec2 group)
{
    ivec2 cell = group * SIDE / CELL_SIDE;
    vec4 nearby = READ(CELLS, cell.x, cell.y);
    int bands = int(nearby[0]);
    for (int i = 0; i < OWNED; i++)
        stacks[i] = Stack(no_light(), no_light());
    add_level(inputs[LEVEL + 2], 0, bands, group);
    add_level(inputs[LEVEL + 1], 1, bands, group);
    add_level(inputs[LEVEL], 2, bands, group);
    int full_size = bands & bit_of(LAST_FULL_BAND + 1) - bit_of(-LAST_FULL_BAND);
    for (int left = full_size; left != 0; left &= left - 1) {
        if (is_covered())
            break;
        int band = findLSB(left) - LAST_BAND;
        gather(band, group, nearby);
        for (int i = 0; i < OWNED; i++)
            stacks[i] = put_behind(stacks[i], gathered[i], filling_of(band + LAYERS / 2));
    }
    add_level(inputs[LEVEL], LAYERS - 3, bands, group);
    add_level(inputs[LEVEL + 1], LAYERS - 2, bands, group);
    add_level(inputs[LEVEL + 2], LAYERS - 1, bands, group);
    for (int i = 0; i < OWNED; i++) {
        ivec2 pixel = owned_pixel(group, i);
        Light shown = stacks[i].shown, fill = stacks[i].fill;
        if (in_picture(pixel.x, pixel.y))
            WRITE(pixel.x, pixel.y, shown.colour + fill.colour * ((1.0 - shown.cover) / max(fill.cover, 1e-20)));
    }
}
