#include "cpu/tile/tile.h"

/* The order matters. */
/* clang-format off */
#include "shaders/maths.h"
#include "shaders/tone.h"
/* clang-format on */

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct toning *how = &pass->tone;
    if (!tile_render(tiler, pass->inputs[0], pass->edge, to))
        return false;
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int x = to->rect.x.start; x < to->rect.x.end; x++)
            view_write(to, x, y,
                       toned(view_read(to, x, y),
                             vec4(how->vibrancy, how->darkness, how->blend, how->luminosity)));
    }
    return true;
}

/* A stage of its own keeps the floats that it needs from the passes around it. */
static bool shape_tile(const struct pass *pass, int *width, int *height)
{
    *width = TILE_WIDTH;
    *height = rect_height(pass->needed) > 4 * TILE_HEIGHT ? TILE_HEIGHT : TILE_HEIGHT / 4;
    return true;
}

const struct cpu_kind cpu_tone = {.shape_tile = shape_tile, .render = render};
