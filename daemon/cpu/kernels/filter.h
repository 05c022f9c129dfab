/* Weighted sums of whole pixels. Each loop keeps several sums going, to hide the adder's latency.
 */
#pragma once

#include "base/util.h"
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/strip.h"

#include <limits.h>

/* Sums for `strips` strips, of which the last has `last` pixels. */
INLINE void sum_terms(strip sums[8], const float *from, const ptrdiff_t *offsets,
                      const float *weights, int terms, int strips, int last)
{
    for (int n = 0; n < terms; n++) {
        const float *row = from + offsets[n];
        strip weight = strip_weight(weights[n]);
        UNROLL for (int i = 0; i < strips; i++) sums[i] += strip_times(
            weight, strip_load(row + i * VEC_FLOATS, i < strips - 1 ? STRIP_PIXELS : last));
    }
}

INLINE void weigh_block(float *to, const float *from, const ptrdiff_t *offsets,
                        const float *weights, int terms, int strips, int pixels, bool add)
{
    strip sums[8];
    UNROLL for (int i = 0; i < strips; i++) sums[i] =
        add ? strip_load(to + i * VEC_FLOATS, pixels) : (strip){0};
    sum_terms(sums, from, offsets, weights, terms, strips, pixels);
    UNROLL for (int i = 0; i < strips; i++) strip_store(to + i * VEC_FLOATS, sums[i], pixels);
}

static void weigh(float *to, const float *from, const ptrdiff_t *offsets, const float *weights,
                  int terms, int count, bool add)
{
    ptrdiff_t at = 0, end = PITCH * count;
    UNROLL for (int halvings = 0; halvings < 4; halvings++)
    {
        int strips = 8 >> halvings;
        for (; at + strips * VEC_FLOATS <= end; at += strips * VEC_FLOATS)
            weigh_block(to + at, from + at, offsets, weights, terms, strips, STRIP_PIXELS, add);
    }
    if (at < end)
        weigh_block(to + at, from + at, offsets, weights, terms, 1, count % STRIP_PIXELS, add);
}

static void weigh_halving(float *to, const float *from, const ptrdiff_t *offsets,
                          const float *weights, int terms, int count, bool add)
{
    ptrdiff_t x = 0;
    /* A wide strip reads the skipped pixels too, so the last output is left to the second loop. */
    for (; x + 4 * STRIP_PIXELS < count; x += 4 * STRIP_PIXELS) {
        strip sums[8] = {0};
        sum_terms(sums, from + 2 * PITCH * x, offsets, weights, terms, 8, STRIP_PIXELS);
        UNROLL for (ptrdiff_t i = 0; i < 4; i++)
            strip_put(to + PITCH * x + i * VEC_FLOATS, strip_evens(sums[2 * i], sums[2 * i + 1]),
                      STRIP_PIXELS, add);
    }
    for (; x < count; x += STRIP_PIXELS) {
        strip sums[8] = {0};
        int pixels = min_int(count - (int)x, STRIP_PIXELS), reads = 2 * pixels - 1;
        if (reads > STRIP_PIXELS)
            sum_terms(sums, from + 2 * PITCH * x, offsets, weights, terms, 2, reads - STRIP_PIXELS);
        else
            sum_terms(sums, from + 2 * PITCH * x, offsets, weights, terms, 1, reads);
        strip_put(to + PITCH * x, strip_evens(sums[0], sums[1]), pixels, add);
    }
}

INLINE void doubling_block(float *to, const float *from, const ptrdiff_t *offsets,
                           const float *even, const float *odd, int terms, int strips, int pixels,
                           bool add)
{
    strip sums[2][4] = {0};
    for (int n = 0; n < terms; n++) {
        UNROLL for (int i = 0; i < strips; i++)
        {
            strip value = strip_load(from + offsets[n] + i * VEC_FLOATS, pixels);
            sums[0][i] += strip_times(strip_weight(even[n]), value);
            sums[1][i] += strip_times(strip_weight(odd[n]), value);
        }
    }
    UNROLL for (int i = 0; i < 2 * strips; i++)
    {
        int left = min_int(2 * pixels - i % 2 * STRIP_PIXELS, STRIP_PIXELS);
        if (left > 0)
            strip_put(to + i * VEC_FLOATS, strip_interleave(sums[0][i / 2], sums[1][i / 2], i % 2),
                      left, add);
    }
}

static void weigh_doubling(float *to, const float *from, const ptrdiff_t *offsets,
                           const float *even, const float *odd, int terms, int count, bool add)
{
    ptrdiff_t x = 0, pairs = count / 2;
    UNROLL for (int strips = 4; strips >= 1; strips /= 4)
    {
        for (; x + strips * STRIP_PIXELS <= pairs; x += strips * STRIP_PIXELS)
            doubling_block(to + 2 * PITCH * x, from + PITCH * x, offsets, even, odd, terms, strips,
                           STRIP_PIXELS, add);
    }
    if (x < pairs)
        doubling_block(to + 2 * PITCH * x, from + PITCH * x, offsets, even, odd, terms, 1,
                       (int)(pairs % STRIP_PIXELS), add);
    if (count % 2 == 0)
        return;
    strip sum = {0};
    for (int n = 0; n < terms; n++) {
        /* A pixel that only the missing odd output needs was not fetched. */
        if (even[n] != 0)
            sum += strip_times(strip_weight(even[n]),
                               strip_load(from + offsets[n] + PITCH * pairs, 1));
    }
    strip_put(to + 2 * PITCH * pairs, sum, 1, add);
}

