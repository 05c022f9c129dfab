/* One instant of an exposure. Here a vec holds one number for each of several pixels. */
#pragma once

#include "cpu/kernels/pair.h"
#include "cpu/scene_kernels.h"
#include "shaders/exposure/tuning.glsl"

INLINE void put_nearer(struct canvas *canvas, ptrdiff_t at, ivec live, vec keys, vec across,
                       vec down)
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

INLINE void scatter_rigid(struct canvas *canvas, const struct scattered_cell *cell)
{
    vec across = vec_all(cell->time * cell->rigid[0]), down = vec_all(cell->time * cell->rigid[1]);
    int x = cell->x + vec_floor(across + 0.5F)[0], y = cell->y + vec_floor(down + 0.5F)[0];
    if ((unsigned)(x + CANVAS_MARGIN) > PATCH_WIDTH + CANVAS_MARGIN)
        return;
    for (int row = max_int(0, -y); row < min_int(CELL_SIDE, PATCH_HEIGHT - y); row++) {
        for (int column = 0; column < CELL_SIDE; column += (int)VEC_FLOATS) {
            ptrdiff_t at = row * cell->stride + column;
            vec keys = CONST_VEC(cell->keys + at);
            ivec moves = (CONST_VEC(cell->across + at) != 0) | (CONST_VEC(cell->down + at) != 0);
            put_nearer(canvas, canvas_index(x + column, y + row), moves & (keys < KEY_NONE), keys,
                       -across, -down);
        }
    }
}

