// Kernel cells: a workgroup fits the surfaces of one cell.

#define INVOCATIONS 16
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/cells.h"

void run(ivec2 group)
{
    write_cell(read_camera(), group.x, group.y);
}
