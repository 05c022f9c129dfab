/* One instant of an exposure. Here a vec holds one number for each of several pixels. */
#pragma once

#include "cpu/kernels/sample.h"
#include "shaders/exposure/tuning.glsl"

INLINE void put_nearer(struct canvas *canvas, ptrdiff_t at, ivec live, vec keys, vec across, vec down)
{
    ivec wins = live & (keys <= VEC(canvas->keys + at));
    VEC(canvas->keys + at) = vec_select(wins, keys, VEC(canvas->keys + at));
    VEC(canvas->across + at) = vec_select(wins, across, VEC(canvas->across + at));
    VEC(canvas->down + at) = vec_select(wins, down, VEC(canvas->down + at));
}

/* Neighbours mostly move by the same number of whole pixels, and go together. */
INLINE void scatter_shifts(struct canvas *canvas, int x, int y, ivec live, ivec right, ivec below,
                           vec keys, vec across, vec down)
{
    for (unsigned left = vec_bits(live); left;) {
        int lane = __builtin_ctz(left), shift_x = right[lane], shift_y = below[lane];
        ivec alike = live & (right == shift_x) & (below == shift_y);
        left &= ~vec_bits(alike);
        if ((unsigned)(y + shift_y) < PATCH_HEIGHT &&
            (unsigned)(x + shift_x + CANVAS_MARGIN) < PATCH_WIDTH + CANVAS_MARGIN)
            put_nearer(canvas, canvas_index(x + shift_x, y + shift_y), alike, keys, across, down);
    }
}

static void scatter(struct canvas *canvas, const struct scattered_cell *cell)
{
    float time = cell->time;
    for (int row = 0; row < CELL_SIDE; row++) {
        for (int column = 0; column < CELL_SIDE; column += (int)VEC_FLOATS) {
            ptrdiff_t at = row * cell->stride + column;
            vec across = CONST_VEC(cell->across + at), down = CONST_VEC(cell->down + at);
            vec keys = CONST_VEC(cell->keys + at);
            ivec live = ((across != 0) | (down != 0)) & (keys < KEY_NONE);
            if (!vec_bits(live))
                continue;
            across *= time;
            down *= time;

            /* A pixel covers those whose centres lie in its square. */
            vec wider = 0.5F * vec_min(fabsf(time) * CONST_VEC(cell->spread + at), vec_all(MOST_SPREAD));
            ivec left = vec_floor(across + 0.5F - wider), right = vec_floor(across + 0.5F + wider);
            ivec top = vec_floor(down + 0.5F - wider), bottom = vec_floor(down + 0.5F + wider);
            for (ivec y = top, rows = live; vec_bits(rows); y += 1, rows &= y <= bottom) {
                for (ivec x = left, lanes = rows; vec_bits(lanes); x += 1, lanes &= x <= right)
                    scatter_shifts(canvas, cell->x + column, cell->y + row, lanes, x, y, keys,
                                   -across, -down);
            }
        }
    }
}

/* Brings positions within the frame and the one pixel around it. */
INLINE vec fold_positions(vec positions, enum edge edge, int side)
{
    float length = (float)side;
    if (edge == EDGE_MIRROR || edge == EDGE_WRAP) {
        float period = edge == EDGE_MIRROR ? 2 * length : length;
        positions -= period * __builtin_convertvector(vec_floor((positions + 0.5F) / period), vec);
        if (edge == EDGE_MIRROR)
            positions = vec_min(positions, period - 1 - positions);
    }
    return vec_min(vec_max(positions, vec_all(-1)), vec_all(length));
}

INLINE void gather_samples(float (*sums)[8], const struct gathering *from, unsigned lanes,
                           unsigned earlier, vec x, vec y)
{
    int width = from->frame.x.end, height = from->frame.y.end;
    x = fold_positions(x, from->edge, width) + 1;
    y = fold_positions(y, from->edge, height) + 1;
    ivec columns = __builtin_convertvector(vec_min(x, vec_all((float)width)), ivec);
    ivec rows = __builtin_convertvector(vec_min(y, vec_all((float)height)), ivec);
    int32_t offsets[VEC_FLOATS];
    float right[VEC_FLOATS], lower[VEC_FLOATS], upper[VEC_FLOATS];
    *(ivec *)offsets = rows * (int32_t)from->colour_stride + columns * 4;
    VEC(right) = x - __builtin_convertvector(columns, vec);
    VEC(lower) = y - __builtin_convertvector(rows, vec);
    VEC(upper) = 1 - VEC(lower);
    UNROLL
    for (int i = 0; i < VEC_FLOATS; i++) {
        if (!(lanes >> i & 1))
            continue;
        const float *top = from->colours[earlier >> i & 1] + offsets[i];
        pair_add((struct pair *)sums[i], top, top + from->colour_stride, upper[i], lower[i], right[i]);
    }
}

INLINE void count_where(float *counts, ivec where, float amount)
{
    VEC(counts) += vec_select(where, vec_all(amount), (vec){0});
}

static void gather(struct film *film, const struct canvas *canvas, const struct gathering *given)
{
    const struct gathering from = *given;
    int side = from.time > 0;
    for (int row = 0; row < rect_height(from.rect); row++) {
        for (int column = 0; column < rect_width(from.rect); column += (int)VEC_FLOATS) {
            ptrdiff_t at = canvas_index(column, row), i = row * PATCH_WIDTH + column;
            vec keys = CONST_VEC(canvas->keys + at);
            vec across = CONST_VEC(canvas->across + at), down = CONST_VEC(canvas->down + at);
            vec x = VEC_INDICES + (float)(from.rect.x.start + column);
            vec y = vec_all((float)(from.rect.y.start + row));

            ivec empty = keys == KEY_NONE, holes = {0};
            if (vec_bits(empty)) {
                ptrdiff_t own = row * from.stride + column;
                across = vec_select(empty, -from.time * CONST_VEC(from.across + own), across);
                down = vec_select(empty, -from.time * CONST_VEC(from.down + own), down);
                /* A clamped edge stands for nothing better than a guess, once it is left behind. */
                vec beyond = vec_max(vec_max(-x - across, x + across - (float)(from.frame.x.end - 1)),
                                     vec_max(-y - down, y + down - (float)(from.frame.y.end - 1)));
                if (!from.smears)
                    holes = empty & ((beyond < 0.5F) | (beyond > (from.edge == EDGE_CLAMP ? CLAMP_REACH : INFINITY)));
                count_where(film->holes[side] + i, holes, 1);
                count_where(film->hole_times[side] + i, holes, from.time);
            }
            ivec earlier = ((ivec)keys & (int32_t)RANK_PREVIOUS) != 0;
            ivec still = (across == 0) & (down == 0) & ~holes;
            if (vec_bits(still)) {
                count_where(film->stills[0] + i, still & ~earlier, 1);
                count_where(film->stills[1] + i, still & earlier, 1);
            }
            unsigned lanes = vec_bits(~still & ~holes & (x < (float)from.rect.x.end));
            if (lanes == (1U << VEC_FLOATS) - 1 && !vec_bits(earlier))
                gather_samples(film->sums + i, &from, ~0U, 0, x + across, y + down);
            else if (lanes)
                gather_samples(film->sums + i, &from, lanes, vec_bits(earlier), x + across, y + down);
        }
    }
}
