#include "cpu/schedule/precision.h"

#include "cpu/passes/kinds.h"
#include "cpu/tile/planes.h"

#include <math.h>

/* A rounding is off by 1/226 of a level at most, and few go the same way. With no more than these
 * in a pass, and on the way from any source to the output, a flat colour stays what it is. */
#define MAX_IN_PASS 128
#define MAX_IN_ALL 256
#define MAX_GAIN 3

/* How many times the plan's changes of colour may enlarge an error. */
static double gain_of(struct plan *plan)
{
    double *gains = plan_allocate(plan, plan->pass_count, sizeof *gains), most = 1;
    for (int i = 0; gains && i < plan->pass_count; i++) {
        const struct pass *pass = plan->order[i];
        const struct colouring *how = &pass->colour;
        gains[i] = 1;
        for (int n = 0; n < pass->input_count; n++)
            gains[i] = fmax(gains[i], gains[pass->inputs[n]->index]);
        if (pass->kind == PASS_COLOUR)
            gains[i] *= fmax(2 * how->saturation - 1, 1) * how->contrast * how->brightness;
        most = fmax(most, gains[i]);
    }
    return most;
}

const bool *passes_that_suit_fixed_point(struct plan *plan)
{
    bool *suits = plan_allocate(plan, plan->pass_count, sizeof *suits);
    int *behind = plan_allocate(plan, plan->pass_count, sizeof *behind);
    if (plan->error.code)
        return NULL;
    if (plan->storage != STORAGE_FIXED16 || plan->linear || gain_of(plan) > MAX_GAIN ||
        plan->output_count > 1 || !pixel_format_has_bytes(plan->outputs->image->format))
        return suits;
    const struct plan_output *output = plan->outputs;
    if (image_is_yuv(output->image) &&
        (!output->pass->opaque || !planes_suit_pairs(plan, output->image)))
        return suits;
    for (int i = 0; i < plan->pass_count; i++) {
        const struct pass *pass = plan->order[i];
        const struct cpu_kind *kind = cpu_kinds[pass->kind];
        int own =
            kind->roundings && pass->type == TYPE_COLOUR ? kind->roundings(pass) : NEEDS_FLOATS;
        if (pass->kind == PASS_SOURCE && image_is_yuv(pass->source) &&
            !planes_suit_pairs(plan, pass->source))
            own = NEEDS_FLOATS;
        for (int n = 0; n < pass->input_count; n++)
            behind[i] = max_int(behind[i], behind[pass->inputs[n]->index]);
        suits[i] = own != NEEDS_FLOATS && own <= MAX_IN_PASS && behind[i] + own <= MAX_IN_ALL;
        behind[i] += suits[i] ? own : 0;
    }
    return suits;
}
