/* Pictures as the tests and the benchmark hold them. Running out of memory aborts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

/* Premultiplied RGBA from 0 to 1. A reference marks the pixels that it left out with NaN. */
struct picture {
    int width, height;
    float *values;
};

static inline float *picture_at(struct picture picture, int x, int y)
{
    return picture.values + 4 * ((ptrdiff_t)y * picture.width + x);
}

static inline ptrdiff_t picture_area(struct picture picture)
{
    return (ptrdiff_t)picture.width * picture.height;
}

/* Transparent. */
struct picture picture_create(int width, int height);
struct picture picture_crop(struct picture picture, int left, int top, int width, int height);
struct picture picture_copy(struct picture picture);
void picture_destroy(struct picture picture);

/* These three hold values that 8-bit straight alpha stores exactly. `rgba` is 0xRRGGBBAA. */
void picture_set(struct picture picture, int x, int y, uint32_t rgba);
struct picture picture_flat(int width, int height, uint32_t rgba);
struct picture picture_noise(int width, int height, bool opaque, uint64_t *seed);

/* The opaque evening scene of the README, at any size. */
struct picture picture_sample(int width, int height);

/* In 8-bit levels. Alpha counts toward the PSNR only where some pixel is not opaque. */
struct difference {
    double psnr, largest;
};

/* A different size, or a NaN in `actual`, is as far off as can be. */
struct difference picture_difference(struct picture actual, struct picture expected);

/* From 0 up to 1. */
double random_unit(uint64_t *seed);
double random_between(uint64_t *seed, double low, double high);
int random_below(uint64_t *seed, int limit);
