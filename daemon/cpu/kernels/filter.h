/* Weighted sums of whole pixels. Each loop keeps several sums going, to hide the adder's latency.
 */
#pragma once

#include "cpu/kernels.h"
#include "cpu/kernels/simd.h"

INLINE void weigh_block(float *to, const float *from, const ptrdiff_t *offsets,
                        const float *weights, int terms, int vecs, bool add)
{
    vec sums[8];
    UNROLL
    for (int i = 0; i < vecs; i++)
        sums[i] = add ? VEC(to + i * VEC_FLOATS) : (vec){0};
    for (int n = 0; n < terms; n++) {
        const float *row = from + offsets[n];
        UNROLL
        for (int i = 0; i < vecs; i++)
            sums[i] += weights[n] * CONST_VEC(row + i * VEC_FLOATS);
    }
    UNROLL
    for (int i = 0; i < vecs; i++)
        VEC(to + i * VEC_FLOATS) = sums[i];
}

static void weigh(float *to, const float *from, const ptrdiff_t *offsets, const float *weights,
                  int terms, int count, bool add)
{
    ptrdiff_t at = 0, end = (ptrdiff_t)4 * count;
    UNROLL
    for (int vecs = 8; vecs >= 1; vecs /= 2) {
        for (; at + vecs * VEC_FLOATS <= end; at += vecs * VEC_FLOATS)
            weigh_block(to + at, from + at, offsets, weights, terms, vecs, add);
    }
    if (at < end) {
        pixel sum = add ? PIXEL(to + at) : (pixel){0};
        for (int n = 0; n < terms; n++)
            sum += weights[n] * CONST_PIXEL(from + offsets[n] + at);
        PIXEL(to + at) = sum;
    }
}

INLINE void put_pixel(float *to, pixel value, bool add)
{
    if (add)
        value += PIXEL(to);
    PIXEL(to) = value;
}

INLINE void halving_block(float *to, const float *from, const ptrdiff_t *offsets,
                          const float *weights, int terms, int pixels, bool add)
{
    pixel sums[8] = {0};
    for (int n = 0; n < terms; n++) {
        UNROLL
        for (ptrdiff_t i = 0; i < pixels; i++)
            sums[i] += weights[n] * CONST_PIXEL(from + offsets[n] + 8 * i);
    }
    UNROLL
    for (ptrdiff_t i = 0; i < pixels; i++)
        put_pixel(to + 4 * i, sums[i], add);
}

static void weigh_halving(float *to, const float *from, const ptrdiff_t *offsets,
                          const float *weights, int terms, int count, bool add)
{
    ptrdiff_t x = 0;
    for (; x + 8 <= count; x += 8)
        halving_block(to + 4 * x, from + 8 * x, offsets, weights, terms, 8, add);
    for (; x < count; x++)
        halving_block(to + 4 * x, from + 8 * x, offsets, weights, terms, 1, add);
}

INLINE void doubling_block(float *to, const float *from, const ptrdiff_t *offsets,
                           const float *even, const float *odd, int terms, int vecs, bool add)
{
    vec sums[8];
    UNROLL
    for (int i = 0; i < vecs; i++)
        sums[i] = add ? VEC(to + i * VEC_FLOATS) : (vec){0};
    for (int n = 0; n < terms; n++) {
        UNROLL
        for (int i = 0; i < vecs; i++)
            sums[i] += vec_alternate(i, even[n], odd[n]) *
                       vec_repeat(from + offsets[n] + 4 * (i * VEC_PIXELS / 2));
    }
    UNROLL
    for (int i = 0; i < vecs; i++)
        VEC(to + i * VEC_FLOATS) = sums[i];
}

