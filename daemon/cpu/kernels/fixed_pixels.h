/* The fixed-point kernels in which each pixel has weights of its own. */
#pragma once

#include "cpu/kernels/colour.h"
#include "cpu/kernels/fixed_convert.h"

INLINE strip between(strip first, strip second, strip share)
{
    return first + strip_times(share, second - first);
}

/* Each sample's two pixels in a row are loaded together. */
INLINE strip sample_row(const float *from, const int32_t *offsets, strip across)
{
#define LEFT_PIXELS(part) 2 * (part), STRIP_PIXELS + 2 * (part)
#define RIGHT_PIXELS(part) 2 * (part) + 1, STRIP_PIXELS + 2 * (part) + 1
    strip_of_pixels even = (strip_of_pixels)shorts_from_parts(from, offsets),
                    odd = (strip_of_pixels)shorts_from_parts(from, offsets + 1);
    return between((strip)__builtin_shufflevector(even, odd, EACH_PART(LEFT_PIXELS)),
                   (strip)__builtin_shufflevector(even, odd, EACH_PART(RIGHT_PIXELS)), across);
}

static void warp_fixed(float *to, const float *from, ptrdiff_t stride, const struct warped_tap *tap,
                       int count, bool add)
{
    int32_t offsets[SAMPLE_RUN];
    float rights[SAMPLE_RUN], lowers[SAMPLE_RUN];
    for (int i = 0; i < count; i += (int)VEC_FLOATS) {
        vec index = vec_min(VEC_INDICES + (float)i, vec_all((float)count - 1));
        vec x = tap->x + index * tap->step_x, y = tap->y + index * tap->step_y;
        *(ivec *)(offsets + i) = TO_INTS(y) * (int32_t)stride + TO_INTS(x) * (int32_t)PITCH;
        VEC(rights + i) = x - TO_FLOATS(TO_INTS(x));
        VEC(lowers + i) = y - TO_FLOATS(TO_INTS(y));
    }
    strip weight = strip_weight(tap->weight);
    for (int i = 0; i < count; i += STRIP_PIXELS) {
        strip across = strip_weights(strip_spread(rights + i));
        strip sample = between(sample_row(from, offsets + i, across),
                               sample_row(from + stride, offsets + i, across),
                               strip_weights(strip_spread(lowers + i)));
        strip_put(to + PITCH * i, strip_times(weight, sample), min_int(count - i, STRIP_PIXELS),
                  add);
    }
}

INLINE void move_toward(float *first, const float *second, vec shares, int pixels)
{
    strip_store(
        first,
        between(strip_load(first, pixels), strip_load(second, pixels), strip_weights(shares)),
        pixels);
}

/* For MIX_BLEND. */
static void blend_fixed(float *first, const float *second, int count, struct mix mix)
{
    for (int x = 0; x < count; x += STRIP_PIXELS)
        move_toward(first + PITCH * x, second + PITCH * x, vec_all(mix.share),
                    min_int(count - x, STRIP_PIXELS));
}

/* With no mask. */
static void fade_fixed(float *first, const float *second, const float *shares, const float *mask,
                       const struct mix *mix, int count)
{
    (void)mask;
    (void)mix;
    for (int x = 0; x < count; x += STRIP_PIXELS) {
        int pixels = min_int(count - x, STRIP_PIXELS);
        float last[STRIP_PIXELS] = {0};
        const float *own = pixels < STRIP_PIXELS
                               ? memcpy(last, shares + x, (size_t)pixels * sizeof *last)
                               : shares + x;
        move_toward(first + PITCH * x, second + PITCH * x, vec_min(strip_spread(own), vec_all(1)),
                    pixels);
    }
}

/* Noise alone needs no floats. Colour stays within 0 and alpha. */
INLINE strip add_noise(strip value, strip noise)
{
#define ALPHAS(part) EACH_CHANNEL(part, 3, 3, 3, 3)
    strip alpha = __builtin_shufflevector(value, value, EACH_PART(ALPHAS));
    strip change = strip_times(noise, alpha) & ~fixed_alpha(0xffff);
    return strip_positive(value + shorts_min(change, alpha - value));
}

/* The grain comes first for a whole run, since one loop would wait on its long chain of products.
 */
INLINE void add_grain(float *to, const float *from, int x, int y, int count, float range)
{
    float noise[SAMPLE_RUN];
    for (int i = 0; i < count; i += FIXED_BLOCK)
        VEC(noise + i) = (vec)strip_weights(range * grain(x + i, y));
    int i = 0;
    for (; i + STRIP_PIXELS <= count; i += STRIP_PIXELS)
        strip_store(
            to + PITCH * i,
            add_noise(strip_load(from + PITCH * i, STRIP_PIXELS), (strip)strip_spread(noise + i)),
            STRIP_PIXELS);
    if (i < count)
        strip_store(
            to + PITCH * i,
            add_noise(strip_load(from + PITCH * i, count - i), (strip)strip_spread(noise + i)),
            count - i);
}

INLINE void adjust_block(float *to, const float *from, int x, int y, int count,
                         const struct colouring *how)
{
    float noise[VEC_FLOATS];
    VEC(noise) = how->noise * grain(x, y);
    UNROLL for (int i = 0; i < FIXED_BLOCK; i += STRIP_PIXELS)
    {
        int pixels = min_int(count - i, STRIP_PIXELS);
        if (pixels <= 0)
            continue;
        strip value = strip_load(from + PITCH * i, pixels);
        value = fixed_from_floats(
            colour_vec(fixed_to_floats(value, 0), vec_spread(noise + i), how, true),
            colour_vec(fixed_to_floats(value, 1), vec_spread(noise + i + VEC_PIXELS), how, true));
        strip_store(to + PITCH * i, value, pixels);
    }
}

static void colour_fixed(float *to, const float *from, int x, int y, int count,
                         const struct colouring *given)
{
    const struct colouring how = *given;
    if (colouring_adjusts(&how)) {
        for (int done = 0; done < count; done += FIXED_BLOCK)
            adjust_block(to + PITCH * done, from + PITCH * done, x + done, y, count - done, &how);
        return;
    }
    for (int done = 0; done < count; done += SAMPLE_RUN)
        add_grain(to + PITCH * done, from + PITCH * done, x + done, y,
                  min_int(count - done, SAMPLE_RUN), how.noise);
}
