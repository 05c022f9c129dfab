/* The steps that write one number for each pixel: the pyramids of luma. */
#pragma once

#include "cpu/flow/pixels.h"
#include "cpu/flow/planes.h"
#include "cpu/tile/planes.h"

/* Returns the first pixel of a row, in a view with one number for each pixel. */
INLINE float *luma_row(const struct view *to, int y)
{
    return to->pixels + (y - to->rect.y.start) * to->stride;
}

static bool take_luma(struct tiler *tiler, const struct pass *input, const struct view *to)
{
    int width = rect_width(to->rect);
    if (flow.white > 0) {
        float gain = 1 / (flow.white - flow.black), offset = flow.black * gain;
        for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
            float *row = luma_row(to, y);
            planes_read_luma(tiler, input->source, to->rect.x, y, gain, row);
            int x = 0;
            for (; x + VEC_FLOATS <= width; x += (int)VEC_FLOATS)
                VEC(row + x) -= offset;
            for (; x < width; x++)
                row[x] -= offset;
        }
        return true;
    }
    struct view colours;
    if (!tile_allocate_view(tiler, (struct rect){to->rect.x, {0, 1}}, &colours))
        return false;
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        colours.rect.y = (struct span){y, y + 1};
        if (!tile_render(tiler, input, EDGE_CLAMP, &colours))
            return false;
        const vec4 *from = (const vec4 *)(const void *)colours.pixels;
        float *row = luma_row(to, y);
        int x = 0;
        for (; x + VEC_FLOATS <= width; x += (int)VEC_FLOATS) {
            struct planes rgb = planes_of(from + x);
            vec luma = vec_clamp(LUMA_OF(rgb.of), 0, BRIGHTEST_LUMA);
            VEC(row + x) = flow.linear > 0 ? vec_sqrt(luma) : luma;
        }
        for (; x < width; x++)
            row[x] = luma_of(from[x]);
    }
    return true;
}

/* Makes one row of a halved level, weighing four pixels each way by 1, 3, 3 and 1. */
static void halve_row(float *to, struct span columns, int y, float *spare)
{
#define EVEN_LANES(part) 8 * (part), 8 * (part) + 2, 8 * (part) + 4, 8 * (part) + 6
    int count = span_length(columns);
    for (int i = 0; i < 2 * count + 2; i += (int)VEC_FLOATS) {
        int x = 2 * columns.start - 1 + i;
        VEC(spare + i) = lumas_at(ONE, x, 2 * y - 1) + lumas_at(ONE, x, 2 * y + 2) +
                         3 * (lumas_at(ONE, x, 2 * y) + lumas_at(ONE, x, 2 * y + 1));
    }
    ptrdiff_t i = 0;
    for (; i + VEC_FLOATS < count; i += VEC_FLOATS) {
        vec sums[2];
        UNROLL for (ptrdiff_t n = 0; n < 2; n++)
        {
            const float *from = spare + 2 * i + n * VEC_FLOATS;
            sums[n] = CONST_VEC(from) + CONST_VEC(from + 3) +
                      3 * (CONST_VEC(from + 1) + CONST_VEC(from + 2));
        }
        VEC(to + i) = __builtin_shufflevector(sums[0], sums[1], EACH_PART(EVEN_LANES)) / 64;
    }
    for (; i < count; i++)
        to[i] = (spare[2 * i] + spare[2 * i + 3] + 3 * (spare[2 * i + 1] + spare[2 * i + 2])) / 64;
}

static bool render_lumas(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    if (pass->step.number == FLOW_LUMA)
        return take_luma(tiler, pass->inputs[0], to);
    struct span columns = to->rect.x;
    float *spare =
        tile_allocate(tiler, (size_t)(2 * span_length(columns) + 2 * VEC_FLOATS) * sizeof *spare);
    for (int y = to->rect.y.start; spare && y < to->rect.y.end; y++) {
        float *row = luma_row(to, y);
        if (pass->step.number == FLOW_HALVE)
            halve_row(row, columns, y, spare);
        for (int x = columns.start; pass->step.number == FLOW_UNBAR && x < columns.end; x++)
            row[x - columns.start] = without_bars(x, y);
    }
    return spare;
}
