// Kernel window: a workgroup searches the window of one patch whose guess, in FLOW, fits badly. An
// invocation tries four neighbouring vectors at once, since they read almost the same pixels.

#define INVOCATIONS 32
#include "kernel.glsl"
#include "flow/method.glsl"

// Of the vector, and of the three to its right.
vec4 patch_costs(ivec2 corner, ivec2 vector)
{
    mat4x3 sums = mat4x3(0);
    vec4 squares = ZERO4;
    for (int y = corner.y + 1; y < corner.y + ROLLED(PATCH_SIDE); y += 2) {
        ivec2 there = ivec2(corner.x, y) + vector;
        mat4x3 others;
        for (int i = 1; i < 4; i++)
            others[i] = CLAMPED(OTHER, there.x + i - 1, there.y).rgb;
        for (int x = 0; x < PATCH_SIDE; x++) {
            others = mat4x3(others[1], others[2], others[3], CLAMPED(OTHER, there.x + x + 3, there.y).rgb);
            vec3 own = CLAMPED(ONE, corner.x + x, y).rgb;
            for (int i = 0; i < 4; i++) {
                sums[i] += others[i] - own;
                squares[i] += dot(others[i] - own, others[i] - own);
            }
        }
    }
    vec4 costs;
    for (int i = 0; i < 4; i++)
        costs[i] = cost_of(vec4(sums[i], 0), squares[i]);
    return costs;
}

void run(ivec2 group)
{
    vec4 guess = READ(FLOW, group.x, group.y);
    vec2 centre = patch_centre(group.x, group.y), usual = usual_at(centre);
    int reach = int(guess[3]), side = 2 * reach + 1, quads = (side + 3) / 4;
    // The cost, the place in the window, and the vector.
    vec4 best = vec4(guess[2] * WINDOW_MARGIN, -1, guess.xy);
    IN_PARALLEL(quad, reach > 0 ? side * quads : 0) {
        ivec2 first = ivec2(quad % quads * 4, quad / quads) - reach;
        vec4 costs = patch_costs(ivec2(patch_corner(group.x, group.y)), first);
        for (int i = 0; i < 4; i++) {
            vec2 vector = vec2(first.x + i, first.y);
            float cost = with_prior(costs[i], norm(vector - usual));
            if (cost < best[0] && first.x + i <= reach && in_level(centre + vector))
                best = vec4(cost, 4 * quad + i, vector);
        }
    }
    best = group_min(best);
    if (INVOCATION == 0)
        WRITE(group.x, group.y, vec4(best.zw, 0, 0));
}
