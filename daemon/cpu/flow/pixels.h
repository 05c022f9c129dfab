/* One pixel of any step. */
#pragma once

#include "cpu/flow/rows.h"

/* clang-format off */
#include "shaders/flow/pyramid.h"
#include "shaders/flow/bars.h"
#include "shaders/flow/frame.h"
#include "shaders/flow/patches.h"
#include "shaders/flow/dense.h"
#include "shaders/flow/between.h"
#include "shaders/flow/maps.h"
#include "shaders/flow/blur.h"
/* clang-format on */

FUNCTION vec4 halve(int x, int y)
{
    vec4 sum = ZERO4;
    for (int i = 0; i < 16; i++) {
        int across = i % 4, down = i / 4;
        float weight = (across % 3 == 0 ? 1.0F : 3.0F) * (down % 3 == 0 ? 1.0F : 3.0F);
        sum += CLAMPED(ONE, 2 * x - 1 + across, 2 * y - 1 + down) * weight;
    }
    return sum / 64.0F;
}

FUNCTION vec4 search(int column, int row)
{
    vec4 guessed = guess(column, row);
    vec2 centre = patch_centre(column, row), usual = guessed[3] > 0 ? usual_at(centre) : ZERO2;
    Match best = {xy(guessed), guessed[2] * WINDOW_MARGIN};
    for (int reach = (int)guessed[3], down = -reach; down <= reach && reach > 0; down++) {
        for (int across = -reach; across <= reach; across++) {
            if (in_level(centre + vec2(across, down)))
                best = consider(best, column, row, vec2(across, down), usual);
        }
    }
    return join(descend(column, row, best.vector, DESCENT_TURNS), ZERO2);
}

FUNCTION vec4 flow_step(int number, int x, int y)
{
    switch (number) {
    case FLOW_FEATURES:
        return features(READ(ONE, x, y));
    case FLOW_COPY:
        return READ(ONE, x, y);
    case FLOW_HALVE:
        return halve(x, y);
    case FLOW_LINES:
        return lit_shares(x, y == 0);
    case FLOW_BOUNDS:
        return find_bounds();
    case FLOW_UNBAR:
        return without_bars(x, y);
    case FLOW_SEARCH:
        return search(x, y);
    case FLOW_SPREAD:
        return spread(x, y);
    case FLOW_DENSIFY:
        return densify(x, y);
    case FLOW_REFINE:
        return refine(x, y);
    case FLOW_FILL:
        return fill(x, y);
    case FLOW_JUDGE:
        return x == 0 ? judge() : background();
    case FLOW_MIDDLE:
        return middle(x, y);
    case FLOW_WARP:
        return warp(x, y);
    case FLOW_MERGE:
        return merge(x, y);
    case FLOW_CELLS:
        return nearest_in_cell(x, y);
    case FLOW_PASSING:
        return passing(x, y);
    case FLOW_STRETCH:
        return stretch(x, y);
    case FLOW_EXPOSE:
        return expose(x, y);
    case FLOW_VECTORS:
        return join(enlarge(x, y), vec2(0, 1));
    default:
        return wheel(enlarge(x, y));
    }
}
