/* The CPU's functions for shaders/flow/patches.h: sums over squares of luma, a row at a time. */
#pragma once

#include "cpu/flow/method.h"

/* A `part` is a row of eight pixels, or as much of one as a register holds. */
#define PART_FLOATS (VEC_PIXELS > 1 ? 8 : 4)
typedef float part __attribute__((vector_size(4 * PART_FLOATS), aligned(4), may_alias));
typedef int32_t part_mask __attribute__((vector_size(4 * PART_FLOATS)));
#define PART(pointer) (*(const part *)(pointer))

/* Returns the sum of the lanes of each argument. */
INLINE vec4 totals4(vec4 a, vec4 b, vec4 c, vec4 d)
{
    vec4 first =
        __builtin_shufflevector(a, b, 0, 4, 1, 5) + __builtin_shufflevector(a, b, 2, 6, 3, 7);
    vec4 second =
        __builtin_shufflevector(c, d, 0, 4, 1, 5) + __builtin_shufflevector(c, d, 2, 6, 3, 7);
    return __builtin_shufflevector(first, second, 0, 1, 4, 5) +
           __builtin_shufflevector(first, second, 2, 3, 6, 7);
}

INLINE vec4 folded(part value)
{
#if PART_FLOATS == 8
    return __builtin_shufflevector(value, value, 0, 1, 2, 3) +
           __builtin_shufflevector(value, value, 4, 5, 6, 7);
#else
    return value;
#endif
}

INLINE vec4 totals(part a, part b, part c, part d)
{
    return totals4(folded(a), folded(b), folded(c), folded(d));
}

struct square {
    const float *first;
    ptrdiff_t stride;
};

/* Copies a square of an input, with its edge clamped. */
static __attribute__((noinline)) struct square copy_square(float *to, int role, int x, int y,
                                                           int side)
{
    int before = clampi(-x, 0, side), end = clampi(WIDTH_OF(role) - x, before, side);
    for (ptrdiff_t row = 0; row < side; row++) {
        const float *from = ROW_OF(role, clampi(y + (int)row, 0, HEIGHT_OF(role) - 1));
        float *line = to + row * side;
        if (end - before >= PART_FLOATS) {
            for (int i = before; i + PART_FLOATS < end; i += PART_FLOATS)
                *(part *)(line + i) = PART(from + x + i);
            *(part *)(line + end - PART_FLOATS) = PART(from + x + end - PART_FLOATS);
        } else {
            for (int i = before; i < end; i++)
                line[i] = from[x + i];
        }
        for (int i = 0; i < before; i++)
            line[i] = from[0];
        for (int i = end; i < side; i++)
            line[i] = from[WIDTH_OF(role) - 1];
    }
    return (struct square){to, side};
}

/* Returns a square of an input in place or, if it passes the input's edge, as a copy in `spare`. */
INLINE struct square square_at(float *spare, int role, int x, int y, int side)
{
    return x >= 0 && y >= 0 && x + side <= WIDTH_OF(role) && y + side <= HEIGHT_OF(role)
               ? (struct square){&READ_ONE(role, x, y), inputs[role].stride}
               : copy_square(spare, role, x, y, side);
}

/* The patch that is being matched, with a readable margin of one pixel. */
static _Thread_local struct square own_patch;

INLINE void take_patch(int column, int row)
{
    static _Thread_local float spare[(PATCH_SIDE + 2) * (PATCH_SIDE + 2)];
    vec2 corner = patch_corner(column, row);
    own_patch = square_at(spare, ONE, (int)corner[0] - 1, (int)corner[1] - 1, PATCH_SIDE + 2);
    own_patch.first += own_patch.stride + 1;
}

/* Runs a statement for each part of the patch, with `own` and the `difference` of OTHER from it. */
#define EACH_DIFFERENCE(corner, vector, ...)                                    \
    float spare[(PATCH_SIDE + 1) * (PATCH_SIDE + 1)];                           \
    vec2 there = (corner) + (vector);                                           \
    int left = floor_int(there[0]), top = floor_int(there[1]);                  \
    vec2 share = there - vec2(left, top);                                       \
    struct square other = square_at(spare, OTHER, left, top, PATCH_SIDE + 1);   \
    UNROLL for (ptrdiff_t x = 0; x < PATCH_SIDE; x += PART_FLOATS)              \
    {                                                                           \
        const float *line = other.first + x, *own = own_patch.first + x;        \
        part above = PART(line) + share[0] * (PART(line + 1) - PART(line));     \
        UNROLL for (int y = 0; y < PATCH_SIDE; y++, own += own_patch.stride)    \
        {                                                                       \
            line += other.stride;                                               \
            part below = PART(line) + share[0] * (PART(line + 1) - PART(line)); \
            part difference = above - PART(own) + share[1] * (below - above);   \
            above = below;                                                      \
            __VA_ARGS__                                                         \
        }                                                                       \
    }

