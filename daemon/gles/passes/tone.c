/* Draws a PASS_TONE with shaders/tone.glsl. */
#include "gles/painter.h"
#include "shaders.h"

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    const struct toning *how = &draw->pass->tone;
    if (!painter_use_exact(painter, draw, shader_tone, error))
        return false;
    glUniform4f(painter_uniform(painter, "how"), how->vibrancy, how->darkness, how->blend,
                how->luminosity);
    return true;
}

const struct gles_kind gles_tone = {.set_up = set_up};
