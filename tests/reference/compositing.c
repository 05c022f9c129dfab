#include "reference/step.h"

#include <stdlib.h>
#include <string.h>

#define SUBPIXELS 32

/* As docs/effects.md gives it. */
static double path_noise(uint32_t seed, uint32_t channel, double position)
{
    double at = position + channel / 3.0, t = at - floor(at), values[2];
    for (int i = 0; i < 2; i++) {
        uint32_t h = 3 * (uint32_t)(int64_t)(floor(at) + i) + channel + 0x9e3779b9U * seed;
        h = (h ^ h >> 16) * 0x45d9f3bU;
        h = (h ^ h >> 16) * 0x45d9f3bU;
        h = (h ^ h >> 16) * 0x45d9f3bU;
        values[i] = h / 2147483648.0 - 1;
    }
    return values[0] + (values[1] - values[0]) * (3 * t * t - 2 * t * t * t);
}

static double between(const struct step *step, const char *from, const char *to, double s,
                      double from_fallback, double to_fallback)
{
    return (1 - s) * key(step, from, from_fallback) + s * key(step, to, to_fallback);
}

struct pose camera_pose(const struct step *step, double s)
{
    double x = between(step, "from-x", "to-x", s, 0, 0),
           y = between(step, "from-y", "to-y", s, 0, 0);
    double degrees = between(step, "from-angle", "to-angle", s, 0, 0);
    double wide = between(step, "from-scale", "to-scale", s, 1, 1);
    double tall = between(step, "from-scale-y", "to-scale-y", s, key(step, "from-scale", 1),
                          key(step, "to-scale", 1));
    if (is(step, "shake")) {
        double position = (key(step, "time", 0) - (1 - s) * key(step, "exposure", 0.0167)) *
                          key(step, "frequency", 20);
        double amplitude = pow(key(step, "trauma", 0), 2);
        uint32_t seed = (uint32_t)key(step, "seed", 0);
        x = amplitude * key(step, "offset", 40) * path_noise(seed, 0, position);
        y = amplitude * key(step, "offset", 40) * path_noise(seed, 1, position);
        degrees = amplitude * key(step, "roll", 1.5) * path_noise(seed, 2, position);
    }
    double c = cos(degrees * M_PI / 180), n = sin(degrees * M_PI / 180);
    double middle_x = key(step, "pivot-x", step->input.width / 2.0),
           middle_y = key(step, "pivot-y", step->input.height / 2.0);
    x += middle_x;
    y += middle_y;
    return (struct pose){{c / wide, n / wide, middle_x - (c * x + n * y) / wide, -n / tall,
                          c / tall, middle_y - (c * y - n * x) / tall}};
}

void colour_key(const struct step *step, const char *name, uint32_t fallback, double rgba[4])
{
    const char *digits = nth_value(step, name, 0);
    unsigned long bits = digits ? strtoul(digits, NULL, 16) : fallback;
    if (digits && strcspn(digits, ",") == 6)
        bits = bits << 8 | 255;
    for (int c = 0; c < 4; c++) {
        rgba[c] = (double)(bits >> (24 - 8 * c) & 255) / 255;
        rgba[c] = step->recipe.linear && c < 3 ? to_light(rgba[c]) : rgba[c];
    }
}

void region_box(const struct step *step, int index, double box[8])
{
    memcpy(box, (double[]){0, 0, step->input.width, step->input.height, key(step, "corner", 0)},
           5 * sizeof *box);
    char *at = (char *)nth_value(step, "region", index);
    int count = 0;
    for (; at && (count == 0 || at[-1] == '/'); at++)
        box[count++] = strtod(at, &at);
    for (int i = 7; i >= 4; i--)
        box[i] = fmin(box[count == 8 ? i : 4], fmin(box[2], box[3]) / 2);
}

static double covered(const double box[8], int column, int row)
{
    double radius = fmax(fmax(box[4], box[5]), fmax(box[6], box[7]));
    if (column + 1 <= box[0] || column >= box[0] + box[2] || row + 1 <= box[1] ||
        row >= box[1] + box[3])
        return 0;
    bool within_x = column >= box[0] && column + 1 <= box[0] + box[2];
    bool within_y = row >= box[1] && row + 1 <= box[1] + box[3];
    if (within_x && within_y &&
        ((column >= box[0] + radius && column + 1 <= box[0] + box[2] - radius) ||
         (row >= box[1] + radius && row + 1 <= box[1] + box[3] - radius)))
        return 1;
    int inside = 0;
    for (int i = 0; i < SUBPIXELS * SUBPIXELS; i++) {
        int across = i % SUBPIXELS, down = i / SUBPIXELS;
        double x = column + (across + 0.5) / SUBPIXELS - box[0],
               y = row + (down + 0.5) / SUBPIXELS - box[1];
        radius = y < box[3] / 2 ? box[x < box[2] / 2 ? 4 : 5] : box[x < box[2] / 2 ? 7 : 6];
        double dx = x - fmin(fmax(x, radius), box[2] - radius),
               dy = y - fmin(fmax(y, radius), box[3] - radius);
        inside += dx * dx + dy * dy <= radius * radius;
    }
    return inside / (double)(SUBPIXELS * SUBPIXELS);
}

/* What a region sees with bleed=no. */
static struct picture isolated(const struct step *step, const double box[4])
{
    struct picture input = step->input, seen = picture_create(input.width, input.height);
    int left = (int)fmax(floor(box[0]), 0), top = (int)fmax(floor(box[1]), 0);
    struct picture part =
        picture_crop(input, left, top, (int)fmin(ceil(box[0] + box[2]), input.width) - left,
                     (int)fmin(ceil(box[1] + box[3]), input.height) - top);
    for (int i = 0; i < picture_area(seen); i++) {
        int x = i % seen.width, y = i / seen.width;
        double sum[4] = {0};
        add_sample(sum, part, step->recipe.edge, x - left + 0.5, y - top + 0.5, 1);
        set_pixel(seen, x, y, sum);
    }
    picture_destroy(part);
    return seen;
}

/* For regions that do not overlap. */
struct picture within_regions(const struct step *step,
                              struct picture (*effect)(const struct step *step))
{
    if (is(step, "glass") || (!nth_value(step, "region", 0) && !nth_value(step, "mask", 0) &&
                              !nth_value(step, "corner", 0)))
        return effect(step);
    struct picture output = picture_copy(step->input);
    for (int n = 0; n == 0 || nth_value(step, "region", n); n++) {
        double box[8];
        region_box(step, n, box);
        struct step own = *step;
        own.last = false;
        own.input =
            strstr(step->text, "bleed=no") ? isolated(step, box) : picture_copy(step->input);
        struct picture changed = effect(&own);
        for (int i = 0; i < picture_area(output); i++) {
            double share = covered(box, i % output.width, i / output.width);
            if (nth_value(step, "mask", 0)) {
                const float *mask =
                    picture_at(step->recipe.images[(int)key(step, "mask", 0)], i, 0);
                share *= 0.2126 * mask[0] + 0.7152 * mask[1] + 0.0722 * mask[2];
            }
            for (int c = 0; c < 4; c++)
                picture_at(output, i, 0)[c] += (float)(share * (picture_at(changed, i, 0)[c] -
                                                                picture_at(step->input, i, 0)[c]));
        }
        picture_destroy(changed);
        picture_destroy(own.input);
    }
    return output;
}
