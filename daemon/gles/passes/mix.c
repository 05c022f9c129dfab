/* Draws a PASS_MIX with shaders/mix.glsl. */
#include "gles/regions.h"
#include "shaders.h"

static bool set_up(struct painter *painter, struct draw *draw, struct error *error)
{
    const struct mix *mix = &draw->pass->mix;
    draw->variant.mix_mode = (int)mix->mode;
    if (!painter_use_exact(painter, draw, shader_mix, error))
        return false;
    glUniform1f(painter->program->share, mix->share);
    if (mix->mode != MIX_WITHIN)
        return true;
    painter_bind(2, draw->inputs[2].texture, painter->exact_sampler);
    upload_regions(painter, draw, mix->regions, mix->region_count, 0);
    glUniform2f(painter_uniform(painter, "fade"), mix->mask_low, mix->mask_high);
    const struct ramp *ramp = &mix->ramp;
    glUniform1i(painter_uniform(painter, "ramp_shape"), (int)ramp->shape);
    glUniform4f(painter_uniform(painter, "ramp"), ramp->x, ramp->y, ramp->per_x, ramp->per_y);
    glUniform1i(painter_uniform(painter, "joins"), mix->joins);
    glUniform1i(painter_uniform(painter, "has_mask"), draw->pass->input_count > 2);
    return true;
}

/* The cost ranges from regions that lie apart to regions that all overlap. */
static struct cost cost(const struct pass *pass)
{
    return (struct cost){2, 2 + pass->mix.region_count / 2.0};
}

static struct rect changes(const struct pass *pass)
{
    return pass->mix.mode == MIX_WITHIN ? mix_touches(&pass->mix, pass->needed) : pass->needed;
}

const struct gles_kind gles_mix = {.set_up = set_up, .cost = cost, .changes = changes};
