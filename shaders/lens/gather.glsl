// Adds up the light that one band spreads over a workgroup's block of pixels.
//
// A source's weight differs for each pixel, but all else about it does not. So an invocation takes a
// source to a patch of 4x2 pixels at once, in registers, and SLICES invocations share the rows of
// sources around those. In the end they exchange their sums, and each has the whole light of OWNED
// pixels. The kernel defines SLICES and the SIDE of its block.

#include "lens/shapes.h"
#include "lens/compose.h"

#define PATCHES (INVOCATIONS / SLICES)
#define OWNED (8 / SLICES)
#define SLICE (INVOCATION / PATCHES)

shared float exchanged[8 * INVOCATIONS];
// The result of `gather`, for the pixels that this invocation owns.
Light gathered[OWNED];

ivec2 patch_corner(ivec2 group)
{
    return group * SIDE + ivec2(INVOCATION % (SIDE / 4) * 4, INVOCATION % PATCHES / (SIDE / 4) * 2);
}

ivec2 owned_pixel(ivec2 group, int index)
{
    int place = SLICE * OWNED + index;
    return patch_corner(group) + ivec2(place % 4, place / 4);
}

// Takes one channel of this invocation's sums for its two rows, and returns its own pixels' totals.
vec4 exchange(vec4 top, vec4 bottom)
{
    for (int i = 0; i < 4; i++) {
        exchanged[i * INVOCATIONS + INVOCATION] = top[i];
        exchanged[(i + 4) * INVOCATIONS + INVOCATION] = bottom[i];
    }
    group_sync();
    vec4 totals = ZERO4;
    for (int i = 0; i < OWNED; i++) {
        for (int slice = 0; slice < SLICES; slice++)
            totals[i] += exchanged[(SLICE * OWNED + i) * INVOCATIONS + slice * PATCHES + INVOCATION % PATCHES];
    }
    group_sync();
    return totals;
}

// The values that all sources of a band share.
struct Band {
    int number, level;
    vec4 ramps;
    float largest, area;
};

Band describe_band(int band)
{
    // A level's pixel holds two bands, which its radius tells apart.
    int level = level_of(band), first = first_band(level, int(band > 0));
    vec4 ramps = STEP == LENS_COMPOSE ? ramps_around(band, band)
                 : band == first      ? vec4(1, 0, ramp_after(first))
                                      : vec4(ramp_after(first), 0, 0);
    return Band(band, STEP == LENS_COMPOSE ? 0 : level, ramps, largest_in(band), area_in(band));
}

// Returns a band's share of a pixel of its level, as a source. Its radius is in that level's
// pixels, and its light is divided by the sum of its weights.
Light source_at(Band band, ivec2 at)
{
#if STEP == LENS_COMPOSE
    Light source = add_pixel(no_light(), band.ramps, at, 1.0);
#else
    int rows = HEIGHT_OF(LEVEL) / LEVEL_TEXELS, column = folded(at.x, WIDTH_OF(LEVEL)), row = folded(at.y, rows);
    vec4 covers = READ(LEVEL, column, row + 2 * rows);
    covers = band.number < 0 ? covers : covers.yxwz;
    Light source = Light(READ(LEVEL, column, band.number < 0 ? row : row + rows), covers.x, covers.z);
#endif
    float radius = source.radius / max(prominence(source.colour, source.cover), 1e-9), share = 1.0;
#if STEP != LENS_COMPOSE
    share = share_between(band.ramps, band.number < 0 ? -radius : radius);
    if (int(lens.edge) == EDGE_TRANSPARENT && at != ivec2(column, row))
        source.colour = ZERO4;
#endif
    radius = clamp(radius, 0.0, band.largest) / float(1 << band.level);
    radius = sqrt(max(radius * radius - (STEP == LENS_COMPOSE ? PIXEL_SOFTNESS : LEVEL_SOFTNESS), MIN_SHARPENED_SQUARE * radius * radius));
    share = source.cover > 0.0 ? share / total_weight(band.area, radius) : 0.0;
    return Light(source.colour * share, source.cover * share, radius);
}

// Fills `gathered` with one band's light. `nearby` is the record of bands_nearby for the block.
void gather(int band, ivec2 group, vec4 nearby)
{
    float largest = band == 0 ? max(nearby[1], nearby[2]) : band < 0 ? nearby[1] : nearby[2];
    float rim = min(largest, largest_in(band)) / float(1 << level_of(band)) + 0.5;
    Band described = describe_band(band);
    int shape = has_blades(band) ? sign(band) + 1 : 1, reach = int(rim);
    ivec2 corner = patch_corner(group), table = ivec2(0, shape * OUTLINE_SIDE) + OUTLINE_SIDE / 2;
    // Each matrix column is one channel of a row of four pixels.
    mat4 top = mat4(0), bottom = mat4(0);
    vec4 top_cover = ZERO4, bottom_cover = ZERO4;
    for (int row = SLICE - reach; row <= reach + 1; row += SLICES) {
        float apart = float(max(-row, row - 1));
        int across = int(sqrt(max(rim * rim - apart * apart, 0.0)));
        for (int column = -across; column <= across + 3; column++) {
            Light source = source_at(described, corner + ivec2(column, row));
            if (source.cover == 0.0)
                continue;
            ivec2 offset = table - ivec2(column, row);
            vec4 upper = clamp(source.radius + 0.5 - READ(OUTLINES, offset.x, offset.y), 0.0, 1.0);
            vec4 lower = clamp(source.radius + 0.5 - READ(OUTLINES, offset.x, offset.y + 1), 0.0, 1.0);
            top += outerProduct(upper, source.colour);
            bottom += outerProduct(lower, source.colour);
            top_cover += upper * source.cover;
            bottom_cover += lower * source.cover;
        }
    }
    for (int c = 0; c < 4; c++)
        top[c] = exchange(top[c], bottom[c]);
    top_cover = exchange(top_cover, bottom_cover);
    for (int i = 0; i < OWNED; i++)
        gathered[i] = Light(transpose(top)[i], top_cover[i], 0.0);
}

// `shown` is what has been composited from front to back. `fill` is the sum of all layers by
// filling_of, which fills what stays uncovered.
struct Stack {
    Light shown, fill;
};

Stack put_behind(Stack stack, Light light, float filling)
{
    float left = 1.0 - stack.shown.cover, share = light.cover > left ? left / light.cover : 1.0;
    stack.shown.colour += light.colour * share;
    stack.shown.cover = min(stack.shown.cover + light.cover, 1.0);
    stack.fill.colour += light.colour * filling;
    stack.fill.cover += light.cover * filling;
    return stack;
}
