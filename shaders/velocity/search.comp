// Kernel search: a workgroup finds one coarse patch's residual by exhaustive search.

#define INVOCATIONS 64
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/aligned.h"
#include "velocity/match.h"

shared vec4 window[WINDOW_SIDE * WINDOW_SIDE];

Mismatch window_mismatch(int step)
{
    Mismatch sum = no_mismatch();
    for (int y = 0; y < ROLLED(PATCH_SIDE); y++) {
        for (int x = 0; x < PATCH_SIDE; x++) {
            int at = (y + SEARCH_REACH) * WINDOW_SIDE + x + SEARCH_REACH;
            sum = add_pixel(sum, window[at - step], window[at], window[at + step]);
        }
    }
    return sum;
}

#include "velocity/search.h"

void run(ivec2 group)
{
    vec4 found = search(group.x, group.y);
    if (INVOCATION == 0)
        WRITE(group.x, group.y, found);
}
