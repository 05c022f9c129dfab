/* A tile's smear, from one fetch of all that its vectors reach. */
#pragma once

#include "cpu/kernels/pair.h"
#include "cpu/velocity/method.h"
#include "shaders/velocity/smear.h"

#define MAX_SMEARED_PIXELS 262144
/* Pixels in a row share a stencil if there are this many, and their streaks end within this many
 * pixels of the stencil's, times the root of its length. */
#define SHORTEST_RUN 4
#define RUN_TOLERANCE 0.01F

/* A streak's bilinear samples, summed up by the pixels that they read. */
struct streak_stencil {
    vec2 vector;
    int count;
    ptrdiff_t offsets[4 * MAX_SAMPLES + 1];
    float weights[4 * MAX_SAMPLES + 1];
};

INLINE vec2 vector_at(int x, int y)
{
    return xy(stored_motion(READ(MAP, x, y), velocity.two_way));
}

static struct rect smear_reads(struct rect rect)
{
    vec4 moves = ZERO4;
    for (int y = rect.y.start; y < rect.y.end; y++) {
        for (int x = rect.x.start; x < rect.x.end; x++) {
            vec2 vector = vector_at(x, y);
            moves = bounds_union(moves, join(vector, vector));
        }
    }
    vec4 open = moves * -velocity.open, close = moves * -velocity.close;
    moves = bounds_union(bounds_union(open, join(zw(open), xy(open))),
                         bounds_union(close, join(zw(close), xy(close))));
    return dot4(moves, moves) == 0 ? rect
                                   : (struct rect){{rect.x.start + floor_int(moves[0]) - 1,
                                                    rect.x.end + floor_int(moves[2]) + 2},
                                                   {rect.y.start + floor_int(moves[1]) - 1,
                                                    rect.y.end + floor_int(moves[3]) + 2}};
}

static void smear_pixel(const struct view *from, int x, int y, vec2 vector, float *to)
{
    int samples = smear_samples(vector);
    vec2 first =
        vec2(x - from->rect.x.start, y - from->rect.y.start) - vector * instant_time(0, samples);
    vec2 step = vector * ((velocity.open - velocity.close) / (float)samples);
    int32_t offsets[MAX_SAMPLES];
    float rights[MAX_SAMPLES], lowers[MAX_SAMPLES], uppers[MAX_SAMPLES];
    for (int i = 0; i < samples; i += (int)VEC_FLOATS) {
        vec across = first[0] + step[0] * (VEC_INDICES + (float)i),
            down = first[1] + step[1] * (VEC_INDICES + (float)i);
        *(ivec *)(offsets + i) = TO_INTS(down) * (int32_t)from->stride + TO_INTS(across) * 4;
        VEC(rights + i) = across - TO_FLOATS(TO_INTS(across));
        VEC(lowers + i) = down - TO_FLOATS(TO_INTS(down));
        VEC(uppers + i) = 1 - VEC(lowers + i);
    }
    struct pair sums[2] = {0};
    const float *top = from->pixels, *bottom = top + from->stride;
    for (int i = 0; i < samples; i += 2) {
        UNROLL for (int n = i; n < i + 2; n++)
        {
            if (n < samples)
                pair_add(&sums[n - i], top + offsets[n], bottom + offsets[n], uppers[n], lowers[n],
                         rights[n]);
        }
    }
    pair_store(to, sums[0], false);
    pair_store(to, sums[1], true);
    PIXEL(to) /= (float)samples;
}

INLINE void add_term(struct streak_stencil *stencil, ptrdiff_t offset, float weight)
{
    stencil->offsets[stencil->count] = offset;
    stencil->weights[stencil->count] = weight;
    stencil->count += weight > 0;
}

