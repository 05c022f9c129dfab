/* The shaders and costs of the steps of a velocity blur. */
#include "plan/velocity.h"
#include "gles/painter.h"
#include "shaders.h"

_Static_assert(PEELED == INPUT_UNITS, "the shaders bind the roles from this one on by name");

/* Rewrites an exposure to first peel each pixel's layers apart, and blur each layer over a stretch
 * of its path. */
static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    if (pass->step.number != STEP_EXPOSE)
        return pass;
    struct pass *inputs[PASS_MAX_INPUTS];
    pass_inputs_by_role(pass, inputs);
    struct rect slots = rect_of_size(divide_up(rect_width(pass->frame), TILE_SIDE) * SLOT_WIDTH,
                                     divide_up(rect_height(pass->frame), TILE_SIDE) * SLOT_HEIGHT);
    inputs[PEELED] = plan_step(plan, pass, STEP_PEEL, TYPE_RECORDS, pass->frame, inputs);
    inputs[STRETCHED] = plan_step(plan, pass, STEP_STRETCH, TYPE_RECORDS, slots, inputs);
    return plan_step(plan, pass, STEP_EXPOSE, pass->type, pass->frame, inputs);
}

/* The costs range from a still frame to one that is full of long streaks. */
static struct step_shader step(const struct pass *pass)
{
    static const struct step_shader steps[] = {
        [STEP_CAMERA] = {shader_velocity_camera, .cost = {1000, 20000}, CAMERA_TEXELS, 1},
        [STEP_CELLS] = {shader_velocity_cells, .cost = {20, 200}, CELL_TEXELS, 1},
        [STEP_BLOCKS] = {shader_velocity_blocks, .cost = {64, 64}, 1, 1},
        [STEP_LAYERS] = {shader_velocity_layers, .cost = {50, 1000}, TILE_TEXELS, 1},
        [STEP_MATTE] = {shader_velocity_matte, .cost = {1, 30}, TILE_SIDE, TILE_SIDE},
        [STEP_PEEL] = {shader_velocity_peel, .cost = {4, 150}, TILE_SIDE, STRIP_ROWS, GL_RGBA16F,
                       STACK_PLANE + 1},
        [STEP_STRETCH] = {shader_velocity_stretch, .cost = {4, 150}, SLOT_WIDTH, SLOT_HEIGHT,
                          GL_RGBA16F, SLOT_PLANES},
        [STEP_EXPOSE] = {shader_velocity_expose, .cost = {4, 200}, TILE_SIDE, STRIP_ROWS},
        [STEP_INSTANT] = {shader_velocity_instant, .cost = {40, 400}, TILE_SIDE, STRIP_ROWS},
        [STEP_SMEAR] = {shader_velocity_smear, .cost = {4, 256}},
        [STEP_PREPARE] = {shader_velocity_prepare, .cost = {1, 12}},
        [STEP_CALIBRATE] = {shader_velocity_calibrate, .cost = {1000, 100000}, CALIBRATION_TEXELS,
                            1},
        [STEP_ALIGN] = {shader_velocity_align, .cost = {20, 300}, ALIGNED_SIDE, ALIGNED_SIDE},
        [STEP_SEARCH] = {shader_velocity_search, .cost = {300, 100000}, 1, 1},
        [STEP_SETTLE] = {shader_velocity_settle, .cost = {100, 20000}, 1, 1},
        [STEP_RESIDUAL] = {shader_velocity_residual, .cost = {4, 150}},
        [STEP_CORRECT] = {shader_velocity_residual, .cost = {2, 100}},
    };
    return steps[pass->step.number];
}

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    struct pass *inputs[PASS_MAX_INPUTS];
    pass_inputs_by_role(draw->pass, inputs);
    int step = draw->pass->step.number;
    draw->variant.all_mapped = (step == STEP_PEEL || step == STEP_EXPOSE) &&
                               (!inputs[PREVIOUS] || inputs[PREVIOUS_MAP]) &&
                               (!inputs[NEXT] || inputs[NEXT_MAP]);
    return painter_use_step(painter, draw, error);
}

const struct gles_kind gles_velocity = {.rewrite = rewrite, .set_up = set_up, .step = step};
