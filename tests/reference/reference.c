#include "reference/step.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLES_PER_PIXEL 3
#define MIN_SAMPLES 32
/* For one picture, unless that leaves too few pixels. $BLURD_TEST_ALL gives it five times this. */
#define SAMPLE_BUDGET 5e6
#define MIN_PIXELS 1000.0

bool is(const struct step *step, const char *name)
{
    return strncmp(step->text, name, strlen(name)) == 0 && step->text[strlen(name)] == ':';
}

const char *nth_value(const struct step *step, const char *name, int index)
{
    size_t length = strlen(name);
    for (const char *at = step->text; (at = strpbrk(at, ":,"));) {
        if (strncmp(++at, name, length) == 0 && at[length] == '=' && index-- == 0)
            return at + length + 1;
    }
    return NULL;
}

double nth_key(const struct step *step, const char *name, int index, double fallback)
{
    const char *value = nth_value(step, name, index);
    return value ? strtod(value + (*value == 'f'), NULL) : fallback;
}

double key(const struct step *step, const char *name, double fallback)
{
    return nth_key(step, name, 0, fallback);
}

static struct pose about_centre(const struct step *step, double scale, double radians)
{
    double x = key(step, "x", 0.5) * step->input.width,
           y = key(step, "y", 0.5) * step->input.height;
    double c = scale * cos(radians), s = scale * sin(radians);
    return (struct pose){{c, -s, x - c * x + s * y, s, c, y - s * x - c * y}};
}

static struct pose pose_at(const struct step *step, double s)
{
    double radians = key(step, "angle", 0) * M_PI / 180;
    if (is(step, "camera") || is(step, "shake"))
        return camera_pose(step, s);
    if (is(step, "zoom"))
        return about_centre(step, 1 - s * key(step, "amount", 0), 0);
    if (is(step, "spin"))
        return about_centre(step, 1, (s - 0.5) * radians);
    double along = (s + key(step, "phase", -0.5)) * key(step, "length", 0);
    return (struct pose){{1, 0, -along * cos(radians), 0, 1, -along * sin(radians)}};
}

static double minification_of(const struct step *step, const struct pose *pose, int axis)
{
    return is(step, "camera") ? fmax(hypot(pose->m[3 * axis], pose->m[3 * axis + 1]), 1) : 1;
}

/* How far the fastest corner travels, in pixels of the input or, if it is shrunk, of the output. */
static double longest_path(const struct step *step)
{
    double longest = 0;
    for (int corner = 0; corner < 4 * 11; corner++) {
        double s = (corner >> 2) / 10.01;
        struct pose a = pose_at(step, s), b = pose_at(step, s + 0.001);
        double x = corner & 1 ? step->input.width : 0, y = corner & 2 ? step->input.height : 0;
        double dx = (b.m[0] - a.m[0]) * x + (b.m[1] - a.m[1]) * y + b.m[2] - a.m[2];
        double dy = (b.m[3] - a.m[3]) * x + (b.m[4] - a.m[4]) * y + b.m[5] - a.m[5];
        longest = fmax(longest, 1000 * hypot(dx / minification_of(step, &a, 0),
                                             dy / minification_of(step, &a, 1)));
    }
    return longest;
}

static void keep_alpha(double sum[4], const float original[4])
{
    for (int c = 0; c < 4; c++)
        sum[c] = sum[3] > 1e-9 ? sum[c] / sum[3] * original[3] : original[c];
}

#define MAX_SHRUNK_TERMS 512

/* Along one axis: the weights of a bilinear sample at `at`, after the gaussian that the definition
 * gives a picture shrunk by `minification`. Returns their number. */
static int shrunk_weights(double at, double minification, int *first, double weights[])
{
    double sigma = sqrt(fmax(minification * minification - 1, 1e-6) / 6), total = 0;
    double left = floor(at - 0.5), right = at - 0.5 - left;
    int radius = (int)ceil(4.5 * sigma);
    *first = (int)left - radius;
    memset(weights, 0, (size_t)(2 * radius + 2) * sizeof *weights);
    for (int n = -radius; n <= radius; n++) {
        double weight = exp(-0.5 * n * n / (sigma * sigma));
        total += weight;
        weights[radius + n] += weight * (1 - right);
        weights[radius + n + 1] += weight * right;
    }
    for (int n = 0; n < 2 * radius + 2; n++)
        weights[n] /= total;
    return 2 * radius + 2;
}

