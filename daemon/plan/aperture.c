/* A large aperture is applied to a shrunken picture. The ratio grows as the cube root of the
 * radius, which keeps the cost flat and leaves an outline only a few pixels soft. */
#include "plan/aperture.h"

#include "plan/filter.h"

#include <math.h>

/* In pixels. The shrink ratio is the cube root of the radius over this, rounded to halves so that
 * an animated blur reuses its textures. */
#define SHRINK_RADIUS 2.5
/* In pixels: the smallest radii that stay within 50 dB of the definition on a photograph, when the
 * picture is shrunk by 1.5 and by 2. */
#define MIN_SHRUNK_RADIUS 7.5
#define MIN_HALVED_RADIUS 10.5
#define DISC_SIDES 128
/* Shrunk pixels kept beyond each edge. The outer one lies wholly outside the picture. */
#define MARGIN 2

/* The area between `level` and the part above it of a line that goes from height `from` to height
 * `to` over `width`. */
static double area_above(double level, double from, double to, double width)
{
    double high = fmax(from, to) - level, low = fmin(from, to) - level;
    return high <= 0  ? 0
           : low >= 0 ? width * (high + low) / 2
                      : width * high * high / (2 * (high - low));
}

/* Adds to each pixel of `areas` the signed part of it that lies between one side of the polygon and
 * the top. */
static void add_side(double *areas, int reach, struct point from, struct point to)
{
    double left = fmin(from.x, to.x), right = fmax(from.x, to.x), sign = from.x < to.x ? -1 : 1;
    for (int x = (int)floor(left + 0.5); right - left > 1e-12 && x - 0.5 < right; x++) {
        double start = fmax(left, x - 0.5), end = fmin(right, x + 0.5),
               slope = (to.y - from.y) / (to.x - from.x);
        double first = from.y + (start - from.x) * slope, last = from.y + (end - from.x) * slope;
        for (int y = -reach; y <= reach && y - 0.5 < fmax(first, last); y++)
            areas[(y + reach) * (2 * reach + 1) + x + reach] +=
                sign * (area_above(y - 0.5, first, last, end - start) -
                        area_above(y + 0.5, first, last, end - start));
    }
}

/* Adds a pass that weights each pixel by how much of it the shape covers. `radii` are along x and
 * y. */
static struct pass *add_aperture(struct plan *plan, struct pass *input, struct iris iris,
                                 struct point radii)
{
    int reach = (int)ceil(fmax(radii.x, radii.y) + 0.01), count = (2 * reach + 1) * (2 * reach + 1);
    int sides = iris.blades ? iris.blades : DISC_SIDES;
    double *areas = plan_allocate(plan, count, sizeof *areas), total = 0;
    float *weights = plan_allocate(plan, count, sizeof *weights);
    struct pass *pass = plan_pass(plan, PASS_APERTURE, input);
    if (!areas || !weights || !pass)
        return NULL;
    /* A pixel gathers over the shape turned half round, so that its light spreads over the shape.
     */
    struct point last = {0, 0};
    for (int i = 0; i <= sides; i++) {
        double angle = iris.rotation + 2 * M_PI * i / sides;
        struct point corner = {-radii.x * sin(angle), radii.y * cos(angle)};
        if (i > 0)
            add_side(areas, reach, last, corner);
        last = corner;
    }
    for (int i = 0; i < count; i++)
        total += areas[i] = round(fmax(areas[i], 0) * 0x1p20);
    for (int i = 0; i < count; i++)
        weights[i] = (float)(total > 0 ? areas[i] / total : i == count / 2);
    pass->aperture = (struct aperture){reach, weights};
    return pass;
}

struct pass *plan_aperture(struct plan *plan, struct pass *input, struct iris iris)
{
    if (!input)
        return NULL;
    double wanted = iris.radius < MIN_SHRUNK_RADIUS ? 1
                    : iris.radius < MIN_HALVED_RADIUS
                        ? 1.5
                        : fmax(2, round(2 * cbrt(iris.radius / SHRINK_RADIUS)) / 2);
    plan_reach(plan, iris.radius + 4 * wanted, iris.radius + 4 * wanted);
    if (wanted == 1)
        return add_aperture(plan, input, iris, (struct point){iris.radius, iris.radius});

    /* The shrunk pixels divide each side evenly, so that mirrored and wrapped edges repeat exactly.
     */
    struct filter_spec shrink[2], enlarge[2];
    double radii[2];
    int margin = plan->edge == EDGE_MIRROR || plan->edge == EDGE_WRAP ? 0 : MARGIN;
    for (int axis = 0; axis < 2; axis++) {
        int side = axis == AXIS_X ? rect_width(input->frame) : rect_height(input->frame);
        int reduced = (int)ceil(side / wanted);
        double ratio = margin ? wanted : (double)side / reduced;
        shrink[axis] =
            (struct filter_spec){tent_kernel(ratio), ratio, .outputs = {-margin, reduced + margin}};
        enlarge[axis] = (struct filter_spec){tent_kernel(1), 1 / ratio, .outputs = {0, side}};
        radii[axis] = iris.radius / ratio;
    }
    struct pass *small = plan_filter(plan, input, shrink, plan->edge);
    struct pass *blurred =
        add_aperture(plan, small, iris, (struct point){radii[AXIS_X], radii[AXIS_Y]});
    return blurred ? plan_filter(plan, blurred, enlarge, plan->edge) : NULL;
}
