/* Binds targets, inputs and programs, and issues draws and dispatches. */
#include "gles/painter.h"

#include "gles/context.h"

#include <string.h>

void painter_init(struct painter *painter, const struct gl_context *context,
                  void (*wake)(void *user), void *user)
{
    static const GLint wraps[] = {
        [EDGE_CLAMP] = GL_CLAMP_TO_EDGE,
        [EDGE_MIRROR] = GL_MIRRORED_REPEAT,
        [EDGE_WRAP] = GL_REPEAT,
    };
    *painter = (struct painter){.filters_floats = gl_has_extension("GL_OES_texture_float_linear")};
    programs_init(&painter->programs, context, wake, user);
    textures_init(&painter->textures);
    pace_init(&painter->pace);
    for (int nearest = 0; nearest < 2; nearest++) {
        GLuint *samplers = painter->samplers[nearest];
        glGenSamplers(COUNT_OF(wraps), samplers);
        for (int i = 0; i < COUNT_OF(wraps); i++) {
            glSamplerParameteri(samplers[i], GL_TEXTURE_MIN_FILTER,
                                nearest ? GL_NEAREST : GL_LINEAR);
            glSamplerParameteri(samplers[i], GL_TEXTURE_MAG_FILTER,
                                nearest ? GL_NEAREST : GL_LINEAR);
            glSamplerParameteri(samplers[i], GL_TEXTURE_WRAP_S, wraps[i]);
            glSamplerParameteri(samplers[i], GL_TEXTURE_WRAP_T, wraps[i]);
        }
    }
    painter->exact_sampler = painter->samplers[1][EDGE_CLAMP];
    glGenBuffers(1, &painter->tap_buffer);
    glBindBufferBase(GL_UNIFORM_BUFFER, 0, painter->tap_buffer);
    glDisable(GL_DITHER);
}

void painter_finish(struct painter *painter)
{
    programs_finish(&painter->programs);
    pace_finish(&painter->pace);
    textures_finish(&painter->textures);
    for (int nearest = 0; nearest < 2; nearest++)
        glDeleteSamplers(COUNT_OF(painter->samplers[0]), painter->samplers[nearest]);
    glDeleteBuffers(1, &painter->tap_buffer);
}

void painter_bind(int unit, const struct texture *texture, GLuint sampler)
{
    glActiveTexture(GL_TEXTURE0 + (GLenum)unit);
    glBindTexture(texture ? texture_target(texture) : GL_TEXTURE_2D, texture ? texture->id : 0);
    glBindSampler((GLuint)unit, sampler);
}

bool painter_aim(const struct painter *painter, struct draw *draw, struct error *error)
{
    struct texture *target = draw->target.texture;
    /* A compute shader cannot store a dma-buf, a YUV plane's bytes, or a fragment step's own
     * format. */
    bool computes = draw->step.group_width ||
                    (painter->computes && !draw->variant.out_native && !draw->step.format &&
                     target->format != GL_R8 && target->format != GL_RG8);
    draw->variant.stored = computes ? target->format : 0;
    draw->variant.half_target = target->format == GL_RGBA16F || target->format == GL_R16F;
    if (computes)
        glBindImageTexture(0, target->id, 0, target->planes > 0, 0, GL_WRITE_ONLY, target->format);
    /* Every target but a kernel's needs its framebuffer, even with compute shaders: for
     * readbacks. */
    return draw->step.group_width || texture_draw_to(target, error);
}

static void dispatch(int columns, int rows)
{
    glDispatchCompute((GLuint)columns, (GLuint)rows, 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT |
                    GL_FRAMEBUFFER_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT |
                    GL_PIXEL_BUFFER_BARRIER_BIT);
}

void painter_dispatch(const struct painter *painter, struct rect groups)
{
    glUniform4i(painter->program->viewport, groups.x.start, groups.y.start, groups.x.end,
                groups.y.end);
    dispatch(max_int(rect_width(groups), 1), max_int(rect_height(groups), 1));
}

void painter_touch(const struct painter *painter)
{
    painter_cover(painter, rect_of_size(1, 1), (struct slant){0});
}

