// Kernel lens cells: a workgroup finds the bands in one cell, or those whose light reaches it.

#define INVOCATIONS 32
#include "kernel.glsl"
#include "lens/method.glsl"
#include "lens/bands.glsl"
#include "lens/cells.h"

void run(ivec2 group)
{
#if STEP == LENS_CELLS
    vec4 record = bands_in_cell(group.x, group.y);
#elif STEP == LENS_NEARBY
    vec4 record = bands_nearby(group.x, group.y);
#endif
    if (INVOCATION == 0)
        WRITE(group.x, group.y, record);
}
