#include "pictures/picture.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct picture picture_create(int width, int height)
{
    float *values = calloc((size_t)width * (size_t)height, 4 * sizeof *values);
    if (!values)
        abort();
    return (struct picture){width, height, values};
}

struct picture picture_crop(struct picture picture, int left, int top, int width, int height)
{
    struct picture part = picture_create(width, height);
    for (int y = 0; y < height; y++)
        memcpy(picture_at(part, 0, y), picture_at(picture, left, top + y),
               (size_t)width * 4 * sizeof(float));
    return part;
}

struct picture picture_copy(struct picture picture)
{
    return picture_crop(picture, 0, 0, picture.width, picture.height);
}

void picture_destroy(struct picture picture)
{
    free(picture.values);
}

void picture_set(struct picture picture, int x, int y, uint32_t rgba)
{
    float *pixel = picture_at(picture, x, y);
    pixel[3] = (float)(rgba & 255) / 255;
    for (int c = 0; c < 3; c++)
        pixel[c] = (float)(rgba >> (24 - 8 * c) & 255) / 255 * pixel[3];
}

struct picture picture_flat(int width, int height, uint32_t rgba)
{
    struct picture picture = picture_create(width, height);
    for (int i = 0; i < width * height; i++)
        picture_set(picture, i, 0, rgba);
    return picture;
}

struct picture picture_noise(int width, int height, bool opaque, uint64_t *seed)
{
    struct picture picture = picture_create(width, height);
    for (int i = 0; i < width * height; i++)
        picture_set(picture, i, 0, (uint32_t)(random_unit(seed) * 0x1p32) | (opaque ? 255 : 0));
    return picture;
}

struct difference picture_difference(struct picture actual, struct picture expected)
{
    static const struct difference worst = {0, INFINITY};
    if (actual.width != expected.width || actual.height != expected.height)
        return worst;
    double squares = 0, largest = 0, count = 0;
    bool opaque = true;
    for (ptrdiff_t i = 0; i < 4 * picture_area(actual); i++) {
        if (isnan(expected.values[i]))
            continue;
        double error = 255 * fabs((double)actual.values[i] - expected.values[i]);
        squares += error * error;
        largest = error > largest ? error : largest;
        count++;
        opaque &= i % 4 != 3 || expected.values[i] > 0.9999;
    }
    if (!count || isnan(squares))
        return worst;
    return (struct difference){10 * log10(255 * 255 * count * (opaque ? 0.75 : 1) / squares),
                               largest};
}

double random_unit(uint64_t *seed)
{
    uint64_t bits = *seed += 0x9e3779b97f4a7c15;
    for (int i = 0; i < 3; i++)
        bits = (bits ^ bits >> 31) * 0xd6e8feb86659fd93;
    return (double)(bits >> 11) * 0x1p-53;
}

double random_between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * random_unit(seed);
}

int random_below(uint64_t *seed, int limit)
{
    return (int)(random_unit(seed) * limit);
}
