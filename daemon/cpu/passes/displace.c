#include "cpu/displace/steps.h"

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
#ifdef HAS_WIDE_KERNELS
    if (tiler->kernels->fixed == kernels_avx512.fixed)
        return render_displace_avx512(tiler, pass, to);
    if (tiler->kernels->fixed == kernels_avx2.fixed)
        return render_displace_avx2(tiler, pass, to);
#endif
    return render_displace_portable(tiler, pass, to);
}

static int roundings(const struct pass *pass)
{
    return pass->displace.field == FIELD_REGIONS ? 1 : NEEDS_FLOATS;
}

const struct cpu_kind cpu_displace = {.roundings = roundings, .render = render};
