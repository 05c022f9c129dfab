/* Rewrites a PASS_BOX as a hierarchy of sums, at a cost that is logarithmic in its radius. */
#include "gles/painter.h"

/* A box sums this many samples at each level of its hierarchy. */
#define BOX_BLOCK 8
/* In pixels: a run up to this long is summed in one pass, with no hierarchy. */
#define BOX_SINGLE_RUN 22

/* The mean of `count` samples, `stride` apart from `start` on, and of one more at each end that
 * weighs `end_weight` as much. Whole blocks of samples come from the next level up. */
static struct pass *run_mean(struct plan *plan, struct pass *input, enum axis axis, int start,
                             int stride, int count, double end_weight)
{
    struct tap taps[2 * BOX_BLOCK + BOX_SINGLE_RUN];
    double each = 1 / (count + 2 * end_weight);
    int blocks = count > (stride == 1 ? BOX_SINGLE_RUN : BOX_BLOCK) ? count / BOX_BLOCK : 0;
    int used = 0, rest = blocks * BOX_BLOCK;

    if (end_weight > 0) {
        taps[used++] = tap_along(axis, start - 1, each * end_weight, 0);
        taps[used++] = tap_along(axis, start + count, each * end_weight, 0);
    }
    for (int i = rest; i < count; i++) {
        bool paired = stride == 1 && i + 1 < count;
        taps[used++] = tap_along(axis, start + i * stride + 0.5 * paired, each * (1 + paired), 0);
        i += paired;
    }
    if (!blocks)
        return plan_taps(plan, input, taps, used);

    struct pass *level = pass_unbounded(run_mean(plan, input, axis, 0, stride, BOX_BLOCK, 0));
    int which = used > 0;
    if (blocks > BOX_BLOCK) {
        level = pass_unbounded(run_mean(plan, level, axis, 0, stride * BOX_BLOCK, blocks, 0));
        taps[used++] = tap_along(axis, start, each * rest, which);
    } else {
        for (int i = 0; i < rest; i += BOX_BLOCK)
            taps[used++] = tap_along(axis, start + i * stride, each * BOX_BLOCK, which);
    }
    struct pass *pass = plan_taps(plan, which ? input : level, taps, used);
    if (!pass || !level)
        return NULL;
    if (which)
        pass->inputs[pass->input_count++] = level;
    return pass;
}

static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    int full = (int)pass->box.radius;
    return run_mean(plan, pass->inputs[0], pass->box.axis, -full, 1, 2 * full + 1,
                    pass->box.radius - full);
}

const struct gles_kind gles_box = {.rewrite = rewrite};