void painter_cover(const struct painter *painter, struct rect texels, struct slant slant)
{
    int width = rect_width(texels), height = rect_height(texels);
    bool slants = slant.per_row != 0;
    if (!painter->program->variant.stored) {
        double unit = slants ? 2.0 / width : 0;
        glUniform3f(painter->program->slant, (float)(slant.start * unit - slants),
                    (float)(slant.end * unit - slants), (float)(slant.per_row * height * unit));
        glViewport(texels.x.start, texels.y.start, width, height);
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 3 + slants);
        return;
    }
    glUniform3f(painter->program->slant, slants ? (float)slant.start : 0, 0, (float)slant.per_row);
    glUniform4i(painter->program->viewport, texels.x.start, texels.y.start, texels.x.end,
                texels.y.end);
    dispatch(divide_up(slants ? (int)(slant.end - slant.start) + 2 : width, GROUP_SIDE),
             divide_up(height, GROUP_SIDE));
}

/* A bounded pass's texture is exactly its frame, so the sampler's wrap mode is the edge mode. */
void painter_bind_filtered(const struct painter *painter, const struct draw *draw,
                           struct variant *variant)
{
    const struct pass *pass = draw->pass;
    for (int i = 0; i < pass->input_count; i++)
        variant->by_hand |=
            !painter->filters_floats && draw->inputs[i].texture->format == GL_RGBA32F;
    painter_bind(1, NULL, 0);
    for (int i = 0; i < pass->input_count; i++) {
        bool clamps = pass->edge == EDGE_TRANSPARENT || !pass->inputs[i]->bounded;
        painter_bind(i, draw->inputs[i].texture,
                     painter->samplers[variant->by_hand][clamps ? EDGE_CLAMP : pass->edge]);
    }
}

bool painter_use(struct painter *painter, const struct draw *draw, const char *source,
                 struct error *error)
{
    GLenum target = draw->target.texture->format;
    painter->state =
        program_use(&painter->programs, &draw->variant,
                    (struct program_source){source, draw->step.group_width > 0,
                                            draw->step.source != NULL, target ? target : GL_RGBA8},
                    &painter->program, error);
    return painter->state == PROGRAM_READY;
}

bool painter_use_exact(struct painter *painter, const struct draw *draw, const char *source,
                       struct error *error)
{
    if (!painter_use(painter, draw, source, error))
        return false;
    const struct surface *inputs = draw->inputs, *target = &draw->target;
    const struct variant *variant = &draw->variant;
    bool words = variant->in_format && !variant->in_native &&
                 !pixel_format_has_bytes((enum pixel_format)variant->in_format);
    painter_bind(words ? WORDS_UNIT : 0, inputs[0].texture, painter->exact_sampler);
    painter_bind(1, inputs[1].texture, painter->exact_sampler);
    glUniform4i(painter->program->origins, target->x - inputs[0].x, target->y - inputs[0].y,
                target->x - inputs[1].x, target->y - inputs[1].y);
    return true;
}

GLint painter_uniform(const struct painter *painter, const char *name)
{
    return glGetUniformLocation(painter->program->id, name);
}

/* An imported texture has format 0. It is a picture, and can be filtered. */
static bool can_filter(const struct painter *painter, const struct texture *texture)
{
    return texture->format == GL_RGBA32F || texture->format == GL_R32F
               ? painter->filters_floats
               : texture->format != GL_RGBA32UI;
}

bool painter_use_step(struct painter *painter, struct draw *draw, struct error *error)
{
    const struct method_step *step = &draw->pass->step;
    const struct texture *textures[PASS_MAX_INPUTS] = {0};
    int roles = 0;
    for (int i = 0; i < draw->pass->input_count; i++) {
        roles |= 1 << step->roles[i];
        textures[step->roles[i]] = draw->inputs[i].texture;
    }
    draw->variant.step = step->number;
    draw->variant.by_hand = !painter->filters_floats;
    if (!painter_use(painter, draw, draw->step.source, error))
        return false;
    for (int role = 0; role < PASS_MAX_INPUTS; role++) {
        bool nearest = !textures[role] || !can_filter(painter, textures[role]);
        painter_bind(role, textures[role], painter->samplers[nearest][EDGE_CLAMP]);
    }
    glUniform1i(painter_uniform(painter, "roles"), roles);
    /* The padding is there because a uniform block is a whole number of vec4s. */
    float block[sizeof step->settings / sizeof(float) + 3] = {0};
    glBufferData(GL_UNIFORM_BUFFER, sizeof block,
                 memcpy(block, &step->settings, sizeof step->settings), GL_STREAM_DRAW);
    return true;
}
