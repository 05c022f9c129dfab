// The steps in which an invocation matches one patch.

#include "flow/method.glsl"

float patch_cost(vec2 corner, vec2 vector)
{
    float sum = 0.0, squares = 0.0;
    for (int row = 0; row < ROLLED(PATCH_SIDE); row++) {
        for (int column = 0; column < PATCH_SIDE; column++) {
            ivec2 at = ivec2(corner) + ivec2(column, row);
            float difference = other_luma(vec2(at) + vector) - LUMA(ONE, at.x, at.y);
            sum += difference;
            squares += difference * difference;
        }
    }
    return cost_of(sum, squares);
}

Slopes patch_slopes(vec2 corner, vec2 vector)
{
    Slopes slopes = Slopes(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, ZERO2);
    for (int row = 0; row < ROLLED(PATCH_SIDE); row++) {
        ivec2 at = ivec2(corner) + ivec2(0, row);
        float left = LUMA(ONE, at.x - 1, at.y), own = LUMA(ONE, at.x, at.y);
        for (int x = at.x; x < at.x + PATCH_SIDE; x++) {
            float right = LUMA(ONE, x + 1, at.y), across = (right - left) * 0.5;
            float down = (LUMA(ONE, x, at.y + 1) - LUMA(ONE, x, at.y - 1)) * 0.5;
            float difference = other_luma(vec2(x, at.y) + vector) - own;
            slopes.x += across;
            slopes.y += down;
            slopes.difference += difference;
            slopes.xx += across * across;
            slopes.mixed += across * down;
            slopes.yy += down * down;
            slopes.pull += vec2(across, down) * difference;
            left = own;
            own = right;
        }
    }
    return slopes;
}

// The vectors tried so far. Once is_new's loop is unrolled every index is a constant, so the array
// stays in registers.
vec2 tried[MAX_TRIED];

bool is_new(vec2 vector, int count)
{
    bool fresh = true;
    for (int i = 0; i < MAX_TRIED; i++) {
        fresh = fresh && (i >= count || square(vector - tried[i]) > SAME_VECTOR * SAME_VECTOR);
        tried[i] = i != count ? tried[i] : fresh ? vector : NO_VECTOR;
    }
    return fresh;
}

#include "flow/patches.h"

vec4 shade(ivec2 texel)
{
#if STEP == FLOW_GUESS
    return guess(texel.x, texel.y);
#elif STEP == FLOW_SEARCH
    // A level with no window to search has no passes before this one.
    vec4 found = HAS(FLOW) ? READ(FLOW, texel.x, texel.y) : guess(texel.x, texel.y);
    return join(descend(texel.x, texel.y, xy(found), DESCENT_ITERATIONS), ZERO2);
#elif STEP == FLOW_SPREAD
    return spread(texel.x, texel.y);
#endif
}
