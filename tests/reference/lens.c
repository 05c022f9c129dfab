#include "reference/step.h"

#include <stdlib.h>

#define TERM_BUDGET 2e7
#define MIN_PIXELS 500.0

struct shape {
    double radius, rotation;
    int blades;
};

static bool is_inside(const struct shape *shape, double x, double y)
{
    bool inside = x * x + y * y <= shape->radius * shape->radius;
    for (int side = 0; inside && side < shape->blades; side++) {
        double normal = shape->rotation + 2 * M_PI * (side + 0.5) / shape->blades;
        inside = x * sin(normal) - y * cos(normal) <= shape->radius * cos(M_PI / shape->blades);
    }
    return inside;
}

static double covered_share(const struct shape *shape, int x, int y)
{
    int corners = 0, inside = 0, side = shape->radius < 6 ? 64 : 8;
    for (int i = 0; i < 4; i++)
        corners += is_inside(shape, x + (i & 1) - 0.5, y + (i >> 1) - 0.5);
    if (corners == 4 || hypot(x, y) > shape->radius + 1)
        return corners == 4;
    for (int j = 0; j < side; j++) {
        for (int i = 0; i < side; i++)
            inside += is_inside(shape, x - 0.5 + (i + 0.5) / side, y - 0.5 + (j + 0.5) / side);
    }
    return inside / (double)(side * side);
}

struct picture defocus(const struct step *step)
{
    struct shape shape = {key(step, "radius", 0), key(step, "rotation", 0) * M_PI / 180,
                          (int)key(step, "blades", 0)};
    struct picture input = step->input, output = picture_create(input.width, input.height);
    int reach = (int)ceil(shape.radius), side = 2 * reach + 1;
    double *weights = calloc((size_t)side * (size_t)side, sizeof *weights), total = 0;
    for (int i = 0; i < side * side; i++)
        total += weights[i] = covered_share(&shape, i % side - reach, i / side - reach);

    double pixels = step->last ? fmax(TERM_BUDGET / (side * side), MIN_PIXELS) : INFINITY;
    uint64_t seed = 1;
    for (int i = 0; i < picture_area(input); i++) {
        int x = i % input.width, y = i / input.width;
        bool chosen = random_unit(&seed) * (double)picture_area(input) < pixels;
        double sum[4] = {0};
        for (int down = -reach; chosen && down <= reach; down++) {
            int row = shown_index(y - down, input.height, step->recipe.edge);
            for (int across = -reach; across <= reach; across++)
                add_colour(
                    sum,
                    colour_at(input, shown_index(x - across, input.width, step->recipe.edge), row),
                    weights[(down + reach) * side + across + reach] / total);
        }
        set_pixel(output, x, y, chosen ? sum : (double[]){NAN, NAN, NAN, NAN});
    }
    free(weights);
    return output;
}
