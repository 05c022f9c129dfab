// Kernel spread: spreads the light of a level's two bands on either side of the focus, and
// composites each pair.

#define INVOCATIONS 64
#define SLICES 8
#define SIDE BLOCK_SIDE
#include "kernel.glsl"
#include "lens/method.glsl"
#include "lens/bands.glsl"
#include "lens/level.glsl"
#include "lens/gather.glsl"

void run(ivec2 group)
{
    // At the last level a block is two cells wide.
    int level = int(lens.level), bands = 0;
    vec4 nearby = ZERO4;
    for (int i = 0; i < 4; i++) {
        ivec2 at = group * BLOCK_SIDE + ivec2(i & 1, i >> 1) * (BLOCK_SIDE - 1) << level;
        at = min(at / CELL_SIDE, ivec2(WIDTH_OF(CELLS), HEIGHT_OF(CELLS)) - 1);
        nearby = max(nearby, READ(CELLS, at.x, at.y));
        bands |= int(READ(CELLS, at.x, at.y)[0]);
    }
    Stack near = Stack(no_light(), no_light()), far = near;
    bands &= 3 * bit_of(first_band(level, 0)) | 3 * bit_of(first_band(level, 1));
    for (; bands != 0; bands &= bands - 1) {
        int band = findLSB(bands) - LAST_BAND;
        gather(band, group, nearby);
        if (band < 0)
            near = put_behind(near, gathered[0], 0.0);
        else
            far = put_behind(far, gathered[0], 0.0);
    }
    write_level(owned_pixel(group, 0), near.shown, far.shown);
}
