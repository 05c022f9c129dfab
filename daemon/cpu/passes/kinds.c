#include "cpu/passes/kinds.h"

extern const struct cpu_kind cpu_source, cpu_filter, cpu_box, cpu_line, cpu_streak, cpu_taps,
    cpu_trace, cpu_mix, cpu_colour, cpu_velocity, cpu_flow, cpu_aperture, cpu_lens, cpu_recode,
    cpu_tone, cpu_displace, cpu_distance;

const struct cpu_kind *const cpu_kinds[PASS_KINDS] = {
    [PASS_SOURCE] = &cpu_source,     [PASS_FILTER] = &cpu_filter,
    [PASS_BOX] = &cpu_box,           [PASS_LINE] = &cpu_line,
    [PASS_STREAK] = &cpu_streak,     [PASS_TAPS] = &cpu_taps,
    [PASS_MIX] = &cpu_mix,           [PASS_COLOUR] = &cpu_colour,
    [PASS_VELOCITY] = &cpu_velocity, [PASS_FLOW] = &cpu_flow,
    [PASS_APERTURE] = &cpu_aperture, [PASS_LENS] = &cpu_lens,
    [PASS_TRACE] = &cpu_trace,       [PASS_RECODE] = &cpu_recode,
    [PASS_TONE] = &cpu_tone,         [PASS_DISPLACE] = &cpu_displace,
    [PASS_DISTANCE] = &cpu_distance,
};

struct pass *cpu_rewrite(struct plan *plan, struct pass *pass)
{
    const struct cpu_kind *kind = cpu_kinds[pass->kind];
    return kind->rewrite ? kind->rewrite(plan, pass, cpu_rewrite) : pass;
}
