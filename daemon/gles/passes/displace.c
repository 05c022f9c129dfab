/* Draws a PASS_DISPLACE with shaders/displace.glsl. */
#include "gles/regions.h"
#include "shaders.h"

#include <math.h>

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    const struct pass *pass = draw->pass;
    const struct displacement *how = &pass->displace;
    const Glass *glass = &how->glass;
    draw->variant.step = how->field;
    draw->variant.fades = pass->edge == EDGE_TRANSPARENT;
    painter_bind_filtered(painter, draw, &draw->variant);
    painter_bind(1, draw->inputs[1].texture, painter->exact_sampler);
    if (!painter_use(painter, draw, shader_displace, error))
        return false;
    upload_regions(painter, draw, how->regions, how->region_count, displacement_overhang(how));
    struct point scale = displacement_field_scale(pass);
    glUniform4f(painter_uniform(painter, "map_scale"), (float)scale.x, (float)scale.y,
                how->map_scale[0], how->map_scale[1]);
    glUniform1i(painter_uniform(painter, "is_bright"), how->is_bright);
    glUniform4fv(painter_uniform(painter, "glass.inverse_ior"), 1,
                 (const float *)&glass->inverse_ior);
    glUniform2f(painter_uniform(painter, "glass.light"), glass->light[0], glass->light[1]);
    glUniform1f(painter_uniform(painter, "glass.bevel"), glass->bevel);
    glUniform1f(painter_uniform(painter, "glass.thickness"), glass->thickness);
    glUniform1f(painter_uniform(painter, "glass.shine"), glass->shine);
    glUniform1f(painter_uniform(painter, "glass.blend"), glass->blend);
    glUniform1f(painter_uniform(painter, "glass.reach"), glass->reach);
    return true;
}

/* The cost ranges from a flat pane to a picture that is squeezed everywhere. */
static struct cost cost(const struct pass *pass)
{
    return (struct cost){2, 4 * pass_cost(pass) + 100};
}

const struct gles_kind gles_displace = {.set_up = set_up, .cost = cost};
