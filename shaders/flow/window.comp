// Kernel window: a workgroup searches the window of one patch whose guess, in FLOW, fits badly. An
// invocation tries four neighbouring vectors at once, since they read almost the same pixels.

#define INVOCATIONS 32
#include "kernel.glsl"
#include "flow/method.glsl"

// Returns the costs of a vector and of the three to its right. Each is the greater of the costs
// over all rows and over every other row, since a chance match is seldom good on both.
vec4 patch_costs(ivec2 corner, ivec2 vector)
{
    vec4 sums = ZERO4, squares = ZERO4, odd_sums = ZERO4, odd_squares = ZERO4;
    for (int y = corner.y; y < corner.y + ROLLED(PATCH_SIDE); y++) {
        ivec2 there = ivec2(corner.x, y) + vector;
        vec4 others = ZERO4, row_sums = ZERO4, row_squares = ZERO4;
        for (int i = 1; i < 4; i++)
            others[i] = LUMA(OTHER, there.x + i - 1, there.y);
        for (int x = 0; x < PATCH_SIDE; x++) {
            others = vec4(others.yzw, LUMA(OTHER, there.x + x + 3, there.y));
            vec4 differences = others - LUMA(ONE, corner.x + x, y);
            row_sums += differences;
            row_squares += differences * differences;
        }
        sums += row_sums;
        squares += row_squares;
        odd_sums += row_sums * float((y - corner.y) % 2 * 2);
        odd_squares += row_squares * float((y - corner.y) % 2 * 2);
    }
    vec4 costs;
    for (int i = 0; i < 4; i++)
        costs[i] = max(cost_of(sums[i], squares[i]), cost_of(odd_sums[i], odd_squares[i]));
    return costs;
}

void run(ivec2 group)
{
    vec4 guess = READ(FLOW, group.x, group.y);
    vec2 centre = patch_centre(group.x, group.y), predicted = predicted_at(centre);
    int reach = int(guess[3]), side = 2 * reach + 1, quads = (side + 3) / 4;
    // `best` holds the cost, the index in the window, and the vector.
    vec4 best = vec4(guess[2] * WINDOW_MARGIN, -1, guess.xy);
    IN_PARALLEL(quad, reach > 0 ? side * quads : 0) {
        ivec2 first = ivec2(quad % quads * 4, quad / quads) - reach;
        vec4 costs = patch_costs(ivec2(patch_corner(group.x, group.y)), first);
        for (int i = 0; i < 4; i++) {
            vec2 vector = vec2(first.x + i, first.y);
            float cost = with_prior(costs[i], norm(vector - predicted));
            if (cost < best[0] && first.x + i <= reach && in_level(centre + vector))
                best = vec4(cost, 4 * quad + i, vector);
        }
    }
    best = group_min(best);
    if (INVOCATION == 0)
        WRITE(group.x, group.y, vec4(best.zw, 0, 0));
}