INLINE float patch_cost(vec2 corner, vec2 vector)
{
    part sum = {0}, squares = {0};
    EACH_DIFFERENCE(corner, vector, sum += difference; squares += difference * difference;)
    vec4 sums = totals(sum, squares, sum, squares);
    return cost_of(sums[0], sums[1]);
}

static Slopes patch_slopes(vec2 corner, vec2 vector)
{
    part xs = {0}, ys = {0}, differences = {0}, xx = {0}, mixed = {0}, yy = {0}, pull_x = {0},
         pull_y = {0};
    EACH_DIFFERENCE(corner, vector, {
        /* These two are twice the gradient. */
        part across = PART(own + 1) - PART(own - 1);
        part down = PART(own + own_patch.stride) - PART(own - own_patch.stride);
        xs += across;
        ys += down;
        differences += difference;
        xx += across * across;
        mixed += across * down;
        yy += down * down;
        pull_x += across * difference;
        pull_y += down * difference;
    })
    vec4 first = totals(xs, ys, pull_x, pull_y) * 0.5F,
         second = totals(xx, mixed, yy, differences) * 0.25F;
    return (Slopes){first[0], first[1], 4 * second[3], second[0], second[1], second[2], zw(first)};
}

static _Thread_local vec2 tried[MAX_TRIED];

INLINE bool is_new(vec2 vector, int count)
{
    bool fresh = true;
    for (int i = 0; i < count; i++)
        fresh = fresh && square(vector - tried[i]) > SAME_VECTOR * SAME_VECTOR;
    tried[count] = fresh ? vector : NO_VECTOR;
    return fresh;
}

/* Searches the whole-pixel vectors up to `reach` from zero. Returns the cheapest if it costs less
 * than `cost`, and otherwise `vector`. Each lane tries one vector on every other row, and those
 * that do well there are tried on all rows. */
static vec2 search_window(int column, int row, int reach, vec2 vector, float cost)
{
    enum {
        SPARE_SIDE = 2 * WIDEST_WINDOW + PATCH_SIDE + VEC_FLOATS
    };
    float spare[SPARE_SIDE * SPARE_SIDE];
    vec2 corner = patch_corner(column, row), centre = patch_centre(column, row),
         predicted = predicted_at(centre);
    struct square other = square_at(spare, OTHER, (int)corner[0] - reach, (int)corner[1] - reach,
                                    2 * reach + PATCH_SIDE + (int)VEC_FLOATS);
    for (int down = -reach; down <= reach; down++) {
        for (int first = -reach; first <= reach && in_level(vec2(0, centre[1] + (float)down));
             first += (int)VEC_FLOATS) {
            vec sums[2] = {0}, squares[2] = {0}, across = VEC_INDICES + (float)first;
            UNROLL for (ptrdiff_t y = 1; y < PATCH_SIDE; y += 2)
            {
                const float *line = other.first + (y + down + reach) * other.stride + first + reach;
                UNROLL for (ptrdiff_t x = 0; x < PATCH_SIDE; x++)
                {
                    vec difference =
                        CONST_VEC(line + x) - own_patch.first[y * own_patch.stride + x];
                    sums[x % 2] += difference;
                    squares[x % 2] += difference * difference;
                }
            }
            vec sum = 2 * (sums[0] + sums[1]), plain = 2 * (squares[0] + squares[1]) -
                                                       SHARED_DIFFERENCE / PATCH_PIXELS * sum * sum;
            for (unsigned better = vec_bits(plain < cost * cost * PATCH_PIXELS); better;
                 better &= better - 1) {
                int lane = __builtin_ctz(better);
                vec2 own = vec2(across[lane], down);
                float off = norm(own - predicted),
                      own_cost = with_prior(sqrtf(max(plain[lane], 0) / PATCH_PIXELS), off);
                if (own_cost < cost && across[lane] <= (float)reach && in_level(centre + own) &&
                    (own_cost = max(own_cost, with_prior(patch_cost(corner, own), off))) < cost) {
                    cost = own_cost;
                    vector = own;
                }
            }
        }
    }
    return vector;
}

/* Takes bilinear samples of 4x4 pixels of luma, the first of which lies at `corner`. */
INLINE void sample_square(vec4 rows[4], int role, vec2 corner)
{
    float spare[5 * 5];
    int x = floor_int(corner[0]), y = floor_int(corner[1]);
    vec2 share = corner - vec2(x, y);
    struct square from = square_at(spare, role, x, y, 5);
    vec4 lines[5];
    UNROLL for (ptrdiff_t i = 0; i < 5; i++)
    {
        const float *line = from.first + i * from.stride;
        lines[i] = CONST_PIXEL(line) + (CONST_PIXEL(line + 1) - CONST_PIXEL(line)) * share[0];
    }
    UNROLL for (int i = 0; i < 4; i++) rows[i] = lines[i] + (lines[i + 1] - lines[i]) * share[1];
}

INLINE vec4 abs4(vec4 value)
{
    return (vec4)((bvec4)value & INT32_MAX);
}