static colour shrunk_sample(const struct step *step, const struct pose *pose, const double at[2])
{
    double weights[2][MAX_SHRUNK_TERMS];
    int first[2], counts[2], columns[MAX_SHRUNK_TERMS];
    for (int axis = 0; axis < 2; axis++)
        counts[axis] = shrunk_weights(at[axis], minification_of(step, pose, axis), &first[axis],
                                      weights[axis]);
    for (int i = 0; i < counts[0]; i++)
        columns[i] = shown_index(first[0] + i, step->input.width, step->recipe.edge);
    colour sum = {0};
    for (int j = 0; j < counts[1]; j++) {
        int row = shown_index(first[1] + j, step->input.height, step->recipe.edge);
        for (int i = 0; row >= 0 && i < counts[0]; i++)
            sum += (float)(weights[0][i] * weights[1][j]) * colour_at(step->input, columns[i], row);
    }
    return sum;
}

static void add_poses(double sum[4], const struct step *step, const struct pose *poses, int count,
                      double x, double y)
{
    struct picture input = step->input;
    enum blurd_edge edge = step->recipe.edge;
    double total[4] = {0};
    for (const struct pose *pose = poses; pose < poses + count; pose++) {
        double across = pose->m[0] * x + pose->m[1] * y + pose->m[2];
        double down = pose->m[3] * x + pose->m[4] * y + pose->m[5];
        add_colour(total,
                   pose->terms > 0 ? shrunk_sample(step, pose, (double[]){across, down})
                                   : bilinear(input, edge, across, down),
                   1);
    }
    for (int c = 0; c < 4; c++)
        sum[c] += total[c] / count;
}

static struct picture mean_of_poses(const struct step *step)
{
    struct picture input = step->input, output = picture_create(input.width, input.height);
    int stepped = (int)key(step, "samples", 0);
    int count = stepped ? stepped : MIN_SAMPLES + (int)(SAMPLES_PER_PIXEL * longest_path(step));
    struct pose *poses = calloc((size_t)count, sizeof *poses);
    double samples = 0;
    for (int n = 0; n < count; n++) {
        poses[n] = pose_at(step, stepped ? n / (count - 1.0) : (n + 0.5) / count);
        double x = minification_of(step, &poses[n], 0), y = minification_of(step, &poses[n], 1);
        poses[n].terms = fmax(x, y) > 1.001 ? (4 * x + 3) * (4 * y + 3) : 0;
        samples += 1 + poses[n].terms / 2;
    }

    double budget = SAMPLE_BUDGET * (getenv("BLURD_TEST_ALL") ? 5 : 1);
    double share =
        step->last ? fmax(budget / samples, MIN_PIXELS) / (double)picture_area(input) : 1;
    bool keeps_alpha = strstr(step->text, "alpha=keep");
    uint64_t seed = 1;
    for (int i = 0; i < picture_area(input); i++) {
        int x = i % input.width, y = i / input.width;
        if (random_unit(&seed) > share) {
            set_pixel(output, x, y, (double[]){NAN, NAN, NAN, NAN});
            continue;
        }
        double sum[4] = {0};
        add_poses(sum, step, poses, count, x + 0.5, y + 0.5);
        if (keeps_alpha)
            keep_alpha(sum, picture_at(input, x, y));
        set_pixel(output, x, y, sum);
    }
    free(poses);
    return output;
}

