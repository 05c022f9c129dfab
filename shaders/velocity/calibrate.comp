// Kernel calibrate: one workgroup tries other readings of the map.

#define INVOCATIONS 128
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/calibrate.h"

void run(ivec2 group)
{
    write_calibration(read_camera());
}
