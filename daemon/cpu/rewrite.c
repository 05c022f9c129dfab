#include "cpu/rewrite.h"

#include "plan/streak.h"

#include <math.h>

/* Up to this length a line is one exact stencil. */
#define SINGLE_LENGTH 24

#define GRID (SINGLE_LENGTH + 3)
#define STENCIL_SAMPLES 1024

/* The mean of bilinear samples along a short line is a weighted sum of the pixels beside it. */
static struct pass *line_stencil(struct plan *plan, struct pass *input, struct point from,
                                 struct point to)
{
    double left = floor(fmin(from.x, to.x)), top = floor(fmin(from.y, to.y));
    double grid[GRID][GRID] = {0};
    for (int i = 0; i < STENCIL_SAMPLES; i++) {
        double s = (i + 0.5) / STENCIL_SAMPLES;
        double x = from.x - left + s * (to.x - from.x), y = from.y - top + s * (to.y - from.y);
        int column = (int)x, row = (int)y;
        double fx = x - column, fy = y - row;
        grid[row][column] += (1 - fx) * (1 - fy);
        grid[row][column + 1] += fx * (1 - fy);
        grid[row + 1][column] += (1 - fx) * fy;
        grid[row + 1][column + 1] += fx * fy;
    }

    struct tap taps[PASS_MAX_TAPS];
    int count = 0;
    for (int row = 0; row < GRID; row++) {
        for (int column = 0; column < GRID; column++) {
            if (grid[row][column] > 1e-6)
                taps[count++] = (struct tap){
                    .transform = affine_shift(left + column, top + row),
                    .weight = (float)(grid[row][column] / STENCIL_SAMPLES),
                };
        }
    }
    return plan_taps(plan, input, taps, count);
}

struct pass *cpu_rewrite(struct plan *plan, struct pass *pass)
{
    if (pass->kind != PASS_LINE)
        return pass;

    struct point shift = pass->line.shift;
    double from = pass->line.from, to = pass->line.to;
    if (hypot(shift.x, shift.y) * (to - from) > SINGLE_LENGTH)
        return streak_by_lattice(plan, pass, cpu_rewrite);
    return line_stencil(plan, pass->inputs[0], (struct point){from * shift.x, from * shift.y},
                        (struct point){to * shift.x, to * shift.y});
}
