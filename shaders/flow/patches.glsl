// The steps in which an invocation matches one patch.

#include "flow/method.glsl"

float patch_cost(vec2 corner, vec2 vector)
{
    vec3 sum = vec3(0);
    float squares = 0.0;
    for (int row = 1; row < ROLLED(PATCH_SIDE); row += 2) {
        for (int column = 0; column < PATCH_SIDE; column++) {
            ivec2 at = ivec2(corner) + ivec2(column, row);
            vec3 difference = other_at(vec2(at) + vector).rgb - CLAMPED(ONE, at.x, at.y).rgb;
            sum += difference;
            squares += dot(difference, difference);
        }
    }
    return cost_of(vec4(sum, 0), squares);
}

Slopes patch_slopes(vec2 corner, vec2 vector)
{
    Slopes slopes = Slopes(ZERO4, ZERO4, ZERO4, 0.0, 0.0, 0.0, ZERO2);
    for (int row = 1; row < ROLLED(PATCH_SIDE); row += 2) {
        ivec2 at = ivec2(corner) + ivec2(0, row);
        vec3 left = CLAMPED(ONE, at.x - 1, at.y).rgb, own = CLAMPED(ONE, at.x, at.y).rgb;
        for (int x = at.x; x < at.x + PATCH_SIDE; x++) {
            vec3 right = CLAMPED(ONE, x + 1, at.y).rgb, across = (right - left) * 0.5;
            vec3 down = (CLAMPED(ONE, x, at.y + 1).rgb - CLAMPED(ONE, x, at.y - 1).rgb) * 0.5;
            vec3 difference = other_at(vec2(x, at.y) + vector).rgb - own;
            slopes.x.rgb += across;
            slopes.y.rgb += down;
            slopes.difference.rgb += difference;
            slopes.xx += dot(across, across);
            slopes.mixed += dot(across, down);
            slopes.yy += dot(down, down);
            slopes.pull += vec2(dot(across, difference), dot(down, difference));
            left = own;
            own = right;
        }
    }
    return slopes;
}

// Its indices are all constants once the loop is unrolled, so it stays in registers.
vec2 tried[MOST_TRIED];

bool is_new(vec2 vector, int count)
{
    bool fresh = true;
    for (int i = 0; i < MOST_TRIED; i++) {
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
    return join(descend(texel.x, texel.y, xy(found), DESCENT_TURNS), ZERO2);
#elif STEP == FLOW_SPREAD
    return spread(texel.x, texel.y);
#endif
}