/* Filters each row, and returns the result transposed. */
static struct picture convolve_rows(struct picture input, enum blurd_edge edge,
                                    const double *weights, int radius)
{
    struct picture output = picture_create(input.height, input.width);
    double *shares = calloc((size_t)input.width, sizeof *shares), total = 0;
    for (int n = -radius; n <= radius; n++)
        total += weights[abs(n)];
    struct picture turned = picture_create(input.height, input.width);
    for (int i = 0; i < picture_area(input); i++)
        *(colour *)picture_at(turned, i / input.width, i % input.width) = colour_at(input, i, 0);
    double(*sums)[4] = calloc((size_t)input.height, sizeof *sums);
    for (int x = 0; x < input.width; x++) {
        memset(sums, 0, (size_t)input.height * sizeof *sums);
        memset(shares, 0, (size_t)input.width * sizeof *shares);
        int first = x, last = x;
        for (int n = -radius; n <= radius; n++) {
            int column = shown_index(x + n, input.width, edge);
            if (column < 0)
                continue;
            shares[column] += weights[abs(n)] / total;
            first = column < first ? column : first;
            last = column > last ? column : last;
        }
        for (int column = first; column <= last; column++) {
            for (int y = 0; shares[column] > 0 && y < input.height; y++)
                add_colour(sums[y], colour_at(turned, y, column), shares[column]);
        }
        for (int y = 0; y < input.height; y++)
            set_pixel(output, y, x, sums[y]);
    }
    picture_destroy(turned);
    free(sums);
    free(shares);
    return output;
}

/* A gaussian, or with no sigma a box. */
static struct picture blurred(struct picture input, double sigma, double half_side,
                              enum blurd_edge edge)
{
    int radius = (int)ceil(8 * sigma + half_side);
    double *weights = calloc((size_t)radius + 1, sizeof *weights);
    for (int n = 0; n <= radius; n++)
        weights[n] = sigma > 0 ? exp(-0.5 * n * n / (sigma * sigma))
                               : fmax(fmin(n + 0.5, half_side) - (n - 0.5), 0);
    struct picture half = convolve_rows(input, edge, weights, radius);
    struct picture output = convolve_rows(half, edge, weights, radius);
    picture_destroy(half);
    free(weights);
    return output;
}

struct picture gaussian_of(struct picture picture, double sigma, enum blurd_edge edge)
{
    return blurred(picture, sigma, 0.5, edge);
}

static struct picture separable(const struct step *step)
{
    if (nth_value(step, "strength-map", 0) || nth_value(step, "ramp", 0))
        return progressive_gaussian(step);
    return blurred(step->input, key(step, "sigma", is(step, "frost") || is(step, "glass") ? 20 : 0),
                   key(step, "radius", 0) + 0.5, step->recipe.edge);
}

static void composite(struct picture below, struct picture above, double left, double top)
{
    for (int i = 0; i < picture_area(below); i++) {
        int x = i % below.width, y = i / below.width;
        double sum[4] = {0};
        add_sample(sum, above, BLURD_EDGE_TRANSPARENT, x + 0.5 - left, y + 0.5 - top, 1);
        add_sample(sum, below, BLURD_EDGE_CLAMP, x + 0.5, y + 0.5, 1 - sum[3]);
        set_pixel(below, x, y, sum);
    }
}

static struct picture shadowed(const struct step *step)
{
    int border = (int)(8 * key(step, "sigma", 0));
    struct picture input = step->input, output = picture_create(input.width, input.height);
    struct step wide = {step->text,
                        picture_create(input.width + 2 * border, input.height + 2 * border),
                        {.edge = BLURD_EDGE_TRANSPARENT}};
    composite(wide.input, input, border, border);
    struct picture soft = separable(&wide);
    double rgba[4];
    colour_key(step, "colour", 255, rgba);
    for (ptrdiff_t i = 0; i < 4 * picture_area(soft); i++)
        soft.values[i] = (float)(soft.values[i | 3] * rgba[3] * (i % 4 < 3 ? rgba[i % 4] : 1));
    composite(output, soft, key(step, "x", 0) - border, key(step, "y", 0) - border);
    composite(output, input, 0, 0);
    picture_destroy(soft);
    picture_destroy(wide.input);
    return output;
}

double to_light(double stored)
{
    return stored <= 0.04045 ? stored / 12.92 : pow((stored + 0.055) / 1.055, 2.4);
}

