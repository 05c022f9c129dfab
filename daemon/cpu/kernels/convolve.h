/* Filters whose weights slide with the output. Neighbouring outputs share their inputs, which pass
 * through a window of registers, so that each is loaded once. */
#pragma once

#include "base/util.h"
#include "cpu/kernels/kernels.h"
#include "cpu/kernels/strip.h"

/* Twice this many registers, and one for a weight. */
#define WINDOW (VEC_PIXELS == 4 ? 8 : 6)

/* Adds weights[n · spacing] · (from[(i + n) · step] − base) to sums[i], for `outputs` of them. */
INLINE void slide_window(strip sums[WINDOW], int outputs, const float *from, ptrdiff_t step,
                         const float *weights, int spacing, int terms, int pixels, strip base)
{
    strip window[WINDOW];
    UNROLL for (int i = 0; i < outputs - 1; i++, from += step) window[i] =
        strip_load(from, pixels) - base;
    for (; terms > 0; terms -= outputs) {
        UNROLL for (int turn = 0; turn < outputs; turn++, from += step, weights += spacing)
        {
            if (turn >= terms)
                continue;
            window[(turn + outputs - 1) % outputs] = strip_load(from, pixels) - base;
            UNROLL for (int i = 0; i < outputs; i++) sums[i] +=
                strip_times(strip_held(weights), window[(turn + i) % outputs]);
        }
    }
}

/* The terms that are a whole strip apart go together. */
INLINE void along_block(float *to, const float *from, const float *weights, int terms, int strips,
                        int pixels)
{
    strip sums[WINDOW] = {0};
    for (int first = 0; first < STRIP_PIXELS && first < terms; first++)
        slide_window(sums, strips, from + PITCH * first, VEC_FLOATS, weights + first, STRIP_PIXELS,
                     (terms - first + STRIP_PIXELS - 1) / STRIP_PIXELS, pixels, (strip){0});
    UNROLL for (int i = 0; i < strips; i++) strip_store(to + i * VEC_FLOATS, sums[i], pixels);
}

static void convolve_along(float *to, const float *from, const float *weights, int terms, int count)
{
    ptrdiff_t at = 0, end = PITCH * count;
    UNROLL for (int halvings = 0; halvings < 4; halvings++)
    {
        int strips = WINDOW >> halvings;
        for (; strips && at + strips * VEC_FLOATS <= end; at += strips * VEC_FLOATS)
            along_block(to + at, from + at, weights, terms, strips, STRIP_PIXELS);
    }
    if (at < end)
        along_block(to + at, from + at, weights, terms, 1, count % STRIP_PIXELS);
}

INLINE void down_block(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                       const float *weights, int terms, int rows, int pixels)
{
    strip sums[WINDOW] = {0};
    slide_window(sums, rows, from, from_stride, weights, 1, terms, pixels, (strip){0});
    UNROLL for (int i = 0; i < rows; i++) strip_store(to + i * to_stride, sums[i], pixels);
}

static void convolve_down(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                          const float *weights, int terms, int count, int rows)
{
    ptrdiff_t at = 0, end = PITCH * count;
    for (; rows == WINDOW && at + VEC_FLOATS <= end; at += VEC_FLOATS)
        down_block(to + at, to_stride, from + at, from_stride, weights, terms, WINDOW,
                   STRIP_PIXELS);
    if (rows == WINDOW && at < end)
        down_block(to + at, to_stride, from + at, from_stride, weights, terms, WINDOW,
                   count % STRIP_PIXELS);
    for (int row = 0; rows < WINDOW && row < rows; row++) {
        for (at = 0; at < end; at += VEC_FLOATS)
            down_block(to + row * to_stride + at, 0, from + row * from_stride + at, from_stride,
                       weights, terms, 1, min_int(count - (int)(at / PITCH), STRIP_PIXELS));
    }
}

INLINE void columns_block(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t stride,
                          const struct columns *all, int rows, int pixels)
{
    const float *middle = from + all->list[all->count / 2].offset + rows / 2 * stride;
    strip sums[WINDOW], base = strip_base(middle, pixels);
    UNROLL for (int i = 0; i < rows; i++) sums[i] = strip_times(strip_weight(all->total), base);
    for (const struct column *at = all->list; at < all->list + all->count; at++) {
        if (at->terms == 2)
            slide_window(sums, rows, from + at->offset, stride, at->weights, 1, 2, pixels, base);
        else if (at->terms == 3)
            slide_window(sums, rows, from + at->offset, stride, at->weights, 1, 3, pixels, base);
        else
            slide_window(sums, rows, from + at->offset, stride, at->weights, 1, at->terms, pixels,
                         base);
    }
    UNROLL for (int i = 0; i < rows; i++) strip_store(to + i * to_stride, sums[i], pixels);
}

static void convolve_columns(float *to, ptrdiff_t to_stride, const float *from,
                             ptrdiff_t from_stride, const struct columns *columns, int count,
                             int rows)
{
    for (int x = 0; x < count; x += STRIP_PIXELS, to += VEC_FLOATS, from += VEC_FLOATS) {
        if (rows == WINDOW && x + STRIP_PIXELS <= count)
            columns_block(to, to_stride, from, from_stride, columns, WINDOW, STRIP_PIXELS);
        else if (rows == WINDOW)
            columns_block(to, to_stride, from, from_stride, columns, WINDOW, count - x);
        for (int row = 0; rows < WINDOW && row < rows; row++)
            columns_block(to + row * to_stride, 0, from + row * from_stride, from_stride, columns,
                          1, min_int(count - x, STRIP_PIXELS));
    }
}
