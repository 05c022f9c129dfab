// Weighs the residual for each pixel of the level, and corrects the exposure by it.

#include "velocity/method.glsl"
#include "velocity/aligned.h"

vec4 sum_along(vec2 first, vec2 step, int count)
{
    vec4 sum = ZERO4;
    for (int i = 0; i < count; i++)
        sum += SAMPLE(FRAME, first + step * float(i));
    return sum;
}

#include "velocity/residual.h"

vec4 shade(ivec2 texel)
{
#if STEP == STEP_RESIDUAL
    return residual_at(read_camera(), texel.x, texel.y);
#elif STEP == STEP_CORRECT
    return correct(read_camera(), texel.x, texel.y, residual_of(texel.x, texel.y), READ(EXPOSED, texel.x, texel.y));
#endif
}
