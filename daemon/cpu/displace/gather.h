/* Sums bilinear samples of a pass's first input, wherever in it they lie. */
#pragma once

#include "cpu/displace/steps.h"
#include "cpu/kernels/simd.h"

/* A sample to take: it adds weight · input(x, y) to `*sum`, where each channel has a position of
 * its own. Positions count from the centre of the input's first pixel. */
struct gathered {
    vec4 x, y;
    vec4 *sum;
    float weight;
};

/* One fetch may cover this many pixels for each sample, plus this many. A larger one is split. */
#define PIXELS_PER_SAMPLE 8
#define SPARE_PIXELS 1024

static struct rect bounds_of(const struct gathered *samples, int count)
{
    vec4 left = samples->x, right = left, top = samples->y, bottom = top;
    for (const struct gathered *at = samples; at < samples + count; at++) {
        left = min4(left, at->x);
        right = max4(right, at->x);
        top = min4(top, at->y);
        bottom = max4(bottom, at->y);
    }
    struct rect bounds = {0};
    for (int c = 0; c < 3; c++)
        bounds =
            rect_union(bounds, (struct rect){{(int)floorf(left[c]), (int)floorf(right[c]) + 2},
                                             {(int)floorf(top[c]), (int)floorf(bottom[c]) + 2}});
    return bounds;
}

INLINE vec4 sample(const struct view *from, float x, float y)
{
    int left = (int)floorf(x), top = (int)floorf(y);
    float across = x - (float)left, down = y - (float)top;
    vec4 a = view_read(from, left, top), b = view_read(from, left + 1, top);
    vec4 c = view_read(from, left, top + 1), d = view_read(from, left + 1, top + 1);
    a += across * (b - a);
    return a + down * (c + across * (d - c) - a);
}

/* The pitch is passed separately so that it is a constant after inlining. */
INLINE void add_samples(struct view from, int pitch, const struct gathered *samples, int count)
{
    from.pitch = pitch;
    for (const struct gathered *at = samples; at < samples + count; at++) {
        vec4 seen = sample(&from, at->x[1], at->y[1]);
        if (at->x[0] != at->x[2] || at->y[0] != at->y[2]) {
            seen[0] = sample(&from, at->x[0], at->y[0])[0];
            seen[2] = sample(&from, at->x[2], at->y[2])[2];
        }
        *at->sum += at->weight * seen;
    }
}

/* Takes the samples. Those that lie close together share one fetch of the input. */
static bool gather(struct tiler *tiler, const struct pass *pass, const struct gathered *samples,
                   int count)
{
    if (!count)
        return true;
    struct rect bounds = bounds_of(samples, count);
    if (count > 1 && rect_area(bounds) > (int64_t)PIXELS_PER_SAMPLE * count + SPARE_PIXELS)
        return gather(tiler, pass, samples, count / 2) &&
               gather(tiler, pass, samples + count / 2, count - count / 2);
    unsigned char *mark = tiler->scratch;
    struct view from;
    if (!tile_fetch(tiler, pass, 0, bounds, &from))
        return false;
    if (tile_is_fixed(tiler))
        add_samples(from, 2, samples, count);
    else
        add_samples(from, 4, samples, count);
    tiler->scratch = mark;
    return true;
}
