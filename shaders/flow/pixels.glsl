// The steps that work on each pixel, or each cell, by itself.

#include "flow/method.glsl"
#include "flow/dense.h"
#include "flow/between.h"
#include "flow/maps.h"
#include "flow/blur.h"

vec4 shade(ivec2 texel)
{
    int x = texel.x, y = texel.y;
#if STEP == FLOW_FEATURES
    return features(READ(ONE, x, y));
#elif STEP == FLOW_HALVE
    // Four bilinear samples weigh four pixels each way by 1, 3, 3 and 1.
    vec2 middle = vec2(2 * texel) + 0.5;
    return (one_at(middle + vec2(-0.75, -0.75)) + one_at(middle + vec2(0.75, -0.75)) +
            one_at(middle + vec2(-0.75, 0.75)) + one_at(middle + vec2(0.75, 0.75))) / 4.0;
#elif STEP == FLOW_LINES
    return lit_shares(x, y == 0);
#elif STEP == FLOW_UNBAR
    return without_bars(x, y);
#elif STEP == FLOW_DENSIFY
    return densify(x, y);
#elif STEP == FLOW_REFINE
    return refine(x, y);
#elif STEP == FLOW_FILL
    return fill(x, y);
#elif STEP == FLOW_MIDDLE
    return middle(x, y);
#elif STEP == FLOW_WARP
    return warp(x, y);
#elif STEP == FLOW_MERGE
    return merge(x, y);
#elif STEP == FLOW_CELLS
    return nearest_in_cell(x, y);
#elif STEP == FLOW_PASSING
    return passing(x, y);
#elif STEP == FLOW_STRETCH
    return stretch(x, y);
#elif STEP == FLOW_EXPOSE
    return expose(x, y);
#elif STEP == FLOW_VECTORS
    return join(enlarge(x, y), vec2(0, 1));
#elif STEP == FLOW_WHEEL
    return wheel(enlarge(x, y));
#endif
}