static void scatter(struct canvas *canvas, const struct scattered_cell *given)
{
    const struct scattered_cell own = *given, *cell = &own;
    if (cell->rigid) {
        scatter_rigid(canvas, cell);
        return;
    }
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
            vec wider =
                0.5F * vec_min(fabsf(time) * CONST_VEC(cell->spread + at), vec_all(MOST_SPREAD));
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

INLINE void gather_samples(float (*sums)[4], const struct gathering *from, unsigned lanes,
                           unsigned earlier, vec x, vec y)
{
    int width = from->frame.x.end, height = from->frame.y.end;
    x = fold_positions(x, from->edge, width) + 1;
    y = fold_positions(y, from->edge, height) + 1;
    ivec columns = __builtin_convertvector(vec_min(x, vec_all((float)width)), ivec);
    ivec rows = __builtin_convertvector(vec_min(y, vec_all((float)height)), ivec);
    int32_t numbers[2][VEC_FLOATS];
    float right[VEC_FLOATS], lower[VEC_FLOATS];
    *(ivec *)numbers[0] = columns;
    *(ivec *)numbers[1] = rows;
    VEC(right) = x - __builtin_convertvector(columns, vec);
    VEC(lower) = y - __builtin_convertvector(rows, vec);
    for (; lanes; lanes &= lanes - 1) {
        int i = __builtin_ctz(lanes);
        const float *top = from->colours[earlier >> i & 1] + numbers[1][i] * from->colour_stride +
                           (ptrdiff_t)4 * numbers[0][i];
        struct pair sum = {0};
        pair_add(&sum, top, top + from->colour_stride, 1 - lower[i], lower[i], right[i]);
        pair_store(sums[i], sum, true);
    }
}

/* Adds bilinear samples to those of a run of pixels that are in `lanes`. */
INLINE void add_run(float *sums, const float *upper, const float *below, const float weights[4],
                    ivec lanes)
{
#ifdef __AVX512F__
    unsigned channels = _cvtmask32_u32(_mm256_movepi8_mask((__m256i)lanes));
    UNROLL for (ptrdiff_t i = 0; i < 32; i += 16)
    {
        __m512 before = _mm512_loadu_ps(sums + i);
        __m512 sum = before + weights[0] * _mm512_loadu_ps(upper + i) +
                     weights[1] * _mm512_loadu_ps(upper + i + 4) +
                     weights[2] * _mm512_loadu_ps(below + i) +
                     weights[3] * _mm512_loadu_ps(below + i + 4);
        _mm512_storeu_ps(sums + i, _mm512_mask_mov_ps(before, (__mmask16)(channels >> i), sum));
    }
#else
    float masks[VEC_FLOATS];
    VEC(masks) = (vec)lanes;
    UNROLL for (ptrdiff_t i = 0; i < 4 * VEC_FLOATS; i += VEC_FLOATS)
    {
        vec sample = weights[0] * CONST_VEC(upper + i) + weights[1] * CONST_VEC(upper + i + 4) +
                     (weights[2] * CONST_VEC(below + i) + weights[3] * CONST_VEC(below + i + 4));
        VEC(sums + i) += (vec)((ivec)sample & (ivec)vec_spread(masks + i / 4));
    }
#endif
}

/* Pixels at one offset share their weights. Returns false if that offset leaves the frame. */
INLINE bool gather_run(float *sums, const struct gathering *from, int which, ivec lanes, int x,
                       int y, float across, float down)
{
    float left = floorf(across), top = floorf(down), right = across - left, lower = down - top;
    x += (int)left;
    y += (int)top;
    if (x < 0 || y < 0 || x + VEC_FLOATS > from->frame.x.end || y >= from->frame.y.end)
        return false;
    float both = right * lower;
    const float *upper =
        from->colours[which] + (y + 1) * from->colour_stride + (ptrdiff_t)4 * (x + 1);
    add_run(sums, upper, upper + from->colour_stride,
            (const float[]){1 - lower - right + both, right - both, lower - both, both}, lanes);
    return true;
}

INLINE void count_where(float *counts, ivec where, float amount)
{
    VEC(counts) += (vec)(where & (ivec)vec_all(amount));
}

/* A clamped edge stands for nothing better than a guess, once it is left behind. */
INLINE ivec find_holes(const struct gathering *from, vec x, vec y)
{
    vec beyond = vec_max(vec_max(-x, x - (float)(from->frame.x.end - 1)),
                         vec_max(-y, y - (float)(from->frame.y.end - 1)));
    return (beyond < 0.5F) | (beyond > (from->edge == EDGE_CLAMP ? CLAMP_REACH : INFINITY));
}

INLINE void gather_lanes(struct film *film, const struct canvas *canvas,
                         const struct gathering *from, int column, int row)
{
    ptrdiff_t at = canvas_index(column, row), i = row * PATCH_WIDTH + column;
    vec keys = CONST_VEC(canvas->keys + at);
    vec across = CONST_VEC(canvas->across + at), down = CONST_VEC(canvas->down + at);
    ivec empty = keys == KEY_NONE, earlier = ((ivec)keys & (int32_t)RANK_PREVIOUS) != 0,
         holes = {0};
    ivec moves = (across != 0) | (down != 0);
    if (!vec_bits(empty | earlier | moves))
        return;

    int left = from->rect.x.start + column, top = from->rect.y.start + row;
    vec x = VEC_INDICES + (float)left, y = vec_all((float)top);
    if (vec_bits(empty)) {
        ptrdiff_t own = row * from->stride + column;
        across = vec_select(empty, -from->time * CONST_VEC(from->across + own), across);
        down = vec_select(empty, -from->time * CONST_VEC(from->down + own), down);
        if (!from->smears) {
            holes = empty & find_holes(from, x + across, y + down);
            count_where(film->holes[from->time > 0] + i, holes, 1);
            count_where(film->hole_times[from->time > 0] + i, holes, from->time);
        }
        moves = ((across != 0) | (down != 0)) & ~holes;
    }
    count_where(film->covered + i, moves | holes | earlier, 1);
    if (vec_bits(earlier & ~moves))
        count_where(film->bared + i, earlier & ~moves, 1);

    moves &= x < (float)from->rect.x.end;
    unsigned lanes = vec_bits(moves);
    if (!lanes)
        return;
    int first = __builtin_ctz(lanes);
    float numbers[2][VEC_FLOATS];
    VEC(numbers[0]) = across;
    VEC(numbers[1]) = down;
    unsigned before = vec_bits(earlier), which = before >> first & 1;
    unsigned alike = vec_bits((across == numbers[0][first]) & (down == numbers[1][first])) &
                     (which ? before : ~before);
    if ((lanes & ~alike) || !gather_run(film->sums[i], from, (int)which, moves, left, top,
                                        numbers[0][first], numbers[1][first]))
        gather_samples(film->sums + i, from, lanes, before, x + across, y + down);
}

static void gather(struct film *film, const struct canvas *canvas, const struct gathering *given)
{
    const struct gathering from = *given;
    for (int row = 0; row < rect_height(from.rect); row++) {
        for (int column = 0; column < rect_width(from.rect); column += (int)VEC_FLOATS)
            gather_lanes(film, canvas, &from, column, row);
    }
}

INLINE void follow_lanes(struct film *film, const struct following *from, int movers, vec still,
                         int column, int row)
{
    ptrdiff_t key_at = row * from->key_stride + column,
              colour_at = row * from->colour_stride + 4 * column;
    float sums[4 * VEC_FLOATS] = {0};
    vec won = {0}, holes[2] = {0}, hole_times[2] = {0};
    bool bare = vec_bits(still == KEY_NONE);
    prefetch_next_patch(from->steps[0]->colours + colour_at, 4, VEC_FLOATS);
    prefetch_next_patch(from->steps[from->instants - 1]->colours + colour_at, 4, VEC_FLOATS);
    for (int instant = 0; instant < from->instants; instant++) {
        const struct mover_step *steps = from->steps[instant];
        vec keys[MOST_MOVERS], nearest = still;
        UNROLL for (int m = 0; m < movers; m++) nearest =
            vec_min(nearest, keys[m] = CONST_VEC(steps[m].keys + key_at));
        if (bare) {
            float time = from->times[instant];
            holes[time > 0] += (vec)((nearest == KEY_NONE) & (ivec)vec_all(1));
            hole_times[time > 0] += (vec)((nearest == KEY_NONE) & (ivec)vec_all(time));
        }
        ivec taken = {0};
        UNROLL for (int m = 0; m < movers; m++)
        {
            ivec wins = (keys[m] == nearest) & ~taken;
            const float *upper = steps[m].colours + colour_at;
            if (vec_bits(wins))
                add_run(sums, upper, upper + from->colour_stride, steps[m].weights, wins);
            taken |= wins;
        }
        won += (vec)(taken & (ivec)vec_all(1));
    }

    ptrdiff_t i = row * PATCH_WIDTH + column;
    ivec earlier = ((ivec)still & (int32_t)RANK_PREVIOUS) != 0;
    vec all = vec_all((float)from->instants);
    memcpy(film->sums[i], sums, sizeof sums);
    VEC(film->covered + i) = vec_select(earlier | (still == KEY_NONE), all, won);
    VEC(film->bared + i) = vec_select(earlier, all - won, (vec){0});
    for (int side = 0; side < 2; side++) {
        VEC(film->holes[side] + i) = holes[side];
        VEC(film->hole_times[side] + i) = hole_times[side];
    }
}

static void follow(struct film *film, const struct canvas *stills, const struct following *from)
{
    for (int row = 0; row < PATCH_HEIGHT; row++) {
        for (int column = 0; column < PATCH_WIDTH; column += (int)VEC_FLOATS) {
            UNROLL for (int movers = 1; movers <= MOST_MOVERS; movers++)
            {
                if (movers == from->movers)
                    follow_lanes(film, from, movers,
                                 CONST_VEC(stills->keys + canvas_index(column, row)), column, row);
            }
        }
    }
}
