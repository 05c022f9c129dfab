/* Draws a PASS_DISTANCE with shaders/distance.glsl. */
#include "gles/painter.h"
#include "shaders.h"

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    draw->variant.step = (int)draw->pass->distance.step;
    if (!painter_use_exact(painter, draw, shader_distance, error))
        return false;
    glUniform1f(painter_uniform(painter, "limit"), (float)draw->pass->distance.limit);
    return true;
}

/* The cost ranges from a pixel outside the mask to one deep inside it. */
static struct cost cost(const struct pass *pass)
{
    return (struct cost){9, 9 + 4 * distance_reach(pass)};
}

const struct gles_kind gles_distance = {.set_up = set_up, .cost = cost};
