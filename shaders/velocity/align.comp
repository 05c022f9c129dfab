// Kernel align: an invocation makes one pixel of the aligned level, which aligned.h describes.

#define INVOCATIONS 64
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/tiles.h"
#include "velocity/aligned.h"
#include "velocity/align.h"

void run(ivec2 group)
{
    ivec2 at = group * ALIGNED_SIDE + ivec2(INVOCATION % ALIGNED_SIDE, INVOCATION / ALIGNED_SIDE);
    WRITE(at.x, at.y, align(read_camera(), at.x, at.y));
}
