/* Draws a PASS_PLANES, which joins or splits YUV planes, with shaders/planes.glsl. */
#include "gles/painter.h"
#include "shaders.h"

/* The texture units of the third and the fourth plane follow those that every program has. */
#define THIRD_UNIT (WORDS_UNIT + 1)

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    const struct pass *pass = draw->pass;
    const struct plane_coding *coding = pass->planes.coding;
    const struct chroma_axis *x = &coding->axes[AXIS_X], *y = &coding->axes[AXIS_Y];
    const struct format_info *format = format_info(pass->planes.format);
    draw->variant.step = pass->planes.plane != JOINS_PLANES;
    if (!painter_use_exact(painter, draw, shader_planes, error))
        return false;
    for (int i = 0; i < 2; i++) {
        painter_bind(THIRD_UNIT + i, draw->inputs[2 + i].texture, painter->exact_sampler);
        glUniform1i(painter_uniform(painter, i ? "fourth" : "third"), THIRD_UNIT + i);
        glUniform3fv(painter_uniform(painter, i ? "weights[1]" : "weights[0]"), 1,
                     coding->axes[i].weights);
    }
    glUniform4i(painter_uniform(painter, "format"), (int)format->size, format->planes,
                (int)coding->alpha, pass->planes.plane);
    glUniform2i(painter_uniform(painter, "shifts"), x->shift, y->shift);
    glUniform4f(painter_uniform(painter, "shares"), x->before, y->before, x->after, y->after);
    glUniform4fv(painter_uniform(painter, "black"), 1, coding->black);
    glUniform2f(painter_uniform(painter, "levels"), coding->top, (float)coding->scale);
    return true;
}

const struct gles_kind gles_planes = {.set_up = set_up};
