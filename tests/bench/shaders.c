#include "bench/shaders.h"

#include "bench/bench.h"
#include "gles/compiler.h"
#include "gles/context.h"
#include <shaders.h>

struct target {
    GLuint texture, framebuffer;
    int width, height;
};

static struct target make_target(int width, int height, const uint8_t *pixels)
{
    struct target target = {.width = width, .height = height};
    glGenTextures(1, &target.texture);
    glBindTexture(GL_TEXTURE_2D, target.texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    glGenFramebuffers(1, &target.framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, target.framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, target.texture, 0);
    return target;
}

/* Each pass reads the one before it. */
struct peer_pass {
    const char *source;
    int shrink; /* its target is the frame halved this many times */
    GLuint program;
    struct target target;
};

struct pipeline {
    struct target input;
    struct peer_pass *passes;
    int count;
};

static void draw(void *context)
{
    const struct pipeline *pipeline = context;
    const struct target *from = &pipeline->input;
    for (int i = 0; i < pipeline->count; i++) {
        const struct peer_pass *pass = &pipeline->passes[i];
        glUseProgram(pass->program);
        glUniform2f(glGetUniformLocation(pass->program, "texel"), 1.0F / (float)pass->target.width,
                    1.0F / (float)pass->target.height);
        glBindTexture(GL_TEXTURE_2D, from->texture);
        glBindFramebuffer(GL_FRAMEBUFFER, pass->target.framebuffer);
        glViewport(0, 0, pass->target.width, pass->target.height);
        glDrawArrays(GL_TRIANGLES, 0, 3);
        from = &pass->target;
    }
    glFinish();
}

static double time_passes(const uint8_t *frame, struct peer_pass *passes, int count)
{
    struct gl_context gl;
    struct error error;
    require(gl_context_init(&gl, NULL, false, &error), error.message);
    struct pipeline pipeline = {make_target(WIDTH, HEIGHT, frame), passes, count};
    for (struct peer_pass *pass = passes; pass < passes + count; pass++) {
        pass->program = compiler_link(pass->source, false, &error);
        require(pass->program, error.message);
        pass->target = make_target(WIDTH >> pass->shrink, HEIGHT >> pass->shrink, NULL);
    }
    double time = median_ms(draw, &pipeline);
    require(gl_check(&error), error.message);
    gl_context_finish(&gl);
    return time;
}

double time_streak_shader(const uint8_t *frame)
{
    return time_passes(frame, &(struct peer_pass){.source = shader_streak}, 1);
}

double time_impact_shader(const uint8_t *frame)
{
    return time_passes(frame, &(struct peer_pass){.source = shader_impact}, 1);
}

double time_kawase_shaders(const uint8_t *frame)
{
    struct peer_pass passes[] = {{shader_kawase_down, 1}, {shader_kawase_down, 2},
                                 {shader_kawase_down, 3}, {shader_kawase_up, 2},
                                 {shader_kawase_up, 1},   {shader_kawase_up, 0}};
    return time_passes(frame, passes, COUNT_OF(passes));
}
