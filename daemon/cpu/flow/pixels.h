/* Includes the rest of shaders/flow/, and renders one pixel of any step that writes four
 * numbers. */
#pragma once

#include "cpu/flow/rows.h"

/* clang-format off */
#include "shaders/flow/luma.h"
#include "shaders/flow/bars.h"
#include "shaders/flow/frame.h"
#include "shaders/flow/patches.h"
#include "shaders/flow/dense.h"
#include "shaders/flow/overlay.h"
#include "shaders/flow/stillness.h"
#include "cpu/flow/cells.h"
#include "shaders/flow/between.h"
#include "shaders/flow/warp.h"
#include "shaders/flow/soften.h"
#include "shaders/flow/maps.h"
#include "shaders/flow/blur.h"
/* clang-format on */

FUNCTION vec4 compare_windows(vec2 before, vec2 after)
{
    vec4 first[WINDOW_SIDE], second[WINDOW_SIDE], sizes = ZERO4, moments[4] = {0};
    sample_square(first, ONE, before - (WINDOW_SIDE - 1) / 2.0F);
    sample_square(second, OTHER, after - (WINDOW_SIDE - 1) / 2.0F);
    UNROLL for (int i = 0; i < WINDOW_SIDE; i++)
    {
        vec4 sum = first[i] + second[i], difference = second[i] - first[i];
        sizes += abs4(difference);
        moments[0] += sum;
        moments[1] += sum * sum;
        moments[2] += difference;
        moments[3] += difference * difference;
    }
    vec4 sums = totals4(moments[0], moments[1], moments[2], moments[3]);
    return window_result(dot4(sizes, ZERO4 + 1), xy(sums), zw(sums));
}

/* Does `densify` for the 4x4 pixels that lie under the same four patches, and writes those that are
 * in `to`. */
static void densify_block(const struct view *to, int column, int row)
{
    int left = column * PATCH_STRIDE + PATCH_STRIDE / 2,
        top = row * PATCH_STRIDE + PATCH_STRIDE / 2;
    struct rect area = rect_intersection((struct rect){{left, left + 4}, {top, top + 4}}, to->rect);
    vec4 xs[4] = {0}, ys[4] = {0}, weights[4] = {0}, own[4], other[4],
         mean = mean_of_patches(column, row);
    bool is_inside = true;
    for (int i = 0; mean[2] >= SAME_PATCHES && i < 4; i++) {
        vec4 patch = CLAMPED(FLOW, column + i % 2, row + i / 2);
        vec2 there = vec2(left, top) + xy(patch);
        is_inside &= in_level(there) && in_level(there + 3);
        if (i == 0)
            sample_square(own, ONE, vec2(left, top));
        sample_square(other, OTHER, there);
        UNROLL for (int y = 0; y < 4; y++)
        {
            vec4 weight = PATCH_WEIGHT(PATCH_ERROR(patch, abs4(other[y] - own[y])));
            xs[y] += weight * patch[0];
            ys[y] += weight * patch[1];
            weights[y] += weight;
        }
    }
    for (int y = area.y.start; y < area.y.end; y++) {
        vec4 each = mean[2] < SAME_PATCHES ? ZERO4 : 1 / weights[y - top],
             across = xs[y - top] * each, down = ys[y - top] * each;
        for (int x = area.x.start; x < area.x.end; x++)
            PIXEL(view_at(to, x, y)) = mean[2] < SAME_PATCHES ? join(xy(mean), ZERO2)
                                       : is_inside ? vec4(across[x - left], down[x - left], 0, 0)
                                                   : densify(x, y);
    }
}

static void render_densify(const struct view *to)
{
    for (int row = (to->rect.y.start + 2) / 4 - 1; 4 * row + 2 < to->rect.y.end; row++) {
        for (int column = (to->rect.x.start + 2) / 4 - 1; 4 * column + 2 < to->rect.x.end; column++)
            densify_block(to, column, row);
    }
}

INLINE bool has_overlay_near(struct rect rect, float reach)
{
    return has_overlay_within(vec4(rect.x.start, rect.y.start, rect.x.end, rect.y.end) +
                              vec4(-1, -1, 1, 1) * (reach + 1));
}

FUNCTION vec4 search(int column, int row)
{
    take_patch(column, row);
    vec4 guessed = guess(column, row);
    vec2 best = guessed[3] > 0 ? search_window(column, row, (int)guessed[3], xy(guessed),
                                               guessed[2] * WINDOW_MARGIN)
                               : xy(guessed);
    return join(descend(column, row, best, DESCENT_ITERATIONS), ZERO2);
}

INLINE vec4 flow_step(int number, int x, int y)
{
    switch (number) {
    case FLOW_LINES:
        return lit_shares(x, y == 0);
    case FLOW_BOUNDS:
        return find_bounds();
    case FLOW_SEARCH:
        return search(x, y);
    case FLOW_SPREAD:
        take_patch(x, y);
        return spread(x, y);
    case FLOW_FILL:
        return fill(x, y);
    case FLOW_JUDGE:
        return x == VERDICT_LOST ? judge() : background();
    case FLOW_SURROUND:
        return surround(x, y);
    case FLOW_VOTE:
        return vote(x, y);
    case FLOW_MARK:
        return mark(x, y);
    case FLOW_GROW:
        return grow(x, y);
    case FLOW_UNPACK:
        return unpack(x, y);
    case FLOW_PACK:
        return pack(x, y);
    case FLOW_BORDER:
        return shrink_border(x, y);
    case FLOW_MIDDLE:
        return middle(x, y);
    case FLOW_BEND:
        return bend(x, y);
    case FLOW_CALM:
        return smooth_unchecked(x, y);
    case FLOW_MEDIAN:
        return median_texel(x, y);
    case FLOW_DISAGREE:
        return disagree(x, y);
    case FLOW_SOFTNESS:
        return softness(x, y);
    case FLOW_BLOCKS:
        return block_motion(x, y);
    case FLOW_MERGE:
        return merge(x, y);
    case FLOW_CELLS:
        return nearest_in_cell(x, y);
    case FLOW_OCCLUDERS:
        return find_occluder(x, y);
    case FLOW_VECTORS:
        return join(enlarge(x, y), vec2(0, 1));
    default:
        return wheel(enlarge(x, y));
    }
}
