#include "cpu/tile/tile.h"

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    if (!tile_render(tiler, pass->inputs[0], pass->edge, to))
        return false;
    for (int y = to->rect.y.start; y < to->rect.y.end; y++)
        tiler->kernels->recode(view_at(to, to->rect.x.start, y), rect_width(to->rect),
                               pass->recode);
    return true;
}

const struct cpu_kind cpu_recode = {.render = render};