/* Walks the streak as if it led right and down, with the weights of the four pixels around it. */
static void lay_stencil(struct streak_stencil *stencil, vec2 vector, ptrdiff_t stride)
{
    int samples = smear_samples(vector);
    ptrdiff_t across = vector[0] > 0 ? -4 : 4, down = vector[1] > 0 ? -stride : stride;
    vec2 speed = vec2(fabsf(vector[0]), fabsf(vector[1])), first = speed * instant_time(0, samples);
    vec2 step = speed * ((velocity.close - velocity.open) / (float)samples);
    int column = floor_int(first[0]), row = floor_int(first[1]);
    vec4 held = ZERO4;
    stencil->vector = vector;
    stencil->count = 0;
    for (int i = 0; i <= samples; i++) {
        /* A last turn leaves all four behind. */
        vec2 at = i < samples ? first + step * (float)i : vec2(column + 2, row);
        int x = floor_int(at[0]), y = floor_int(at[1]);
        for (int left = column; left < min_int(x, column + 2); left++) {
            add_term(stencil, left * across + row * down, held[0]);
            add_term(stencil, left * across + (row + 1) * down, held[2]);
            held = vec4(held[1], 0, held[3], 0);
        }
        for (int top = row; top < min_int(y, row + 2); top++) {
            add_term(stencil, x * across + top * down, held[0]);
            add_term(stencil, (x + 1) * across + top * down, held[1]);
            held = vec4(held[2], held[3], 0, 0);
        }
        column = x;
        row = y;
        vec2 share = at - vec2(x, y);
        vec2 pair = vec2(1 - share[0], share[0]) / (float)samples;
        held += join(pair * (1 - share[1]), pair * share[1]);
    }
}

/* The square of how far another vector may be from this one, and share its stencil. */
INLINE float run_tolerance(vec2 vector)
{
    float each = RUN_TOLERANCE / longest_time();
    return each * each * (velocity.close - velocity.open) * norm(vector);
}

static void smear_row(const struct tiler *tiler, const struct view *from, const struct view *to,
                      int y, struct streak_stencil *stencil)
{
    int left = to->rect.x.start, width = rect_width(to->rect);
    vec2 vectors[TILE_SIDE];
    for (int i = 0; i < width; i++)
        vectors[i] = vector_at(left + i, y);
    for (int start = 0, end; start < width; start = end) {
        float tolerance = run_tolerance(vectors[start]);
        bool is_laid = stencil->count > 0 && square(stencil->vector - vectors[start]) <= tolerance;
        /* A new stencil is for the middle of its run. */
        int middle = start;
        while (!is_laid && middle < (start + width - 1) / 2 &&
               square(vectors[middle + 1] - vectors[start]) <= tolerance)
            middle++;
        vec2 shared = is_laid ? stencil->vector : vectors[middle];
        end = start + 1;
        while (end < width && square(vectors[end] - shared) <= min(tolerance, square(vectors[end])))
            end++;
        if (end - start < SHORTEST_RUN) {
            for (int i = start; i < end; i++)
                smear_pixel(from, left + i, y, vectors[i], view_at(to, left + i, y));
            continue;
        }
        if (!is_laid)
            lay_stencil(stencil, shared, from->stride);
        tiler->kernels->weigh(view_at(to, left + start, y), view_at(from, left + start, y),
                              stencil->offsets, stencil->weights, stencil->count, end - start,
                              false);
    }
}

static bool smear_tile(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    struct rect reads = smear_reads(to->rect);
    if (rect_contains(to->rect, reads) && rect_contains(reads, to->rect))
        return tile_render(tiler, pass->inputs[0], pass->edge, to);
    struct view from = {0};
    if (rect_area(reads) <= MAX_SMEARED_PIXELS && !tile_fetch(tiler, pass, 0, reads, &from))
        return false;
    struct streak_stencil stencil;
    stencil.count = 0;
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        if (from.pixels)
            smear_row(tiler, &from, to, y, &stencil);
        for (int x = to->rect.x.start; !from.pixels && x < to->rect.x.end; x++)
            PIXEL(view_at(to, x, y)) = smear(x, y);
    }
    return true;
}
