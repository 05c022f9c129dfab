/* Draws a PASS_COLOUR with shaders/colour.glsl. */
#include "gles/painter.h"
#include "shaders.h"

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    const struct colouring *how = &draw->pass->colour;
    if (!painter_use_exact(painter, draw, shader_colour, error))
        return false;
    glUniform4f(painter_uniform(painter, "levels"), how->saturation, how->contrast, how->brightness,
                how->bright);
    glUniform4f(painter_uniform(painter, "tint"), how->tint[0], how->tint[1], how->tint[2],
                how->kept);
    glUniform2f(painter_uniform(painter, "noise"), how->noise, how->linear);
    glUniform1i(painter_uniform(painter, "caps_alpha"), how->caps_alpha);
    return true;
}

const struct gles_kind gles_colour = {.set_up = set_up};