INLINE void transpose_block(float *to, ptrdiff_t to_stride, const float *from,
                            ptrdiff_t from_stride, int width, int height)
{
    strip rows[STRIP_PIXELS] = {0};
    UNROLL for (int i = 0; i < STRIP_PIXELS; i++)
    {
        if (i < width)
            rows[i] = strip_load(from + i * from_stride, height);
    }
    strip_transpose(rows);
    UNROLL for (int i = 0; i < STRIP_PIXELS; i++)
    {
        if (i < height)
            strip_store(to + i * to_stride, rows[i], width);
    }
}

static void transpose(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                      int width, int height)
{
    /* This many rows at a time use the whole of each cache line. */
    const int band = 16 / PITCH;
    for (int top = 0; top < height; top += band) {
        for (ptrdiff_t x = 0; x < width; x += STRIP_PIXELS) {
            UNROLL for (ptrdiff_t y = top; y < top + band; y += STRIP_PIXELS)
            {
                float *corner = to + y * to_stride + PITCH * x;
                const float *source = from + x * from_stride + PITCH * y;
                if (x + STRIP_PIXELS <= width && y + STRIP_PIXELS <= height)
                    transpose_block(corner, to_stride, source, from_stride, STRIP_PIXELS,
                                    STRIP_PIXELS);
                else if (y < height)
                    transpose_block(corner, to_stride, source, from_stride,
                                    min_int(width - (int)x, STRIP_PIXELS),
                                    min_int(height - (int)y, STRIP_PIXELS));
            }
        }
    }
}

/* A sum of no more than these needs no base. */
#define FEW_TERMS (PITCH == 4 ? INT_MAX : 8)

struct filter_row {
    const float *from, *weights;
    ptrdiff_t stride;
    int terms;
    float total; /* of the weights, where they are more than a few */
    bool add;
};

INLINE void filter_block(float *to, const struct filter_row *job, ptrdiff_t at, bool many,
                         int strips, int pixels)
{
    const float *row = job->from + at;
    strip sums[8], base = many ? strip_base(row, pixels) : (strip){0};
    int16_t whole = (int16_t)(job->total > 0.5F);
    strip start = whole * base + strip_times(strip_weight(job->total - (float)whole), base);
    UNROLL for (int i = 0; i < strips; i++) sums[i] = many ? start : (strip){0};
    for (int n = 0; n < job->terms; n++, row += job->stride) {
        UNROLL for (int i = 0; i < strips; i++) sums[i] += strip_times(
            strip_weight(job->weights[n]), strip_load(row + i * VEC_FLOATS, pixels) - base);
    }
    UNROLL for (int i = 0; i < strips; i++)
        strip_put(to + at + i * VEC_FLOATS, sums[i], pixels, job->add);
}

INLINE void filter_blocks(float *to, const struct filter_row *job, bool many, int count)
{
    ptrdiff_t at = 0, end = PITCH * count;
    UNROLL for (int halvings = 0; halvings < 4; halvings++)
    {
        int strips = 8 >> halvings;
        for (; at + strips * VEC_FLOATS <= end; at += strips * VEC_FLOATS)
            filter_block(to, job, at, many, strips, STRIP_PIXELS);
    }
    if (at < end)
        filter_block(to, job, at, many, 1, count % STRIP_PIXELS);
}

static void filter_down(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                        struct span inputs, const struct filter_axis *axis, struct span outputs,
                        int count)
{
    for (int y = outputs.start; y < outputs.end; y++, to += to_stride) {
        struct span window = filter_window(axis, y);
        int start = max_int(window.start, inputs.start);
        struct filter_row job = {
            .from = from + (start - inputs.start) * from_stride,
            .weights = filter_weights(axis, y) + (start - window.start),
            .stride = from_stride,
            .terms = min_int(window.end, inputs.end) - start,
            .add = start > window.start,
        };
        if (job.terms <= FEW_TERMS) {
            filter_blocks(to, &job, false, count);
            continue;
        }
        for (int n = 0; n < job.terms; n++)
            job.total += job.weights[n];
        filter_blocks(to, &job, true, count);
    }
}

INLINE void slide_strip(float *to, const float *before, const float *entering, const float *leaving,
                        strip weight, int pixels)
{
    strip change = strip_change(weight, strip_load(entering, pixels), strip_load(leaving, pixels));
    strip_store(to, strip_load(before, pixels) + change, pixels);
}

static void slide(float *to, const float *before, const float *entering, const float *leaving,
                  float weight, int count)
{
    ptrdiff_t at = 0, end = PITCH * count;
    for (; at + VEC_FLOATS <= end; at += VEC_FLOATS)
        slide_strip(to + at, before + at, entering + at, leaving + at, strip_weight(weight),
                    STRIP_PIXELS);
    if (at < end)
        slide_strip(to + at, before + at, entering + at, leaving + at, strip_weight(weight),
                    count % STRIP_PIXELS);
}
