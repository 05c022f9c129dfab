/* The steps themselves are in flow/, which is built for each instruction set. */
#include "cpu/flow/steps.h"

static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    int step = pass->step.number;
    /* A patch may search a whole window, and a cell look at all of its pixels. */
    if (step == FLOW_SEARCH || step == FLOW_SPREAD || step == FLOW_MARK) {
        *width = 16;
        *height = 4;
    } else if (step == FLOW_BORDER) {
        *width = *height = max_int(32 / (int)pass->step.settings.flow.scale, 4);
    } else if (step == FLOW_WARP || step == FLOW_EXPOSE || step == FLOW_STRETCH) {
        *width = 256;
        *height = 32;
    } else {
        *width = pass->type == TYPE_SCALAR ? 1024 : 256;
        *height = step == FLOW_DENSIFY || step == FLOW_REFINE ? 32 : 8;
    }
    return true;
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
#ifdef HAS_WIDE_KERNELS
    if (tiler->kernels == &kernels_avx512)
        return render_flow_avx512(tiler, pass, to);
    if (tiler->kernels == &kernels_avx2)
        return render_flow_avx2(tiler, pass, to);
#endif
    return render_flow_portable(tiler, pass, to);
}

const struct cpu_kind cpu_flow = {.shape_tile = shape_tile, .render = render};
