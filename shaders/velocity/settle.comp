// Kernel settle: a workgroup refines one patch's residual.

#define INVOCATIONS 64
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/aligned.h"
#include "velocity/match.h"

Mismatch level_mismatch(int left, int top, int across, int down)
{
    Mismatch sum = no_mismatch();
    for (int y = 0; y < ROLLED(PATCH_SIDE); y++) {
        for (int x = 0; x < PATCH_SIDE; x++)
            sum = add_pixel(sum, level_texel(left + x - across, top + y - down), own_patch[y * PATCH_SIDE + x],
                            level_texel(left + x + across, top + y + down));
    }
    return sum;
}

#include "velocity/sparks.h"
#include "velocity/settle.h"

void run(ivec2 group)
{
    vec4 found = settle(group.x, group.y);
    if (INVOCATION == 0)
        WRITE(group.x, group.y, found);
}
