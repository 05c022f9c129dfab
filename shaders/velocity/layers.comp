// Kernel layers: a workgroup merges the surfaces around one tile.

#define INVOCATIONS 16
#include "kernel.glsl"
#include "velocity/method.glsl"
#include "velocity/tiles.h"
#include "velocity/layers.h"

// A tile samples the stretches of its neighbours' layers, so it takes as many instants as they do.
void run(ivec2 group)
{
    write_layers(read_camera(), group.x, group.y, LAYERED_INSTANTS);
}
