// The steps of estimating motion that work on each pixel, or each cell, by itself.

#include "flow/method.glsl"
#include "flow/dense.h"
#include "flow/overlay.h"
#include "flow/stillness.h"
#include "flow/cells.glsl"
#include "flow/between.h"
#include "flow/warp.h"
#include "flow/soften.h"
#include "flow/maps.h"
#include "flow/blur.h"

vec4 compare_windows(vec2 before, vec2 after)
{
    float sizes = 0.0;
    vec2 sums = ZERO2, differences = ZERO2;
    for (int row = 0; row < ROLLED(WINDOW_SIDE); row++) {
        for (int column = 0; column < WINDOW_SIDE; column++) {
            vec2 by = vec2(column, row) - float(WINDOW_SIDE - 1) / 2.0;
            float first = one_luma(before + by), second = other_luma(after + by);
            sizes += abs(second - first);
            sums += vec2(1, first + second) * (first + second);
            differences += vec2(1, second - first) * (second - first);
        }
    }
    return window_result(sizes, sums, differences);
}

vec4 shade(ivec2 texel)
{
    int x = texel.x, y = texel.y;
#if STEP == FLOW_LUMA
    return vec4(luma_of_input(READ(ONE, x, y)));
#elif STEP == FLOW_HALVE
    // Four bilinear samples weigh four pixels each way by 1, 3, 3 and 1.
    vec2 middle = vec2(2 * texel) + 0.5;
    return (one_at(middle + vec2(-0.75, -0.75)) + one_at(middle + vec2(0.75, -0.75)) +
            one_at(middle + vec2(-0.75, 0.75)) + one_at(middle + vec2(0.75, 0.75))) / 4.0;
#elif STEP == FLOW_LINES
    return lit_shares(x, y == 0);
#elif STEP == FLOW_UNBAR
    return vec4(without_bars(x, y));
#elif STEP == FLOW_SURROUND
    return surround(x, y);
#elif STEP == FLOW_VOTE
    return vote(x, y);
#elif STEP == FLOW_MARK
    return mark(x, y);
#elif STEP == FLOW_GROW
    return grow(x, y);
#elif STEP == FLOW_UNPACK
    return unpack(x, y);
#elif STEP == FLOW_PACK
    return pack(x, y);
#elif STEP == FLOW_BORDER
    return shrink_border(x, y);
#elif STEP == FLOW_DENSIFY
    return densify(x, y);
#elif STEP == FLOW_REFINE
    return refine(x, y);
#elif STEP == FLOW_FILL
    return fill(x, y);
#elif STEP == FLOW_MIDDLE
    return middle(x, y);
#elif STEP == FLOW_BEND
    return bend(x, y);
#elif STEP == FLOW_CALM
    return smooth_unchecked(x, y);
#elif STEP == FLOW_MEDIAN
    return median_texel(x, y);
#elif STEP == FLOW_DISAGREE
    return disagree(x, y);
#elif STEP == FLOW_SOFTNESS
    return softness(x, y);
#elif STEP == FLOW_SOFTEN
    return soften(x, y);
#elif STEP == FLOW_BLOCKS
    return block_motion(x, y);
#elif STEP == FLOW_WARP
    return warp(x, y);
#elif STEP == FLOW_MERGE
    return merge(x, y);
#elif STEP == FLOW_CELLS
    return nearest_in_cell(x, y);
#elif STEP == FLOW_OCCLUDERS
    return find_occluder(x, y);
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
