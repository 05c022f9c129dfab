/* glass and displace, by many rays a pixel. Slopes are found by differences, and each ray is
 * refracted as a vector in space. */
#include "reference/step.h"

#include <string.h>

#define RAYS_A_SIDE 16
#define MAX_PANES 8
#define SMALL_STEP 1e-5

struct panes {
    double boxes[MAX_PANES][8];
    int count;
    double blend;
};

static double depth_in_box(const double box[8], double x, double y)
{
    x -= box[0];
    y -= box[1];
    double radius = y < box[3] / 2 ? box[x < box[2] / 2 ? 4 : 5] : box[x < box[2] / 2 ? 7 : 6];
    double past_x = fmax(radius - x, x - box[2] + radius),
           past_y = fmax(radius - y, y - box[3] + radius);
    return radius - (past_x > 0 && past_y > 0 ? hypot(past_x, past_y) : fmax(past_x, past_y));
}

static double depth_at(const struct panes *panes, double x, double y)
{
    double sum = 0;
    for (int i = 0; i < panes->count; i++) {
        double depth = fmax(depth_in_box(panes->boxes[i], x, y) + panes->blend, 0);
        sum += depth * depth * depth * depth;
    }
    return sqrt(sqrt(sum)) - panes->blend;
}

struct optics {
    double bevel, thickness, iors[3], shine, light[2];
};

/* Adds what the ray that enters at (x, y) gives the pixel that holds that point. */
static void add_ray(double sum[4], double *shine, const struct step *step, struct picture frosted,
                    const struct panes *panes, const struct optics *optics, double x, double y)
{
    double depth = depth_at(panes, x, y), outer = fmax(1 - depth / optics->bevel, 0);
    double inward[] = {(depth_at(panes, x + SMALL_STEP, y) - depth) / SMALL_STEP,
                       (depth_at(panes, x, y + SMALL_STEP) - depth) / SMALL_STEP};
    double steepness = fmax(hypot(inward[0], inward[1]), 1);
    double height = optics->thickness * sqrt(1 - outer * outer);
    double slope = optics->thickness * outer / optics->bevel / sqrt(1 - outer * outer) / steepness;
    double normal[] = {-slope * inward[0], -slope * inward[1], 1};
    double size = sqrt(normal[0] * normal[0] + normal[1] * normal[1] + 1), cosine = 1 / size;
    for (int c = 0; c < 3; c++) {
        double ratio = 1 / optics->iors[c];
        double along = ratio * cosine - sqrt(1 - ratio * ratio * (1 - cosine * cosine));
        double fall = ratio - along * cosine, run = height * along / size / fall;
        colour seen = bilinear(frosted, step->recipe.edge, floor(x) + 0.5 + run * normal[0],
                               floor(y) + 0.5 + run * normal[1]);
        sum[c] += seen[c];
        sum[3] += c == 1 ? seen[3] : 0;
    }
    double facing = -(inward[0] * optics->light[0] + inward[1] * optics->light[1]) / steepness;
    *shine += optics->shine * facing * facing * (facing > 0 ? 1 : 0.6) *
              (0.25 * outer * outer + 0.75 * (1 - pow(1 - pow(outer, 16), 2)));
}

/* The share of a pixel that the panes cover. */
static double cover_at(const struct panes *panes, double left, double top)
{
    double middle = depth_at(panes, left + 0.5, top + 0.5);
    if (fabs(middle) > 1.5)
        return middle > 0;
    int inside = 0;
    for (int i = 0; i < RAYS_A_SIDE * RAYS_A_SIDE; i++) {
        int column = i % RAYS_A_SIDE, row = i / RAYS_A_SIDE;
        inside += depth_at(panes, left + (column + 0.5) / RAYS_A_SIDE,
                           top + (row + 0.5) / RAYS_A_SIDE) > 0;
    }
    return inside / (double)(RAYS_A_SIDE * RAYS_A_SIDE);
}