static double to_stored(double light)
{
    return light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

static struct picture transferred(struct picture picture, bool linear, double (*curve)(double))
{
    struct picture result = picture_copy(picture);
    for (int i = 0; linear && i < picture_area(result); i++) {
        float *pixel = picture_at(result, i, 0);
        for (int c = 0; pixel[3] > 0 && c < 3; c++)
            pixel[c] = (float)(curve(pixel[c] / pixel[3]) * pixel[3]);
    }
    return result;
}

static struct picture image_of(const struct step *step, double position)
{
    return transferred(step->recipe.images[(int)position], step->recipe.linear, to_light);
}

static struct picture accumulate(const struct step *step)
{
    struct picture mean = picture_copy(step->input);
    double total = key(step, "weight", 1);
    for (int n = 0; nth_key(step, "frame", n, -1) >= 0; n++) {
        struct picture frame = image_of(step, nth_key(step, "frame", n, -1));
        double weight = nth_key(step, "weight", n + 1, 1);
        total += weight;
        for (ptrdiff_t i = 0; i < 4 * picture_area(mean); i++)
            mean.values[i] += (float)(weight / total * (frame.values[i] - mean.values[i]));
        picture_destroy(frame);
    }
    return mean;
}

static struct picture smear(const struct step *step)
{
    struct picture output = picture_copy(step->input),
                   map = step->recipe.images[(int)key(step, "map", 0)];
    double shutter = key(step, "shutter", 1), phase = key(step, "phase", -1);
    for (int i = 0; i < picture_area(output); i++) {
        int x = i % output.width, y = i / output.width;
        const float *vector = picture_at(map, x, y);
        int count = MIN_SAMPLES + (int)(SAMPLES_PER_PIXEL * shutter * hypotf(vector[0], vector[1]));
        double sum[4] = {0};
        for (int n = 0; n < count; n++) {
            double time = (phase + (n + 0.5) / count) * shutter;
            add_sample(sum, step->input, step->recipe.edge, x + 0.5 - time * vector[0],
                       y + 0.5 - time * vector[1], 1.0 / count);
        }
        set_pixel(output, x, y, sum);
    }
    return output;
}

static struct picture apply_step(const struct step *step)
{
    if (is(step, "resize"))
        return stretch(step);
    if (is(step, "pixelate"))
        return pixelate(step);
    if (is(step, "displace"))
        return displaced(step);
    if (is(step, "crop") || is(step, "rotate") || is(step, "flip"))
        return rearranged(step);
    if (is(step, "sharpen"))
        return unsharp_mask(step, separable(step));
    if (is(step, "shadow"))
        return shadowed(step);
    if (is(step, "lens"))
        return defocus(step);
    if (is(step, "accumulate"))
        return accumulate(step);
    if (is(step, "velocity") && strstr(step->text, "smear"))
        return smear(step);
    if (is(step, "motion") || is(step, "zoom") || is(step, "spin") || is(step, "camera") ||
        is(step, "shake"))
        return mean_of_poses(step);
    if (is(step, "gaussian") || is(step, "box"))
        return separable(step);
    if (is(step, "frost") || is(step, "glass")) {
        struct picture output = separable(step);
        frost_colours(step, output);
        return is(step, "glass") ? through_glass(step, output) : output;
    }
    if (is(step, "pad")) {
        int size = (int)key(step, "size", 0);
        struct picture output =
            picture_create(step->input.width + 2 * size, step->input.height + 2 * size);
        composite(output, step->input, size, size);
        return output;
    }
    if (!is(step, "over"))
        abort();
    struct picture output = picture_copy(step->input);
    struct picture layer = image_of(step, key(step, "image", 0));
    composite(output, layer, key(step, "left", 0), key(step, "top", 0));
    picture_destroy(layer);
    return output;
}

struct picture reference_apply(struct picture input, struct recipe recipe)
{
    char *effects = strdup(recipe.effects), *rest = effects;
    struct step step = {.input = transferred(input, recipe.linear, to_light), .recipe = recipe};
    while ((step.text = strsep(&rest, " ")) && *step.text) {
        step.last = !rest;
        struct picture output = within_regions(&step, apply_step);
        picture_destroy(step.input);
        step.input = output;
    }
    free(effects);
    struct picture output = transferred(step.input, recipe.linear, to_stored);
    picture_destroy(step.input);
    return output;
}
