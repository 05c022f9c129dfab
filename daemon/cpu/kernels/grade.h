/* What an exposure works out once for each pixel. A vec holds one number for each of several. */
#pragma once

#include "cpu/kernels/simd.h"
#include "cpu/scene_kernels.h"
#include "shaders/exposure/tuning.glsl"

INLINE ivec lanes_within(int first, struct span span)
{
    vec x = VEC_INDICES + (float)first;
    return (x >= (float)span.start) & (x < (float)span.end);
}

/* Lanes that lie near a pixel that the current frame does not show. */
INLINE ivec near_unseen(const struct graded_cell *cell, int column, int row)
{
    ivec near = {0};
    for (int y = row - OVERLAP; y <= row + OVERLAP; y += OVERLAP) {
        if (y < cell->held.y.start || y >= cell->held.y.end)
            continue;
        /* Not the diagonals, which can lie in a patch that was never loaded. */
        int reach = y == row ? OVERLAP : 0;
        for (int x = column - reach; x <= column + reach; x += OVERLAP)
            near |= (vec_from_bytes(cell->states + y * cell->stride + x) != STATE_SEEN) &
                    lanes_within(x, cell->held.x);
    }
    return near;
}

static void grade(const struct graded_cell *given)
{
    const struct graded_cell own = *given, *cell = &own;
    for (int row = 0; row < CELL_SIDE; row++) {
        for (int column = 0; column < CELL_SIDE; column += (int)VEC_FLOATS) {
            ptrdiff_t at = row * cell->stride + column;
            vec across = CONST_VEC(cell->across + at), down = CONST_VEC(cell->down + at);
            vec depth = CONST_VEC(cell->depth + at), stretch[2][2] = {0};
            ivec live = lanes_within(column, cell->held.x) & (row < cell->held.y.end ? -1 : 0),
                 fringe = {0};
            if (cell->states)
                live &= near_unseen(cell, column, row) & (depth < KEY_NONE);
            UNROLL
            for (int i = 0; i < 4; i++) {
                int axis = i / 2, step = i % 2 * 2 - 1, x = column + !axis * step,
                    y = row + axis * step;
                if (y < cell->held.y.start || y >= cell->held.y.end || !vec_bits(live))
                    continue;
                ptrdiff_t other = y * cell->stride + x;
                vec apart_x = vec_abs(CONST_VEC(cell->across + other) - across);
                vec apart_y = vec_abs(CONST_VEC(cell->down + other) - down);
                ivec held = lanes_within(x, cell->held.x), same = apart_x + apart_y <= SURFACE_GAP;
                fringe |= held & ~same & (CONST_VEC(cell->depth + other) < depth);
                stretch[axis][0] = vec_select(held & same, apart_x, stretch[axis][0]);
                stretch[axis][1] = vec_select(held & same, apart_y, stretch[axis][1]);
            }
            ivec keys = (ivec)depth | (fringe & (int32_t)RANK_FRINGE) |
                        (int32_t)(cell->states ? RANK_PREVIOUS : 0);
            vec spread = vec_max(stretch[0][0] + stretch[1][0], stretch[0][1] + stretch[1][1]);
            VEC(cell->keys + at) = vec_select(live, (vec)keys, vec_all(KEY_NONE));
            VEC(cell->spread + at) = vec_select(live, spread, (vec){0});
        }
    }
}

static struct cell_summary sum_up(const struct scattered_cell *cell)
{
    vec low[2] = {vec_all(LONGEST_VECTOR), vec_all(LONGEST_VECTOR)}, high[2] = {-low[0], -low[0]};
    ivec all = ~(ivec){0}, stretches = {0};
    for (int row = 0; row < CELL_SIDE; row++) {
        for (int column = 0; column < CELL_SIDE; column += (int)VEC_FLOATS) {
            ptrdiff_t at = row * cell->stride + column;
            const vec motion[] = {CONST_VEC(cell->across + at), CONST_VEC(cell->down + at)};
            ivec moves = (motion[0] != 0) | (motion[1] != 0);
            if (cell->keys) {
                moves &= CONST_VEC(cell->keys + at) < KEY_NONE;
                stretches |= moves & (CONST_VEC(cell->spread + at) > 0);
            }
            all &= moves;
            UNROLL
            for (int axis = 0; axis < 2; axis++) {
                low[axis] = vec_select(moves, vec_min(low[axis], motion[axis]), low[axis]);
                high[axis] = vec_select(moves, vec_max(high[axis], motion[axis]), high[axis]);
            }
        }
    }
    struct cell_summary summary = {BOUNDS_EMPTY, vec_bits(all) == ALL_LANES, false};
    UNROLL
    for (int i = 0; i < VEC_FLOATS; i++)
        bounds_include(&summary.bounds,
                       &(struct bounds){{low[0][i], low[1][i]}, {high[0][i], high[1][i]}});
    summary.rigid = bounds_is_uniform(&summary.bounds) && !vec_bits(stretches);
    return summary;
}

/* The pointers are at the patch's first pixel. */
static void put_stills(struct canvas *canvas, const struct scattered_cell *patch, int width,
                       int height)
{
    for (int row = 0; row < height; row++) {
        prefetch_next_patch(patch->across + row * patch->stride, 1, PATCH_WIDTH);
        prefetch_next_patch(patch->down + row * patch->stride, 1, PATCH_WIDTH);
        prefetch_next_patch(patch->keys + row * patch->stride, 1, PATCH_WIDTH);
        for (int column = 0; column < width; column += (int)VEC_FLOATS) {
            ptrdiff_t at = row * patch->stride + column;
            float *keys = canvas->keys + canvas_index(column, row);
            ivec still = (CONST_VEC(patch->across + at) == 0) & (CONST_VEC(patch->down + at) == 0);
            VEC(keys) =
                vec_select(still, vec_min(CONST_VEC(patch->keys + at), VEC(keys)), VEC(keys));
        }
    }
}

static unsigned compare_run(const float *colours, const float *source, ptrdiff_t stride,
                            float right, float lower)
{
    unsigned differing = 0;
    UNROLL
    for (ptrdiff_t i = 0; i < (ptrdiff_t)4 * CELL_SIDE; i += VEC_FLOATS) {
        vec found = CONST_VEC(source + i), contrast = {0};
        if (right != 0 || lower != 0) {
            vec b = CONST_VEC(source + i + 4), c = CONST_VEC(source + stride + i);
            vec d = CONST_VEC(source + stride + i + 4), below = c + right * (d - c);
            contrast = vec_abs(found - d) + vec_abs(b - c);
            found += right * (b - found);
            found += lower * (below - found);
        }
        differing |= vec_bits(vec_abs(CONST_VEC(colours + i) - found) - MATCH_CONTRAST * contrast -
                                  MATCH_SHARE * CONST_VEC(colours + i) >
                              MATCH_TOLERANCE)
                     << i;
    }
    return differing;
}
