/* The shaders and costs of the steps of a lens blur with depth. */
#include "plan/lens.h"
#include "gles/painter.h"
#include "shaders.h"
#include "shaders/lens/layout.h"

_Static_assert(SURFACES == INPUT_UNITS, "the shaders bind this role by name");

static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    if (pass->step.number != LENS_COMPOSE)
        return pass;
    struct pass *inputs[PASS_MAX_INPUTS];
    pass_inputs_by_role(pass, inputs);
    /* With no highlights the light is the picture, which a shader reads in any format. */
    if (pass->step.settings.lens.highlights == 0)
        inputs[LIGHT] = inputs[LIGHT]->inputs[0];
    inputs[SURFACES] = plan_step(plan, pass, LENS_SURFACES, TYPE_RECORDS, pass->frame, inputs);
    inputs[RADII] = NULL;
    inputs[OUTLINES] = plan_step(plan, pass, LENS_OUTLINES, TYPE_RECORDS,
                                 rect_of_size(OUTLINE_SIDE, 3 * OUTLINE_SIDE),
                                 (struct pass *[PASS_MAX_INPUTS]){0});
    return plan_lens_bands(plan, pass, inputs);
}

/* The costs range from a picture that is in focus to one that has every band everywhere. */
static struct step_shader step(const struct pass *pass)
{
    double area = 1 << 2 * (int)pass->step.settings.lens.level;
    switch (pass->step.number) {
    case LENS_SURFACES:
        return (struct step_shader){shader_lens_surfaces, .cost = {4, 100}, BLOCK_SIDE, BLOCK_SIDE,
                                    GL_RGBA32UI};
    case LENS_CELLS:
    case LENS_NEARBY:
        return (struct step_shader){shader_lens_cells, .cost = {500, 1000}, 1, 1};
    case LENS_OUTLINES:
        return (struct step_shader){shader_lens_outlines, .cost = {8, 8}};
    case LENS_SPLIT:
        return (struct step_shader){shader_lens_split, .cost = {2, 4 * area}, BLOCK_SIDE,
                                    BLOCK_SIDE * LEVEL_TEXELS};
    case LENS_SPREAD:
        return (struct step_shader){shader_lens_spread, .cost = {2, 100 * area}, BLOCK_SIDE,
                                    BLOCK_SIDE * LEVEL_TEXELS};
    case LENS_COMPOSE:
        return (struct step_shader){shader_lens_compose, .cost = {12, 500}, COMPOSED_SIDE,
                                    COMPOSED_SIDE};
    default:
        return (struct step_shader){shader_lens_pixels,
                                    .cost = {4, pass->step.number == LENS_FIT ? 100 : 6}};
    }
}

const struct gles_kind gles_lens = {.rewrite = rewrite, .set_up = painter_use_step, .step = step};
