// Kernel split: shrinks a level's two bands on either side of the focus. Each pixel is their mean
// under a tent, so that a light does not snap to the level's grid.

#define INVOCATIONS 64
#include "kernel.glsl"
#include "lens/method.glsl"
#include "lens/bands.glsl"
#include "lens/level.glsl"

void run(ivec2 group)
{
    ivec2 at = group * BLOCK_SIDE + ivec2(INVOCATION % BLOCK_SIDE, INVOCATION / BLOCK_SIDE);
    int level = int(lens.level), size = 1 << level;
    ivec2 first = at * size - size / 2, last = first + 2 * size - 1;
    int bands = bands_at(first.x, first.y) | bands_at(last.x, first.y) | bands_at(first.x, last.y) |
                bands_at(last.x, last.y);
    vec4 near_ramps = ramps_around(first_band(level, 0), first_band(level, 0) + 1);
    vec4 far_ramps = ramps_around(first_band(level, 1), first_band(level, 1) + 1);
    Light near = no_light(), far = near;
    int count = has_side(bands, level, 0) || has_side(bands, level, 1) ? 4 << 2 * level : 0;
    for (int i = 0; i < count; i++) {
        ivec2 offset = ivec2(i & 2 * size - 1, i >> level + 1), from = first + offset;
        vec2 tent = float(size) - abs(vec2(offset - size) + 0.5);
        float weight = tent.x * tent.y / float(1 << 4 * level);
        near = add_pixel(near, near_ramps, from, weight);
        far = add_pixel(far, far_ramps, from, weight);
    }
    write_level(at, near, far);
}
