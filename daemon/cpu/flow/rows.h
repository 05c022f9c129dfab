/* What patches.h asks of an executor. The sums go by whole rows. */
#pragma once

#include "cpu/flow/method.h"

#define ROW_FLOATS ((ptrdiff_t)4 * PATCH_SIDE)

struct patch_rows {
    const float *own, *other;
    ptrdiff_t stride;
    vec2 share;
};

INLINE bool find_rows(vec2 corner, vec2 vector, struct patch_rows *rows)
{
    int x = (int)corner[0], y = (int)corner[1], across = whole(vector[0]), down = whole(vector[1]);
    if (x < 1 || y < 0 || x + across < 0 || y + down < 0 ||
        x + (across > 0 ? across : 0) + PATCH_SIDE >= WIDTH_OF(ONE) ||
        y + (down > 0 ? down : 0) + PATCH_SIDE >= HEIGHT_OF(ONE))
        return false;
    *rows = (struct patch_rows){(const float *)&READ(ONE, x, y + 1),
                                (const float *)&READ(OTHER, x + across, y + down + 1),
                                4 * inputs[ONE].stride, vector - vec2(across, down)};
    return true;
}

INLINE vec row_difference(const struct patch_rows *rows, ptrdiff_t at, bool whole_pixels)
{
    const float *other = rows->other + at;
    vec top = CONST_VEC(other);
    if (!whole_pixels) {
        vec bottom = CONST_VEC(other + rows->stride);
        top += rows->share[0] * (CONST_VEC(other + 4) - top);
        bottom += rows->share[0] * (CONST_VEC(other + rows->stride + 4) - bottom);
        top += rows->share[1] * (bottom - top);
    }
    return top - CONST_VEC(rows->own + at);
}

INLINE float sum_of_all(vec value)
{
    return dot4(sum_of_pixels(value), vec4(1, 1, 1, 1));
}

INLINE float rows_cost(const struct patch_rows *rows, bool whole_pixels)
{
    vec sum = {0}, squares = {0};
    UNROLL for (ptrdiff_t y = 0; y < PATCH_SIDE; y += 2)
    {
        UNROLL for (ptrdiff_t x = 0; x < ROW_FLOATS; x += VEC_FLOATS)
        {
            vec difference = row_difference(rows, y * rows->stride + x, whole_pixels);
            sum += difference;
            squares += difference * difference;
        }
    }
    return cost_of(sum_of_pixels(sum), sum_of_all(squares));
}

#define COPY_SIDE (PATCH_SIDE + 2)

INLINE void copy_clamped(vec4 to[][COPY_SIDE], int role, int x, int y, int first_row, int row_step)
{
    int columns[COPY_SIDE];
    for (int i = 0; i < COPY_SIDE; i++)
        columns[i] = within_int(x + i, 0, WIDTH_OF(role) - 1);
    for (int row = first_row; row <= PATCH_SIDE; row += row_step) {
        const vec4 *from = &READ(role, 0, within_int(y + row, 0, HEIGHT_OF(role) - 1));
        UNROLL for (int i = 0; i < COPY_SIDE; i++) to[row][i] = from[columns[i]];
    }
}

/* The corner of the patch whose copy of ONE is held. */
static _Thread_local vec2 copied;

/* Fills a patch of its own from the clamped pixels. */
static __attribute__((noinline)) struct patch_rows copy_rows(vec2 corner, vec2 vector)
{
    static _Thread_local vec4 own[COPY_SIDE][COPY_SIDE], other[COPY_SIDE][COPY_SIDE];
    int x = (int)corner[0], y = (int)corner[1], across = whole(vector[0]), down = whole(vector[1]);
    vec2 share = vector - vec2(across, down);
    if (copied[0] != corner[0] || copied[1] != corner[1])
        copy_clamped(own, ONE, x - 1, y, 0, 1);
    copied = corner;
    copy_clamped(other, OTHER, x + across, y + down, 1, share[0] + share[1] == 0 ? 2 : 1);
    return (struct patch_rows){(const float *)&own[1][1], (const float *)other[1],
                               (ptrdiff_t)4 * COPY_SIDE, share};
}

INLINE float patch_cost(vec2 corner, vec2 vector)
{
    struct patch_rows rows;
    if (!find_rows(corner, vector, &rows))
        rows = copy_rows(corner, vector);
    return rows.share[0] + rows.share[1] == 0 ? rows_cost(&rows, true) : rows_cost(&rows, false);
}

static Slopes patch_slopes(vec2 corner, vec2 vector)
{
    struct patch_rows rows;
    if (!find_rows(corner, vector, &rows))
        rows = copy_rows(corner, vector);
    vec xs = {0}, ys = {0}, differences = {0}, xx = {0}, mixed = {0}, yy = {0}, pull_x = {0},
        pull_y = {0};
    UNROLL for (ptrdiff_t y = 0; y < PATCH_SIDE; y += 2)
    {
        UNROLL for (ptrdiff_t x = 0; x < ROW_FLOATS; x += VEC_FLOATS)
        {
            const float *own = rows.own + y * rows.stride + x;
            vec across = (CONST_VEC(own + 4) - CONST_VEC(own - 4)) * 0.5F;
            vec down = (CONST_VEC(own + rows.stride) - CONST_VEC(own - rows.stride)) * 0.5F;
            vec difference = row_difference(&rows, y * rows.stride + x, false);
            xs += across;
            ys += down;
            differences += difference;
            xx += across * across;
            mixed += across * down;
            yy += down * down;
            pull_x += across * difference;
            pull_y += down * difference;
        }
    }
    return (Slopes){sum_of_pixels(xs),
                    sum_of_pixels(ys),
                    sum_of_pixels(differences),
                    sum_of_all(xx),
                    sum_of_all(mixed),
                    sum_of_all(yy),
                    vec2(sum_of_all(pull_x), sum_of_all(pull_y))};
}

static _Thread_local vec2 tried[MOST_TRIED];

INLINE bool is_new(vec2 vector, int count)
{
    bool fresh = true;
    for (int i = 0; i < count; i++)
        fresh = fresh && square(vector - tried[i]) > SAME_VECTOR * SAME_VECTOR;
    tried[count] = fresh ? vector : NO_VECTOR;
    return fresh;
}
