/* The steps themselves are in velocity/, which is built for each instruction set. */
#include "cpu/velocity/steps.h"

/* A tile holds whole records, and about as much work whichever step it is of. */
static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    int step = pass->step.number;
    if (step >= STEP_ALIGN && step < STEP_CORRECT) {
        bool of_patches = step == STEP_SEARCH || step == STEP_SETTLE;
        *width =
            of_patches ? 8 : divide_up(4 * TILE_SIDE, (int)pass->step.settings.velocity.shrink);
        *height = of_patches ? 1 : divide_up(*width, 2);
        return true;
    }
    *width = step == STEP_CELLS    ? 16 * CELL_TEXELS
             : step == STEP_LAYERS ? 4 * TILE_TEXELS
             : step == STEP_SMEAR  ? TILE_SIDE
                                   : 2 * TILE_SIDE;
    *height = step < STEP_MATTE ? 1 : step == STEP_SMEAR ? TILE_SIDE / 2 : TILE_SIDE;
    return true;
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
#ifdef HAS_WIDE_KERNELS
    if (tiler->kernels == &kernels_avx512)
        return render_velocity_avx512(tiler, pass, to);
    if (tiler->kernels == &kernels_avx2)
        return render_velocity_avx2(tiler, pass, to);
#endif
    return render_velocity_portable(tiler, pass, to);
}

/* An exposure first finds the two layers that lie behind each pixel. */
static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    if (pass->step.number != STEP_EXPOSE)
        return pass;
    struct pass *inputs[PASS_MAX_INPUTS];
    pass_inputs_by_role(pass, inputs);
    for (int role = BETWEEN; role <= BEHIND; role++)
        inputs[role] = plan_step(plan, pass, STEP_HIDDEN, TYPE_RECORDS, pass->frame, inputs);
    return plan_step(plan, pass, STEP_EXPOSE, pass->type, pass->frame, inputs);
}

const struct cpu_kind cpu_velocity = {
    .rewrite = rewrite, .shape_tile = shape_tile, .render = render};
