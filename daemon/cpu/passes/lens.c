/* The steps themselves are in lens/, which is built for each instruction set. */
#include "plan/lens.h"
#include "cpu/lens/steps.h"

static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    int step = pass->step.number, level = (int)pass->step.settings.lens.level;
    *width = 256;
    *height = 16;
    if (step == LENS_FIT) {
        /* A map that is larger than the picture is read a small part at a time. */
        const struct pass *map = pass->inputs[pass->input_count > 1];
        *width = divide_up(*width, divide_up(rect_width(map->frame), rect_width(pass->frame)));
        *height = divide_up(*height, divide_up(rect_height(map->frame), rect_height(pass->frame)));
    } else if (step == LENS_CELLS || step == LENS_NEARBY) {
        *width = 16;
        *height = 2;
    } else if (step == LENS_SPLIT) {
        *width >>= level;
        *height = LEVEL_TEXELS * (64 >> level);
    } else if (step == LENS_SPREAD || step == LENS_COMPOSE) {
        *width = level > 1 ? LONGEST_ROW / 2 : LONGEST_ROW;
        *height = step == LENS_SPREAD ? LEVEL_TEXELS * (level > 1 ? 16 : 32) : 64;
    }
    return true;
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
#ifdef HAS_WIDE_KERNELS
    if (tiler->kernels == &kernels_avx512)
        return render_lens_avx512(tiler, pass, to);
    if (tiler->kernels == &kernels_avx2)
        return render_lens_avx2(tiler, pass, to);
#endif
    return render_lens_portable(tiler, pass, to);
}

static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    if (pass->step.number != LENS_COMPOSE)
        return pass;
    struct pass *inputs[PASS_MAX_INPUTS];
    pass_inputs_by_role(pass, inputs);
    inputs[MATTE] = plan_step(plan, pass, LENS_MATTE, TYPE_SCALAR, pass->frame, inputs);
    inputs[HIDDEN] = plan_step(plan, pass, LENS_HIDDEN, TYPE_RECORDS, pass->frame, inputs);
    return plan_lens_bands(plan, pass, inputs);
}

const struct cpu_kind cpu_lens = {.rewrite = rewrite, .shape_tile = shape_tile, .render = render};
