#include "cpu/passes/shear.h"
#include "plan/streak.h"

#include <math.h>

/* Up to these lengths a line is one exact stencil. Running sums are quickest near an axis, and
 * slowest at a shallow angle, where their image is transposed. */
#define SINGLE_LENGTH 38
#define SINGLE_LENGTH_IF_STEEP 25
#define SINGLE_LENGTH_NEAR_AXIS 24

#define GRID (SINGLE_LENGTH + 3)

/* How far along the way from `from` by `change` the first whole number after `at` lies. */
static double next_crossing(double from, double change, double at)
{
    if (fabs(change) < 1e-9)
        return 1;
    double here = from + at * change;
    return ((change > 0 ? floor(here + 1e-9) + 1 : ceil(here - 1e-9) - 1) - from) / change;
}

/* Within one square of pixel centres the weights are quadratic, so Simpson's rule is exact. */
static void integrate(double grid[GRID][GRID], struct point from, struct point change)
{
    double start = 0;
    while (start < 1) {
        double end = fmin(
            fmin(next_crossing(from.x, change.x, start), next_crossing(from.y, change.y, start)),
            1);
        double middle = (start + end) / 2;
        int column = (int)(from.x + middle * change.x), row = (int)(from.y + middle * change.y);
        for (int i = 0; i < 3; i++) {
            double at = start + i * (middle - start), weight = (end - start) * (i == 1 ? 4 : 1) / 6;
            double x = from.x + at * change.x - column, y = from.y + at * change.y - row;
            grid[row][column] += weight * (1 - x) * (1 - y);
            grid[row][column + 1] += weight * x * (1 - y);
            grid[row + 1][column] += weight * (1 - x) * y;
            grid[row + 1][column + 1] += weight * x * y;
        }
        start = end;
    }
}

/* The mean of bilinear samples along a short line is a weighted sum of the pixels beside it. */
static struct pass *line_stencil(struct plan *plan, struct pass *input, struct point from,
                                 struct point to)
{
    double left = floor(fmin(from.x, to.x)), top = floor(fmin(from.y, to.y));
    double grid[GRID][GRID] = {0};
    integrate(grid, (struct point){from.x - left, from.y - top},
              (struct point){to.x - from.x, to.y - from.y});

    struct tap taps[PASS_MAX_TAPS];
    int count = 0;
    for (int row = 0; row < GRID; row++) {
        for (int column = 0; column < GRID; column++) {
            if (grid[row][column] > 1e-9)
                taps[count++] = (struct tap){
                    .transform = affine_shift(left + column, top + row),
                    .weight = (float)grid[row][column],
                };
        }
    }
    return plan_taps(plan, input, taps, count);
}

static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    if (line_suits_shear(pass))
        return pass;
    struct point shift = pass->line.shift;
    double from = pass->line.from, to = pass->line.to;
    double across = fabs(shift.x) * (to - from), down = fabs(shift.y) * (to - from);
    double length = hypot(across, down);
    if (length > (fmin(across, down) < STREAK_MIN_DRIFT   ? SINGLE_LENGTH_NEAR_AXIS
                  : down > STREAK_MIN_LEVEL_SINE * length ? SINGLE_LENGTH_IF_STEEP
                                                          : SINGLE_LENGTH))
        return streak_by_lattice(plan, pass, again);
    return line_stencil(plan, pass->inputs[0], (struct point){from * shift.x, from * shift.y},
                        (struct point){to * shift.x, to * shift.y});
}

/* A line that is left as it is goes by running sums, which start afresh in each tile. */
static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    (void)pass;
    *width = 2 * TILE_WIDTH;
    *height = 2 * TILE_HEIGHT;
    return true;
}

const struct cpu_kind cpu_line = {rewrite, shape_tile, render_sheared, .drains = true,
                                  .roundings = shear_roundings};