static void weigh_doubling(float *to, const float *from, const ptrdiff_t *offsets,
                           const float *even, const float *odd, int terms, int count, bool add)
{
    ptrdiff_t x = 0;
    for (; x + 8 * VEC_PIXELS <= count; x += 8 * VEC_PIXELS)
        doubling_block(to + 4 * x, from + 2 * x, offsets, even, odd, terms, 8, add);
    for (; x + 2 <= count; x += 2)
        doubling_block(to + 4 * x, from + 2 * x, offsets, even, odd, terms, 2 / VEC_PIXELS, add);
    if (x == count)
        return;
    pixel sum = {0};
    for (int n = 0; n < terms; n++) {
        /* A pixel that only the missing odd output needs was not fetched. */
        if (even[n] != 0)
            sum += even[n] * CONST_PIXEL(from + offsets[n] + 2 * x);
    }
    put_pixel(to + 4 * x, sum, add);
}

static void transpose(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                      int width, int height)
{
    ptrdiff_t y = 0;
    UNROLL
    for (int rows = 4; rows >= 1; rows /= 4) {
        for (; y + rows <= height; y += rows) {
            for (ptrdiff_t x = 0; x < width; x++) {
                UNROLL
                for (ptrdiff_t i = y; i < y + rows; i++)
                    PIXEL(to + i * to_stride + 4 * x) = CONST_PIXEL(from + x * from_stride + 4 * i);
            }
        }
    }
}

INLINE void filter_block(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                         int first, const struct filter_axis *axis, struct span outputs, int rows)
{
    for (int x = outputs.start; x < outputs.end; x++, to += 4) {
        struct span window = filter_window(axis, x);
        const float *weights = filter_weights(axis, x);
        const float *at = from + (ptrdiff_t)4 * (window.start - first);
        pixel sums[8] = {0};
        for (int n = 0; n < span_length(window); n++, at += 4) {
            UNROLL
            for (int y = 0; y < rows; y++)
                sums[y] += weights[n] * CONST_PIXEL(at + y * from_stride);
        }
        UNROLL
        for (int y = 0; y < rows; y++)
            PIXEL(to + y * to_stride) = sums[y];
    }
}

static void filter_rows(float *to, ptrdiff_t to_stride, const float *from, ptrdiff_t from_stride,
                        int first, const struct filter_axis *axis, struct span outputs, int rows)
{
    int y = 0;
    UNROLL
    for (int block = 8; block >= 1; block /= 2) {
        for (; y + block <= rows; y += block)
            filter_block(to + y * to_stride, to_stride, from + y * from_stride, from_stride, first,
                         axis, outputs, block);
    }
}

INLINE void box_block(float *to, struct box_strides out, const float *from, struct box_strides in,
                      double radius, int count, int lanes)
{
    int whole = 2 * (int)radius + 1;
    float scale = (float)(1 / (2 * radius + 1)), end_weight = (float)(radius - floor(radius));

    pixel sums[4] = {0}, before[4];
    for (int n = 1; n <= whole; n++) {
        UNROLL
        for (int i = 0; i < lanes; i++)
            sums[i] += CONST_PIXEL(from + n * in.along + i * in.lane);
    }
    UNROLL
    for (int i = 0; i < lanes; i++)
        before[i] = CONST_PIXEL(from + i * in.lane);

    const float *ahead = from + (whole + 1) * in.along;
    for (ptrdiff_t n = 0; n < count; n++) {
        UNROLL
        for (int i = 0; i < lanes; i++) {
            pixel after = CONST_PIXEL(ahead + n * in.along + i * in.lane);
            PIXEL(to + n * out.along + i * out.lane) =
                (sums[i] + end_weight * (before[i] + after)) * scale;
            before[i] = CONST_PIXEL(from + (n + 1) * in.along + i * in.lane);
            sums[i] += after - before[i];
        }
    }
}

static void box(float *to, struct box_strides out, const float *from, struct box_strides in,
                double radius, int count, int lanes)
{
    int lane = 0;
    for (; lane + 4 <= lanes; lane += 4)
        box_block(to + lane * out.lane, out, from + lane * in.lane, in, radius, count, 4);
    for (; lane < lanes; lane++)
        box_block(to + lane * out.lane, out, from + lane * in.lane, in, radius, count, 1);
}
