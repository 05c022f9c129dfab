#include "reference/step.h"

#include <string.h>

static double windowed_sinc(double x)
{
    return x == 0         ? 1
           : fabs(x) >= 3 ? 0
                          : sin(M_PI * x) / (M_PI * x) * sin(M_PI * x / 3) / (M_PI * x / 3);
}

/* fit=fill only. The other fits are made of it. */
struct picture stretch(const struct step *step)
{
    struct picture input = step->input;
    struct picture output = picture_create((int)key(step, "width", 0), (int)key(step, "height", 0));
    double step_x = (double)input.width / output.width,
           step_y = (double)input.height / output.height;
    double wide = fmax(step_x, 1), tall = fmax(step_y, 1);
    for (int i = 0; i < picture_area(output); i++) {
        int column = i % output.width, row = i / output.width;
        double x = (column + 0.5) * step_x, y = (row + 0.5) * step_y, sum[4] = {0}, total = 0;
        for (int v = (int)floor(y - 3 * tall); v < y + 3 * tall; v++) {
            double down = windowed_sinc((v + 0.5 - y) / tall);
            for (int u = (int)floor(x - 3 * wide); u < x + 3 * wide; u++) {
                double weight = down * windowed_sinc((u + 0.5 - x) / wide);
                add_sample(sum, input, BLURD_EDGE_CLAMP, u + 0.5, v + 0.5, weight);
                total += weight;
            }
        }
        /* Where alpha overshoots, the colour stays what it is. */
        total = fmax(total, sum[3]);
        for (int c = 3; c >= 0; c--)
            sum[c] = fmin(fmax(sum[c] / total, 0), c == 3 ? 1 : sum[3]);
        set_pixel(output, column, row, sum);
    }
    return output;
}

struct picture pixelate(const struct step *step)
{
    struct picture output = picture_copy(step->input);
    int size = (int)key(step, "size", 1);
    for (int i = 0; i < picture_area(output); i++) {
        int x = i % output.width, y = i / output.width, left = x - x % size, top = y - y % size;
        int width = (int)fmin(size, output.width - left),
            height = (int)fmin(size, output.height - top);
        double sum[4] = {0};
        for (int v = top; v < top + height; v++) {
            for (int u = left; u < left + width; u++)
                add_sample(sum, step->input, BLURD_EDGE_CLAMP, u + 0.5, v + 0.5,
                           1.0 / (width * height));
        }
        set_pixel(output, x, y, sum);
    }
    return output;
}

/* For a grey, opaque map. */
struct picture progressive_gaussian(const struct step *step)
{
    struct picture output = picture_copy(step->input);
    for (int i = 0; i < picture_area(output); i++) {
        int x = i % output.width, y = i / output.width;
        double strength =
            nth_value(step, "ramp", 0)
                ? ramp_strength(step, x, y)
                : picture_at(step->recipe.images[(int)key(step, "strength-map", 0)], x, y)[0];
        double sigma = fmax(key(step, "sigma", 0) * strength, 1e-9), sum[4] = {0}, total = 0;
        int radius = (int)ceil(5 * sigma);
        for (int v = -radius; v <= radius; v++) {
            for (int u = -radius; u <= radius; u++) {
                double weight = exp(-(u * u + v * v) / (2 * sigma * sigma));
                add_sample(sum, step->input, step->recipe.edge, x + u + 0.5, y + v + 0.5, weight);
                total += weight;
            }
        }
        set_pixel(output, x, y,
                  (double[]){sum[0] / total, sum[1] / total, sum[2] / total, sum[3] / total});
    }
    return output;
}

struct picture rearranged(const struct step *step)
{
    struct picture input = step->input;
    int turns = ((int)key(step, "angle", 0) / 90 + 4) % 4, left = (int)key(step, "left", 0),
        top = (int)key(step, "top", 0);
    struct picture output = turns % 2
                                ? picture_create(input.height, input.width)
                                : picture_create((int)key(step, "width", input.width - left),
                                                 (int)key(step, "height", input.height - top));
    for (int i = 0; i < picture_area(input); i++) {
        int x = i % input.width - left, y = i / input.width - top;
        for (int turn = 0; turn < turns; turn++) {
            int was = x;
            x = (turn % 2 ? input.width : input.height) - 1 - y;
            y = was;
        }
        if (is(step, "flip") && strstr(step->text, "axis=y"))
            y = input.height - 1 - y;
        else if (is(step, "flip"))
            x = input.width - 1 - x;
        if (x >= 0 && y >= 0 && x < output.width && y < output.height)
            memcpy(picture_at(output, x, y), input.values + 4 * i, 4 * sizeof *input.values);
    }
    return output;
}

struct picture unsharp_mask(const struct step *step, struct picture blurred)
{
    for (int i = 0; i < picture_area(blurred); i++) {
        double sum[4];
        for (int c = 0; c < 4; c++)
            sum[c] = step->input.values[4 * i + c] +
                     key(step, "amount", 1) *
                         (step->input.values[4 * i + c] - blurred.values[4 * i + c]);
        for (int c = 0; c < 4; c++)
            sum[c] = fmax(fmin(sum[c], sum[3]), 0) / fmax(sum[3], 1);
        set_pixel(blurred, i % blurred.width, i / blurred.width, sum);
    }
    return blurred;
}
