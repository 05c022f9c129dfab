/* Rewrites a PASS_LINE as taps if it is short, and else as a streak. */
#include "gles/painter.h"
#include "plan/cascade.h"
#include "plan/streak.h"

#include <math.h>

/* In pixels: up to this length a line is one pass of taps. */
#define SINGLE_LENGTH 20

static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    struct path path = {.shift = pass->line.shift};
    double from = pass->line.from, to = pass->line.to;
    double length = hypot(path.shift.x, path.shift.y) * (to - from);
    if (length > SINGLE_LENGTH)
        return streak_by_box(plan, pass, again);
    return cascade_fine(plan, pass->inputs[0], &path, (int)ceil(length) + 4, from, to);
}

const struct gles_kind gles_line = {.rewrite = rewrite};
