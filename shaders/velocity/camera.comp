// Kernel camera: one workgroup looks at the whole frame.

#define INVOCATIONS 64
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/probes.h"

void run(ivec2 group)
{
    write_camera();
}
