/* The shaders and costs of the steps of motion estimation. */
#include "gles/painter.h"
#include "shaders.h"
#include "shaders/flow/layout.h"

static struct pass *rewrite(struct plan *plan, struct pass *pass, plan_rewrite_fn *again)
{
    (void)again;
    /* A shader reads a picture in any format, so the copies to floats are skipped. */
    for (int i = 0; i < pass->input_count; i++) {
        const struct pass *input = pass->inputs[i];
        if (input->kind == PASS_FLOW && input->step.number == FLOW_COPY)
            pass->inputs[i] = input->inputs[0];
    }
    if (pass->step.number == FLOW_STRETCH || pass->step.number == FLOW_WARP ||
        pass->step.number == FLOW_BORDER)
        pass->type = TYPE_COLOUR;
    if (pass->step.number != FLOW_SEARCH || pass->step.settings.flow.reach == 0)
        return pass;
    struct pass *inputs[PASS_MAX_INPUTS];
    pass_inputs_by_role(pass, inputs);
    inputs[FLOW] = plan_step(plan, pass, FLOW_GUESS, TYPE_RECORDS, pass->frame, inputs);
    inputs[FLOW] = plan_step(plan, pass, FLOW_WINDOW, TYPE_RECORDS, pass->frame, inputs);
    return plan_step(plan, pass, FLOW_SEARCH, TYPE_RECORDS, pass->frame, inputs);
}

static struct step_shader step(const struct pass *pass)
{
    double side = 2 * pass->step.settings.flow.reach + 1;
    switch (pass->step.number) {
    case FLOW_LUMA:
    case FLOW_UNBAR:
    case FLOW_HALVE:
        return (struct step_shader){shader_flow_pixels, .cost = {1, 4}, .format = GL_R16F};
    case FLOW_VOTE:
    case FLOW_MARK:
        return (struct step_shader){shader_flow_pixels, .cost = {10, 2000}};
    case FLOW_BOUNDS:
    case FLOW_JUDGE:
        return (struct step_shader){shader_flow_frame, .cost = {1500, 1500}, 1, 1};
    case FLOW_GUESS:
    case FLOW_SEARCH:
    case FLOW_SPREAD:
        return (struct step_shader){shader_flow_patches, .cost = {100, 1000}};
    case FLOW_WINDOW:
        return (struct step_shader){shader_flow_window, .cost = {32, 20 * side * side}, 1, 1};
    case FLOW_DENSIFY:
    case FLOW_REFINE:
    case FLOW_UNPACK:
    case FLOW_PACK:
    case FLOW_MERGE:
    case FLOW_CELLS:
        return (struct step_shader){shader_flow_pixels, .cost = {4, 24}};
    default:
        return (struct step_shader){shader_flow_pixels, .cost = {8, 300}};
    }
}

const struct gles_kind gles_flow = {.rewrite = rewrite, .set_up = painter_use_step, .step = step};
