/* Wires up the steps of a velocity blur, and turns their findings into warnings. */
#include "plan/velocity.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define BIT(role) (1U << (role))
#define MOTION (BIT(MAP) | BIT(DEPTH) | BIT(CAMERA))
#define FRAMES (BIT(FRAME) | BIT(PREVIOUS) | BIT(NEXT))
#define MAPS (BIT(PREVIOUS_MAP) | BIT(NEXT_MAP))

/* The CPU cost of the unusually expensive steps, in samples per texel written. */
static const int costs[STEP_CORRECT + 1] = {
    [STEP_INSTANT] = 300,  [STEP_PREPARE] = 60,   [STEP_ALIGN] = 300,
    [STEP_SEARCH] = 20000, [STEP_SETTLE] = 10000, [STEP_RESIDUAL] = 400};

static const struct step {
    int step, result;
    unsigned inputs;
    enum pass_type type;
    int side, texels; /* each record describes side × side pixels, and takes `texels` texels */
} steps[] = {
    {STEP_CAMERA, CAMERA, FRAMES | MOTION, TYPE_RECORDS, IMAGE_MAX_SIDE, CAMERA_TEXELS},
    {STEP_CELLS, CELLS, FRAMES | MOTION | MAPS, TYPE_RECORDS, CELL_SIDE, CELL_TEXELS},
    {STEP_BLOCKS, BLOCKS, BIT(CELLS), TYPE_RECORDS, BLOCK_CELLS *CELL_SIDE, 1},
    {STEP_LAYERS, LAYERS, FRAMES | MOTION | BIT(CELLS) | BIT(BLOCKS), TYPE_RECORDS, TILE_SIDE,
     TILE_TEXELS},
    {STEP_MATTE, MATTE, BIT(FRAME) | MOTION | BIT(LAYERS), TYPE_SCALAR, 1, 1},
    /* Each executor rewrites this step into steps of its own. */
    {STEP_EXPOSE, FRAME, FRAMES | MAPS | BIT(CAMERA) | BIT(LAYERS) | BIT(MATTE), TYPE_COLOUR, 1, 1},
};

static enum method method_of(int step)
{
    return step >= STEP_ALIGN     ? METHOD_RESIDUAL
           : step == STEP_SMEAR   ? METHOD_SMEAR
           : step == STEP_INSTANT ? METHOD_INSTANT
           : step == STEP_PREPARE ? METHOD_ENLARGING
                                  : METHOD_LAYERS;
}

