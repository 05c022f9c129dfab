/* The colours of frost, and the ramp of a progressive blur. */
#include "reference/step.h"

#include <stdlib.h>
#include <string.h>

static double clamped(double value)
{
    return fmin(fmax(value, 0), 1);
}

/* By way of HSL, with Hyprland's formula for the saturation. */
static void add_vibrancy(double rgb[3], double vibrancy, double darkness)
{
    double low = fmin(fmin(rgb[0], rgb[1]), rgb[2]), high = fmax(fmax(rgb[0], rgb[1]), rgb[2]);
    if (high - low < 1e-9)
        return;
    double lightness = (low + high) / 2, room = 1 - fabs(2 * lightness - 1);
    double saturation = (high - low) / room, knee = 0.8 * (1 - darkness);
    double plain = sqrt(0.299 * pow(rgb[0], 2) + 0.587 * pow(rgb[1], 2) + 0.114 * pow(rgb[2], 2));
    double brightness = plain <= knee ? knee - sqrt(pow(knee, 2) - pow(plain, 2))
                                      : knee + sqrt(pow(1 - knee, 2) - pow(plain - 1, 2));
    double score = 1 - pow(1 - saturation * cos(0.93), 2) - pow(1 - brightness * sin(0.93), 2);
    double t = clamped((score - (0.11 * (1 - darkness) - 0.33)) / 0.66);
    saturation =
        clamped(saturation + vibrancy * t * t * (3 - 2 * t) * clamped((high - low) * 255 / 4));
    for (int c = 0; c < 3; c++)
        rgb[c] = lightness + saturation * room * ((rgb[c] - low) / (high - low) - 0.5);
}

static double luminosity_of(const double rgb[3])
{
    return 0.3 * rgb[0] + 0.59 * rgb[1] + 0.11 * rgb[2];
}

/* SetLum and ClipColor, from W3C's Compositing and Blending. */
static void blend_luminosity(double rgb[3], double wanted, double share)
{
    double moved[3], low = INFINITY, high = -INFINITY;
    for (int c = 0; c < 3; c++) {
        moved[c] = rgb[c] + wanted - luminosity_of(rgb);
        low = fmin(low, moved[c]);
        high = fmax(high, moved[c]);
    }
    for (int c = 0; c < 3; c++) {
        if (low < 0)
            moved[c] = wanted + (moved[c] - wanted) * wanted / (wanted - low);
        if (high > 1)
            moved[c] = wanted + (moved[c] - wanted) * (1 - wanted) / (high - wanted);
    }
    for (int c = 0; c < 3; c++)
        rgb[c] += share * (moved[c] - rgb[c]);
}

void frost_colours(const struct step *step, struct picture picture)
{
    double tint[4];
    colour_key(step, "tint", 0xffffff00, tint);
    for (int i = 0; i < picture_area(picture); i++) {
        float *pixel = picture_at(picture, i, 0);
        if (!(pixel[3] > 0))
            continue;
        double rgb[] = {pixel[0] / pixel[3], pixel[1] / pixel[3], pixel[2] / pixel[3]};
        add_vibrancy(rgb, key(step, "vibrancy", 0), key(step, "vibrancy-darkness", 0));
        blend_luminosity(rgb, luminosity_of(tint), key(step, "luminosity", 0));
        double grey = 0.213 * rgb[0] + 0.715 * rgb[1] + 0.072 * rgb[2];
        double strength = ramp_strength(step, i % picture.width, i / picture.width);
        for (int c = 0; c < 3; c++) {
            double value = clamped(grey + key(step, "saturation", 1) * (rgb[c] - grey));
            value = clamped((value - 0.5) * key(step, "contrast", 1) + 0.5);
            value = (1 - tint[3]) * clamped(value * key(step, "brightness", 1)) + tint[3] * tint[c];
            pixel[c] += (float)(strength * (value * pixel[3] - pixel[c]));
        }
    }
}

/* For a call with one region at most, and points in percent. */
double ramp_strength(const struct step *step, int column, int row)
{
    const char *shape = nth_value(step, "ramp", 0);
    if (!shape)
        return 1;
    bool is_radial = strncmp(shape, "radial", 6) == 0;
    double box[8] = {0, 0, step->input.width, step->input.height};
    if (!strstr(step->text, "ramp-covers=picture"))
        region_box(step, 0, box);
    double ends[2][2] = {{50, is_radial ? 50 : 0}, {is_radial ? 100 : 50, 100}};
    for (int end = 0; end < 2; end++) {
        char *at = (char *)nth_value(step, end ? "ramp-to" : "ramp-from", 0);
        for (int axis = 0; axis < 2; axis++) {
            ends[end][axis] = at ? strtod(at + (axis ? strlen("%/") : 0), &at) : ends[end][axis];
            ends[end][axis] = box[axis] + box[2 + axis] * ends[end][axis] / 100;
        }
    }
    double x = column + 0.5 - ends[0][0], y = row + 0.5 - ends[0][1];
    double across = ends[1][0] - ends[0][0], down = ends[1][1] - ends[0][1];
    double along = is_radial ? hypot(x, y) : (x * across + y * down) / hypot(across, down);
    double start = key(step, "ramp-start", 0);
    return clamped((along / hypot(across, down) - start) / (1 - start));
}