static void cast_shadow(const struct step *step, const struct panes *panes, struct picture output)
{
    double rgba[4], sigma = key(step, "shadow-sigma", 12);
    colour_key(step, "shadow", 0, rgba);
    if (rgba[3] == 0)
        return;
    int border = (int)(5 * sigma);
    struct picture shape = picture_create(output.width + 2 * border, output.height + 2 * border);
    for (int i = 0; i < picture_area(shape); i++) {
        int x = i % shape.width - border, y = i / shape.width - border;
        picture_at(shape, i, 0)[3] =
            (float)cover_at(panes, x - key(step, "shadow-x", 0), y - key(step, "shadow-y", 6));
    }
    struct picture soft = gaussian_of(shape, sigma, BLURD_EDGE_CLAMP);
    for (int i = 0; i < 4 * picture_area(output); i++) {
        int x = i / 4 % output.width, y = i / 4 / output.width;
        double alpha = rgba[3] * picture_at(soft, x + border, y + border)[3];
        output.values[i] += (float)(alpha * ((i % 4 < 3 ? rgba[i % 4] : 1) - output.values[i]));
    }
    picture_destroy(soft);
    picture_destroy(shape);
}

struct picture through_glass(const struct step *step, struct picture frosted)
{
    struct panes panes = {.blend = 1 + key(step, "merge", 0) / (2 - pow(2, 0.75))};
    for (; panes.count == 0 || nth_value(step, "region", panes.count); panes.count++)
        region_box(step, panes.count, panes.boxes[panes.count]);
    double ior = key(step, "ior", 1.5), spread = key(step, "dispersion", 0) * (ior - 1),
           angle = key(step, "light-angle", -120) * M_PI / 180;
    struct optics optics = {key(step, "bevel", 24),
                            key(step, "thickness", 32),
                            {ior - spread, ior, ior + spread},
                            key(step, "shine", 0.6),
                            {cos(angle), sin(angle)}};
    if (panes.count == 1 && nth_value(step, "region", 0))
        optics.bevel = fmin(optics.bevel, fmin(panes.boxes[0][2], panes.boxes[0][3]) / 2);
    struct picture output = picture_copy(step->input);
    cast_shadow(step, &panes, output);
    for (int i = 0; i < picture_area(output); i++) {
        int left = i % output.width, top = i / output.width, inside = 0;
        double depth = depth_at(&panes, left + 0.5, top + 0.5), sum[4] = {0}, shine = 0;
        int side = depth < -2 || depth > optics.bevel + 2 ? 1
                   : depth < 3                            ? RAYS_A_SIDE
                                                          : RAYS_A_SIDE / 2;
        for (int n = 0; n < side * side; n++) {
            int column = n % side, row = n / side;
            double x = left + (column + 0.5) / side, y = top + (row + 0.5) / side;
            if (depth_at(&panes, x, y) <= 0)
                continue;
            add_ray(sum, &shine, step, frosted, &panes, &optics, x, y);
            inside++;
        }
        for (int c = 0; inside && c < 4; c++) {
            double alpha = sum[3] / inside, seen = fmin(sum[c] / inside, alpha);
            float *value = &picture_at(output, i, 0)[c];
            *value +=
                (float)((seen + shine / inside * (alpha - seen) - *value) * inside / side / side);
        }
    }
    picture_destroy(frosted);
    return output;
}

struct picture displaced(const struct step *step)
{
    struct picture output = picture_copy(step->input),
                   map = step->recipe.images[(int)key(step, "map", 0)];
    bool has_floats = *nth_value(step, "map", 0) == 'f';
    double scale[] = {key(step, "scale", 1), key(step, "scale", 1) * key(step, "scale-y", 1)};
    const int side = RAYS_A_SIDE / 2;
    for (int i = 0; i < picture_area(output); i++) {
        int left = i % output.width, top = i / output.width;
        double sum[4] = {0};
        for (int n = 0; n < side * side; n++) {
            int column = n % side, row = n / side;
            colour vector = bilinear(map, BLURD_EDGE_CLAMP,
                                     (left + (column + 0.5) / side) * map.width / output.width,
                                     (top + (row + 0.5) / side) * map.height / output.height);
            double at[] = {left + 0.5, top + 0.5};
            for (int axis = 0; axis < 2; axis++) {
                /* Of 8 bits, both 127 and 128 mean no motion. */
                double code = vector[axis] * 255 - 127.5;
                at[axis] -=
                    scale[axis] *
                    (has_floats ? vector[axis] : copysign(fmax(fabs(code) - 0.5, 0), code) / 127);
            }
            add_sample(sum, step->input, step->recipe.edge, at[0], at[1], 1.0 / side / side);
        }
        set_pixel(output, left, top, sum);
    }
    return output;
}
