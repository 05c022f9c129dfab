/* Draws a PASS_RECODE with shaders/recode.glsl. */
#include "gles/painter.h"
#include "shaders.h"

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    const struct recoding *how = draw->pass->recode;
    if (!painter_use_exact(painter, draw, shader_recode, error))
        return false;
    glUniformMatrix3x4fv(painter_uniform(painter, "before"), 1, GL_FALSE, how->before[0]);
    glUniformMatrix3x4fv(painter_uniform(painter, "gamut"), 1, GL_FALSE, how->gamut[0]);
    glUniformMatrix3x4fv(painter_uniform(painter, "after"), 1, GL_FALSE, how->after[0]);
    glUniform3i(painter_uniform(painter, "how"), how->converts ? (int)how->from : -1, (int)how->to,
                how->flattens);
    return true;
}

const struct gles_kind gles_recode = {.set_up = set_up};