static struct pass *add_step(struct plan *plan, const struct step *step, struct pass *const *passes,
                             Velocity settings)
{
    struct pass *pass = plan_pass(plan, PASS_VELOCITY, passes[FRAME]);
    if (!pass)
        return NULL;
    settings.width = (float)rect_width(pass->frame);
    settings.height = (float)rect_height(pass->frame);
    settings.edge = (float)plan->edge;
    settings.linear = plan->linear;
    settings.bright = plan->bright;
    pass->step =
        (struct method_step){step->step, method_of(step->step), .settings.velocity = settings};
    pass->step.cost = costs[step->step];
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

/* Snaps a measured scale to a power of two within 5%. The measurement is good to a few percent, and
 * the true scale is likely to be a round one. */
static double rounded_scale(double scale)
{
    double power = exp2(round(log2(fabs(scale))));
    return fabs(fabs(scale) / power - 1) < 0.05 ? copysign(power, scale) : scale;
}

static void warn_of_calibration(const float *record, char line[WATCH_LINE])
{
    const float *cuts = record, *reading = record + 4;
    if (record[2] > 0)
        snprintf(line, WATCH_LINE,
                 "velocity: the vectors do not lead to the neighbouring frame; they would with "
                 "units=%s,scale=%.3g,scale-y=%d%s",
                 reading[3] > 0 ? "uv" : "pixels", rounded_scale(reading[0]),
                 reading[0] * reading[1] < 0 ? -1 : 1,
                 reading[2] < 0   ? ""
                 : reading[2] > 0 ? ",rest=0.5"
                                  : ",rest=0");
    else if (cuts[0] > 0 || cuts[1] > 0)
        snprintf(
            line, WATCH_LINE, "velocity: %s. If this is one shot, check the map's scale and signs",
            cuts[1] == 0 ? "there is a cut before this frame, so previous is not used"
            : cuts[0] == 0
                ? "there is a cut after this frame, so next is not used"
                : "there are cuts before and after this frame, so its neighbours are not used");
}

/* Adds the steps that blur the motion which the vectors miss, such as that of shadows. `passes`
 * holds the exposure's inputs and results, by role. */
static struct pass *add_residual(struct plan *plan, struct pass **passes, struct pass *exposed,
                                 Velocity settings)
{
    int shrink = (int)settings.shrink, stride = RESIDUAL_STRIDE * shrink;
    const struct step finding[] = {
        {STEP_ALIGN, ALIGNED, FRAMES | MOTION | MAPS | BIT(LAYERS), TYPE_RECORDS, shrink, 1},
        {STEP_SEARCH, SEARCHED, BIT(ALIGNED), TYPE_RECORDS, stride * (int)settings.coarser, 1},
        {STEP_SETTLE, SETTLED, BIT(ALIGNED) | BIT(SEARCHED), TYPE_RECORDS, stride, 1},
        {STEP_RESIDUAL, RESIDUAL, MOTION | BIT(ALIGNED) | BIT(SETTLED), TYPE_RECORDS, shrink, 1},
    };
    static const struct step correct = {
        STEP_CORRECT, FRAME, FRAMES | MOTION | BIT(ALIGNED) | BIT(RESIDUAL) | BIT(EXPOSED),
        TYPE_COLOUR,  1,     1};
    for (int i = 0; i < COUNT_OF(finding); i++)
        passes[finding[i].result] = add_step(plan, &finding[i], passes, settings);
    passes[EXPOSED] = exposed;
    return add_step(plan, &correct, passes, settings);
}

struct pass *plan_exposure(struct plan *plan, struct pass *const *inputs, Velocity settings,
                           const struct pass **layered)
{
    static const struct step instant = {STEP_INSTANT,
                                        FRAME,
                                        FRAMES | MOTION | BIT(LAYERS) | BIT(EXPOSED),
                                        TYPE_COLOUR,
                                        1,
                                        1},
                             calibrate = {STEP_CALIBRATE, FRAME,          FRAMES | MOTION,
                                          TYPE_RECORDS,   IMAGE_MAX_SIDE, CALIBRATION_TEXELS};
    struct pass *passes[VELOCITY_INPUTS] = {0}, *exposed = NULL;
    memcpy(passes, inputs, (DEPTH + 1) * sizeof(struct pass *));
    for (int i = 0; i < COUNT_OF(steps); i++)
        *(steps[i].step == STEP_EXPOSE ? &exposed : &passes[steps[i].result]) =
            add_step(plan, &steps[i], passes, settings);
    *layered = exposed;
    bool has_neighbour = inputs[PREVIOUS] || inputs[NEXT];
    if (has_neighbour && plan->warns)
        plan_watch(plan, add_step(plan, &calibrate, passes, settings), warn_of_calibration);
    if (settings.open < settings.close)
        return has_neighbour && settings.shrink > 0 ? add_residual(plan, passes, exposed, settings)
                                                    : exposed;
    passes[EXPOSED] = exposed;
    return add_step(plan, &instant, passes, settings);
}

struct pass *plan_prepared_map(struct plan *plan, struct pass *map, struct pass *picture,
                               Velocity settings)
{
    if (!map || !picture)
        return map;
    settings.map_width = (float)rect_width(map->frame);
    settings.map_height = (float)rect_height(map->frame);
    const struct step step = {STEP_PREPARE, MAP, BIT(FRAME) | BIT(MAP), TYPE_RECORDS, 1, 1};
    return add_step(plan, &step, (struct pass *[VELOCITY_INPUTS]){[FRAME] = picture, [MAP] = map},
                    settings);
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
