#include "plan/velocity.h"

#include "plan/exposure.h"

#include <string.h>

#define BIT(role) (1U << (role))
#define MOTION (BIT(MAP) | BIT(DEPTH) | BIT(CAMERA))
#define FRAMES (BIT(FRAME) | BIT(PREVIOUS) | BIT(NEXT))
#define MAPS (BIT(PREVIOUS_MAP) | BIT(NEXT_MAP))

#define INSTANT_COST 300

static const struct step {
    int step, result;
    unsigned inputs;
    enum pass_type type;
    int side, texels; /* of the pixels that a record is about, and of a record */
} steps[] = {
    {STEP_CAMERA, CAMERA, FRAMES | MOTION, TYPE_RECORDS, IMAGE_MAX_SIDE, CAMERA_TEXELS},
    {STEP_CELLS, CELLS, FRAMES | MOTION | MAPS, TYPE_RECORDS, CELL_SIDE, CELL_TEXELS},
    {STEP_BLOCKS, BLOCKS, BIT(CELLS), TYPE_RECORDS, BLOCK_CELLS *CELL_SIDE, 1},
    {STEP_LAYERS, LAYERS, FRAMES | MOTION | BIT(CELLS) | BIT(BLOCKS), TYPE_RECORDS, TILE_SIDE,
     TILE_TEXELS},
    {STEP_MATTE, MATTE, BIT(FRAME) | MOTION | BIT(LAYERS), TYPE_SCALAR, 1, 1},
    /* Each executor rewrites this one into steps of its own. */
    {STEP_EXPOSE, FRAME, FRAMES | MAPS | BIT(CAMERA) | BIT(LAYERS) | BIT(MATTE), TYPE_COLOUR, 1, 1},
};

static struct pass *add_step(struct plan *plan, const struct step *step, struct pass *const *passes,
                             Velocity settings)
{
    struct pass *pass = plan_pass(plan, PASS_VELOCITY, passes[FRAME]);
    if (!pass)
        return NULL;
    settings.width = (float)rect_width(pass->frame);
    settings.height = (float)rect_height(pass->frame);
    settings.edge = (float)plan->edge;
    settings.bright = plan->bright;
    enum method method = step->step == STEP_SMEAR     ? METHOD_SMEAR
                         : step->step == STEP_INSTANT ? METHOD_INSTANT
                                                      : METHOD_LAYERS;
    pass->step = (struct method_step){step->step, method, .settings.velocity = settings};
    pass->step.cost = step->step == STEP_INSTANT ? INSTANT_COST : 0;
    pass->type = step->type;
    pass->frame = rect_of_size(divide_up(rect_width(pass->frame), step->side) * step->texels,
                               divide_up(rect_height(pass->frame), step->side));
    pass->input_count = 0;
    for (int role = 0; role < VELOCITY_INPUTS; role++) {
        if (!passes[role] || !(step->inputs & BIT(role)))
            continue;
        pass->step.roles[pass->input_count] = (unsigned char)role;
        pass->inputs[pass->input_count++] = passes[role];
        pass->opaque &= role > NEXT || passes[role]->opaque;
    }
    return pass;
}

static const char *warn_of_cuts(const float *camera)
{
    const float *cuts = camera + (ptrdiff_t)4 * CUTS_TEXEL;
    return cuts[0] > 0 && cuts[1] > 0 ? "velocity: there are cuts before and after this frame, so "
                                        "its neighbours are not used"
           : cuts[0] > 0 ? "velocity: there is a cut before this frame, so previous is not used"
           : cuts[1] > 0 ? "velocity: there is a cut after this frame, so next is not used"
                         : NULL;
}

struct pass *plan_exposure(struct plan *plan, struct pass *const *inputs, Velocity settings)
{
    struct pass *passes[VELOCITY_INPUTS] = {0};
    memcpy(passes, inputs, (DEPTH + 1) * sizeof(struct pass *));
    for (int i = 0; i < COUNT_OF(steps); i++)
        passes[steps[i].result] = add_step(plan, &steps[i], passes, settings);
    if (settings.open == settings.close) {
        static const struct step instant = {
            STEP_INSTANT, FRAME, FRAMES | MOTION | BIT(LAYERS) | BIT(EXPOSED), TYPE_COLOUR, 1, 1};
        passes[EXPOSED] = passes[FRAME];
        passes[FRAME] = inputs[FRAME];
        passes[FRAME] = add_step(plan, &instant, passes, settings);
    }
    if (inputs[PREVIOUS] || inputs[NEXT])
        plan_watch(plan, passes[CAMERA], warn_of_cuts);
    return passes[FRAME];
}

bool pass_is_exposure(const struct pass *pass)
{
    return pass->kind == PASS_VELOCITY && pass->step.number == STEP_EXPOSE;
}

struct pass *plan_exposure_like(struct plan *plan, const struct pass *exposure,
                                struct pass *picture)
{
    struct pass *passes[VELOCITY_INPUTS] = {[FRAME] = picture};
    for (int i = 0; i < exposure->input_count; i++) {
        if (BIT(exposure->step.roles[i]) & (BIT(CAMERA) | BIT(LAYERS) | BIT(MATTE)))
            passes[exposure->step.roles[i]] = exposure->inputs[i];
    }
    return add_step(plan, &steps[COUNT_OF(steps) - 1], passes, exposure->step.settings.velocity);
}

struct pass *plan_smear(struct plan *plan, struct pass *frame, struct pass *map, Velocity settings)
{
    static const struct step step = {STEP_SMEAR, FRAME, BIT(FRAME) | BIT(MAP), TYPE_COLOUR, 1, 1};
    return add_step(plan, &step, (struct pass *[VELOCITY_INPUTS]){[FRAME] = frame, [MAP] = map},
                    settings);
}
