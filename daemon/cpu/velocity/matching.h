/* The steps that find the residual. A patch is compared by whole rows. */
#pragma once

#include "cpu/velocity/method.h"

#include <stdlib.h>

/* The order matters. */
/* clang-format off */
#include "shaders/velocity/aligned.h"
#include "shaders/velocity/align.h"
#include "shaders/velocity/match.h"
/* clang-format on */

static _Thread_local vec4 window[WINDOW_SIDE * WINDOW_SIDE];

/* add_pixel over the patch. */
INLINE Mismatch rows_mismatch(const vec4 *before, const vec4 *after, ptrdiff_t stride)
{
    const ivec is_before = EACH_PIXEL(-1, -1, 0, 0);
    const vec of_changes = EACH_PIXEL(0, 0, 1, 1);
    vec squares = {0};
    ivec counts = {0};
    for (ptrdiff_t y = 0; y < PATCH_SIDE; y++) {
        UNROLL for (ptrdiff_t x = 0; x < PATCH_SIDE; x += VEC_PIXELS)
        {
            vec own = CONST_VEC((const float *)(own_patch + y * PATCH_SIDE + x));
            vec there = vec_select(is_before, CONST_VEC((const float *)(before + y * stride + x)),
                                   CONST_VEC((const float *)(after + y * stride + x)));
            vec differences = SWIZZLE(there, 0, 2, 0, 2) - SWIZZLE(own, 1, 1, 1, 1) +
                              (SWIZZLE(own, 2, 0, 2, 0) - SWIZZLE(there, 1, 3, 1, 3)) * of_changes;
            ivec known = differences * differences < KNOWN * KNOWN;
            squares += (vec)((ivec)(differences * differences) & known);
            counts -= known;
        }
    }
    return (Mismatch){sum_of_pixels(squares), sum_of_pixels(TO_FLOATS(counts))};
}

INLINE Mismatch window_mismatch(int step)
{
    const vec4 *middle = &window[SEARCH_REACH * WINDOW_SIDE + SEARCH_REACH];
    return rows_mismatch(middle - step, middle + step, WINDOW_SIDE);
}

static __attribute__((noinline)) Mismatch level_mismatch(int left, int top, int across, int down)
{
    struct rect reads = rect_grow((struct rect){{left, left + PATCH_SIDE}, {top, top + PATCH_SIDE}},
                                  abs(across), abs(down));
    if (rect_contains(inputs[ALIGNED].pass->frame, reads))
        return rows_mismatch(&READ(ALIGNED, left - across, top - down),
                             &READ(ALIGNED, left + across, top + down),
                             inputs[ALIGNED].stride / (ptrdiff_t)sizeof(vec4));
    vec4 before[PATCH_AREA], after[PATCH_AREA];
    for (int i = 0; i < PATCH_AREA; i++) {
        before[i] = level_texel(left + i % PATCH_SIDE - across, top + i / PATCH_SIDE - down);
        after[i] = level_texel(left + i % PATCH_SIDE + across, top + i / PATCH_SIDE + down);
    }
    return rows_mismatch(before, after, PATCH_SIDE);
}

/* clang-format off */
#include "shaders/velocity/search.h"
#include "shaders/velocity/sparks.h"
#include "shaders/velocity/settle.h"
/* clang-format on */
