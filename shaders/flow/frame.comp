// Kernel frame: the steps in which one workgroup sums up a whole frame.

#define INVOCATIONS 128
#include "kernel.glsl"
#include "flow/method.glsl"
#include "flow/frame.h"

void run(ivec2 group)
{
#if STEP == FLOW_BOUNDS
    vec4 record = find_bounds();
#elif STEP == FLOW_JUDGE
    vec4 record = group.x == VERDICT_LOST ? judge() : background();
#endif
    if (INVOCATION == 0)
        WRITE(group.x, 0, record);
}
