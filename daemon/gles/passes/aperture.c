/* Rewrites a PASS_APERTURE as bilinear taps. */
#include "gles/painter.h"

struct sum {
    struct plan *plan;
    struct pass *input, *total;
    int count;
    struct tap taps[PASS_MAX_TAPS];
};

/* Emits the taps so far as a pass, which adds them to the total of the earlier passes. */
static void flush(struct sum *sum)
{
    if (sum->total)
        sum->taps[sum->count++] = (struct tap){affine_shift(0, 0), 1, 1};
    struct pass *pass = plan_taps(sum->plan, sum->input, sum->taps, sum->count);
    if (pass && sum->total)
        pass->inputs[pass->input_count++] = sum->total;
    sum->total = pass_unbounded(pass);
    sum->count = 0;
}

static void add_tap(struct sum *sum, double x, double y, double weight)
{
    if (sum->count == PASS_MAX_TAPS - 1)
        flush(sum);
    sum->taps[sum->count++] = (struct tap){affine_shift(x, y), (float)weight, 0};
}

/* One bilinear tap takes four pixels that weigh the same, or any two in a row. */
static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    const struct aperture *aperture = &pass->aperture;
    struct sum sum = {plan, .input = pass->inputs[0]};
    for (int y = -aperture->reach; y <= aperture->reach; y += 2) {
        for (int x = -aperture->reach; x <= aperture->reach; x += 2) {
            float left[2], right[2];
            for (int row = 0; row < 2; row++) {
                left[row] = aperture_weight(aperture, x, y + row);
                right[row] = aperture_weight(aperture, x + 1, y + row);
            }
            int rows = left[0] == left[1] && right[0] == right[1] ? 2 : 1;
            for (int row = 0; row < 2; row += rows) {
                double weight = left[row] + right[row];
                if (weight > 0)
                    add_tap(&sum, x + right[row] / weight, y + row + (rows - 1) / 2.0,
                            rows * weight);
            }
        }
    }
    flush(&sum);
    if (sum.total)
        sum.total->bounded = pass->bounded;
    return sum.total;
}

const struct gles_kind gles_aperture = {.rewrite = rewrite};
