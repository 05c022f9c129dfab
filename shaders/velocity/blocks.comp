// Kernel blocks: a workgroup bounds the motion in one block of cells.

#define INVOCATIONS 32
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/cells.h"

void run(ivec2 group)
{
    write_block(group.x, group.y);
}
