/* Draws a PASS_SOURCE, which decodes an image's bytes, with shaders/load.glsl. */
#include "gles/painter.h"
#include "shaders.h"

/* The same shader also writes an output from a pass that has been drawn already. */
static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    return painter_use_exact(painter, draw, shader_load, error);
}

const struct gles_kind gles_source = {.set_up = set_up};
