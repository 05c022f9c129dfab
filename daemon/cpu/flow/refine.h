/* FLOW_REFINE for runs of pixels: the SIMD version of `refine` in shaders/flow/dense.h. */
#pragma once

#include "cpu/flow/planes.h"

/* A tile and its surroundings, with a plane each for the flow's x, its y and ONE's luma. */
struct refining {
    const float *planes[3]; /* each points at the tile's first pixel */
    ptrdiff_t stride;
};

INLINE vec rough_norm(vec x, vec y)
{
    vec squares = x * x + y * y + 1e-12F;
    return squares * vec_rough_rsqrt(squares);
}

INLINE void refine_run(vec4 *to, const struct refining *from, ptrdiff_t at, int x, int y, int count)
{
    const float *xs = from->planes[0] + at, *ys = from->planes[1] + at,
                *lumas = from->planes[2] + at;
    vec own_x = CONST_VEC(xs), own_y = CONST_VEC(ys), luma = CONST_VEC(lumas);
    vec there_x = VEC_INDICES + (float)x + own_x, there_y = (float)y + own_y;
    vec difference = sample_lumas(OTHER, there_x, there_y) - luma, error = vec_abs(difference);
    vec across = (CONST_VEC(lumas + 1) - CONST_VEC(lumas - 1)) * 0.5F;
    vec down = (CONST_VEC(lumas + from->stride) - CONST_VEC(lumas - from->stride)) * 0.5F;
    ivec inside = (there_x >= -0.5F) & (there_y >= -0.5F) & (there_x < flow.width - 0.5F) &
                  (there_y < flow.height - 0.5F);
    vec data_weight =
        vec_select(inside, 1 / INVERSE_DATA_WEIGHT(error, rough_norm(across, down)), (vec){0});
    vec pull_x = across * difference * -data_weight, pull_y = down * difference * -data_weight,
        stiffness = {0};
    UNROLL for (int i = 0; i < 4; i++)
    {
        ptrdiff_t step = (i % 2 ? from->stride : 1) * (i < 2 ? 1 : -1) * (ptrdiff_t)flow.reach;
        vec apart_x = CONST_VEC(xs + step) - own_x, apart_y = CONST_VEC(ys + step) - own_y;
        vec weight = SMOOTHNESS_WEIGHT(rough_norm(apart_x, apart_y),
                                       vec_abs(CONST_VEC(lumas + step) - luma));
        pull_x += apart_x * weight;
        pull_y += apart_y * weight;
        stiffness += weight;
    }
    vec a = (across * across * data_weight + stiffness) * DAMPING, b = across * down * data_weight,
        c = (down * down * data_weight + stiffness) * DAMPING;
    vec each = 1 / (a * c - b * b);
    store_planes(to,
                 (struct planes){{own_x + (c * pull_x - b * pull_y) * each,
                                  own_y + (a * pull_y - b * pull_x) * each, error}},
                 count);
}

static bool render_refine(struct tiler *tiler, const struct view *to)
{
    int reach = (int)flow.reach;
    struct rect rect = to->rect, reads = rect_grow(rect, (int)VEC_FLOATS, reach);
    ptrdiff_t stride = divide_up(rect_width(reads), VEC_FLOATS) * VEC_FLOATS,
              size = stride * rect_height(reads);
    float *memory = tile_allocate(tiler, (size_t)(3 * size) * sizeof *memory), *at = memory;
    if (!memory)
        return false;
    for (int y = reads.y.start; y < reads.y.end; y++) {
        for (int x = reads.x.start; x < reads.x.end; x += (int)VEC_FLOATS, at += VEC_FLOATS) {
            struct planes vectors = planes_at(FLOW, x, y);
            VEC(at) = vectors.of[0];
            VEC(at + size) = vectors.of[1];
            VEC(at + 2 * size) = lumas_at(ONE, x, y);
        }
    }
    at = memory + reach * stride + VEC_FLOATS;
    const struct refining from = {{at, at + size, at + 2 * size}, stride};
    for (int y = rect.y.start; y < rect.y.end; y++) {
        for (int x = rect.x.start; x < rect.x.end; x += (int)VEC_FLOATS)
            refine_run((vec4 *)(void *)view_at(to, x, y), &from,
                       (y - rect.y.start) * stride + x - rect.x.start, x, y,
                       min_int((int)VEC_FLOATS, rect.x.end - x));
    }
    return true;
}
