/* A town at dusk, seen across water. Positions are in heights of the picture. */
#include "pictures/picture.h"

#include <math.h>

#define HORIZON 0.74
#define SUBSAMPLES 3

struct colour {
    double rgb[3];
};

static struct colour blend(struct colour a, struct colour b, double share)
{
    share = fmin(fmax(share, 0), 1);
    for (int c = 0; c < 3; c++)
        a.rgb[c] += (b.rgb[c] - a.rgb[c]) * share;
    return a;
}

static double hash(double a, double b)
{
    uint64_t seed = (uint64_t)(int64_t)floor(a) * 7919 + (uint64_t)(int64_t)floor(b) * 104729;
    return random_unit(&seed);
}

static double fraction(double value)
{
    return value - floor(value);
}

static struct colour sky(double x, double y)
{
    struct colour colour =
        blend((struct colour){{18, 22, 68}}, (struct colour){{196, 78, 112}}, y / (0.7 * HORIZON));
    colour = blend(colour, (struct colour){{255, 184, 92}}, (y - 0.4) / (HORIZON - 0.4));
    double sun = hypot(x - 1.12, y - 0.44);
    colour = blend(colour, (struct colour){{255, 240, 190}}, sun < 0.1 ? 1 : 0.5 * exp(-7 * sun));
    if (y < 0.3 && hash(x * 60, y * 60) > 0.95 &&
        hypot(fraction(x * 60) - 0.5, fraction(y * 60) - 0.5) < 0.17)
        return (struct colour){{255, 255, 255}};
    return colour;
}

static bool balloon(double x, double y, struct colour *colour)
{
    static const struct colour gores[] = {{{235, 60, 60}}, {{255, 246, 222}}, {{28, 170, 190}}};
    double half = y < 0.6 ? sqrt(fmax(1 - y * y, 0)) : 0.8 - 0.75 * (y - 0.6);
    if (y < 1.4 && fabs(x) < half) {
        *colour = blend(gores[(int)(3 * (asin(x / half) + 2)) % 3], (struct colour){{40, 20, 60}},
                        0.2 - 0.25 * x);
        return true;
    }
    *colour = (struct colour){{46, 28, 30}};
    return (y > 1.6 && y < 1.85 && fabs(x) < 0.17) ||
           (y > 1.39 && y < 1.61 && fabs(fabs(x) - 0.15) < 0.02);
}

static struct colour above_water(double x, double y)
{
    static const struct colour walls[] = {{{16, 16, 38}}, {{58, 38, 84}}};
    struct colour colour;
    if (balloon((x - 0.42) / 0.125, (y - 0.2) / 0.125, &colour))
        return colour;
    for (int row = 0; row < 2; row++) {
        double block = x * (9 + 4 * row), top = 0.67 - (0.17 + 0.07 * row) * hash(block, row);
        if (y < top || fraction(block) > 0.88)
            continue;
        double across = block * 6 + 0.2, down = (y - top) * 48;
        bool window = fraction(across) > 0.5 && fraction(down) > 0.5 && fraction(block) < 0.82;
        if (window && hash(across, down) > 0.45 + 0.3 * row)
            return blend((struct colour){{255, 214, 110}}, (struct colour){{150, 225, 255}},
                         hash(down, across) > 0.8);
        return walls[row];
    }
    return sky(x, y);
}

static struct colour scene(double x, double y)
{
    double depth = y - HORIZON;
    if (depth < 0)
        return above_water(x, y);
    double ripple = 0.04 * depth * sin(34 / (depth + 0.3) + 2 * sin(x * 9));
    return blend(above_water(x + ripple, HORIZON - 1.7 * depth), (struct colour){{10, 26, 62}},
                 0.35 + depth);
}

struct picture picture_sample(int width, int height)
{
    struct picture picture = picture_create(width, height);
    for (int i = 0; i < width * height; i++) {
        struct colour mean = {{0}};
        int x = i % width, y = i / width;
        for (int n = 0; n < SUBSAMPLES * SUBSAMPLES; n++) {
            int column = x * SUBSAMPLES + n % SUBSAMPLES, row = y * SUBSAMPLES + n / SUBSAMPLES;
            double unit = 1.0 / (SUBSAMPLES * height);
            mean = blend(mean, scene((column + 0.5) * unit, (row + 0.5) * unit), 1.0 / (n + 1));
        }
        uint32_t rgba = 255;
        for (int c = 0; c < 3; c++)
            rgba |= (uint32_t)lround(mean.rgb[c]) << (24 - 8 * c);
        picture_set(picture, x, y, rgba);
    }
    return picture;
}
