/* Lists the GPU's kinds of pass, and dispatches to them. */
#include "gles/passes/kinds.h"

extern const struct gles_kind gles_source, gles_filter, gles_box, gles_line, gles_taps, gles_trace,
    gles_mix, gles_colour, gles_velocity, gles_flow, gles_aperture, gles_lens, gles_recode,
    gles_planes, gles_tone, gles_displace, gles_distance;

const struct gles_kind *const gles_kinds[PASS_KINDS] = {
    [PASS_SOURCE] = &gles_source,     [PASS_FILTER] = &gles_filter,     [PASS_BOX] = &gles_box,
    [PASS_LINE] = &gles_line,         [PASS_TAPS] = &gles_taps,         [PASS_MIX] = &gles_mix,
    [PASS_COLOUR] = &gles_colour,     [PASS_VELOCITY] = &gles_velocity, [PASS_FLOW] = &gles_flow,
    [PASS_APERTURE] = &gles_aperture, [PASS_LENS] = &gles_lens,         [PASS_TRACE] = &gles_trace,
    [PASS_RECODE] = &gles_recode,     [PASS_PLANES] = &gles_planes,     [PASS_TONE] = &gles_tone,
    [PASS_DISPLACE] = &gles_displace, [PASS_DISTANCE] = &gles_distance,
};

struct step_shader gles_step_of(const struct pass *pass)
{
    const struct gles_kind *kind = gles_kinds[pass->kind];
    return kind->step ? kind->step(pass) : (struct step_shader){0};
}

struct pass *gles_rewrite(struct plan *plan, struct pass *pass)
{
    const struct gles_kind *kind = gles_kinds[pass->kind];
    return kind->rewrite ? kind->rewrite(plan, pass, gles_rewrite) : pass;
}
