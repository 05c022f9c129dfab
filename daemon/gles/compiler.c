/* The thread that compiles, links and warms up shader programs. */
#include "gles/compiler.h"

#include "base/clock.h"
#include "base/counters.h"
#include "base/util.h"
#include "shaders.h"

#include <stdlib.h>
#include <string.h>

/* Larger than any uniform block of the shaders. */
#define BLANK_BLOCK_BYTES 16384

static bool attach(GLuint program, GLenum type, const char *text, struct error *error)
{
    GLuint shader = glCreateShader(type);
    glShaderSource(shader, 1, &text, NULL);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled) {
        glAttachShader(program, shader);
    } else {
        char log[300] = "";
        glGetShaderInfoLog(shader, sizeof log, NULL, log);
        error_set(error, ERROR_INTERNAL, "the driver cannot compile a shader: %.*s",
                  (int)strcspn(log, "\n"), log);
    }
    glDeleteShader(shader);
    return compiled;
}

GLuint compiler_link(const char *text, bool computes, struct error *error)
{
    GLuint program = glCreateProgram();
    if ((computes || attach(program, GL_VERTEX_SHADER, shader_fullscreen, error)) &&
        attach(program, computes ? GL_COMPUTE_SHADER : GL_FRAGMENT_SHADER, text, error)) {
        GLint linked = 0;
        glLinkProgram(program);
        glGetProgramiv(program, GL_LINK_STATUS, &linked);
        if (linked)
            return program;
        char log[300] = "";
        glGetProgramInfoLog(program, sizeof log, NULL, log);
        error_set(error, ERROR_INTERNAL, "the driver cannot link a shader: %.*s",
                  (int)strcspn(log, "\n"), log);
    }
    glDeleteProgram(program);
    return 0;
}

/* Gives each sampler and uniform block the binding that painter.c expects. */
static void assign_bindings(GLuint program)
{
    static const char *const samplers[] = {"first", "second", "mask", [WORDS_UNIT] = "first_words"};
    static const char *const blocks[] = {[CORNERS_BLOCK] = "Corners", [STRIPS_BLOCK] = "Strips"};
    for (int unit = 0; unit < COUNT_OF(samplers); unit++)
        glUniform1i(glGetUniformLocation(program, samplers[unit]), unit);
    GLint roles[INPUT_UNITS];
    for (int role = 0; role < INPUT_UNITS; role++)
        roles[role] = role;
    glUniform1iv(glGetUniformLocation(program, "inputs"), INPUT_UNITS, roles);
    for (int binding = CORNERS_BLOCK; binding < COUNT_OF(blocks); binding++) {
        GLuint index = glGetUniformBlockIndex(program, blocks[binding]);
        if (index != GL_INVALID_INDEX)
            glUniformBlockBinding(program, index, (GLuint)binding);
    }
}

/* Runs the program over no texel, because drivers put off making machine code, or waiting for it,
 * until a program first runs. The viewport is empty, and so is the uniform that stands for it in a
 * compute shader. */
static void run_over_nothing(const struct compilation *work)
{
    GLuint texture, framebuffer, buffer;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, work->target, 1, 1);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glBindTexture(GL_TEXTURE_2D, 0);
    glGenBuffers(1, &buffer);
    for (GLuint binding = 0; binding <= STRIPS_BLOCK; binding++)
        glBindBufferBase(GL_UNIFORM_BUFFER, binding, buffer);
    glBufferData(GL_UNIFORM_BUFFER, BLANK_BLOCK_BYTES, NULL, GL_STATIC_DRAW);
    glViewport(0, 0, 0, 0);
    if (work->computes)
        glDispatchCompute(1, 1, 1);
    else
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 3);
    glDeleteBuffers(1, &buffer);
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteTextures(1, &texture);
}

static void compile(const struct compiler *compiler, struct compilation *work)
{
    uint64_t start = now_nanoseconds();
    work->program = compiler_link(work->text, work->computes, &work->error);
    if (work->program) {
        glUseProgram(work->program);
        assign_bindings(work->program);
        /* A software renderer makes machine code for each context, so a first run here would be
         * wasted. */
        if (!compiler->shared->software)
            run_over_nothing(work);
        glUseProgram(0);
    }
    /* Another context may use an object only once the commands that made it are complete. */
    glFinish();
    counters.shader_compiles += work->program != 0;
    counters.compile_nanoseconds += now_nanoseconds() - start;
}

static void conclude(const struct compiler *compiler, struct compilation *work)
{
    free(work->text);
    work->text = NULL;
    work->is_done = true;
    compiler->wake(compiler->user);
}

static void *compile_queue(void *argument)
{
    struct compiler *compiler = argument;
    struct error failure = {0};
    EGLContext context = gl_context_share(compiler->shared, &failure);
    pthread_mutex_lock(&compiler->lock);
    while (!compiler->quits) {
        struct compilation *work = STAILQ_FIRST(&compiler->queue);
        if (!work) {
            pthread_cond_wait(&compiler->changed, &compiler->lock);
            continue;
        }
        STAILQ_REMOVE_HEAD(&compiler->queue, link);
        pthread_mutex_unlock(&compiler->lock);
        work->error = failure;
        if (context)
            compile(compiler, work);
        conclude(compiler, work);
        pthread_mutex_lock(&compiler->lock);
    }
    pthread_mutex_unlock(&compiler->lock);
    gl_context_leave(compiler->shared, context);
    return NULL;
}

void compiler_init(struct compiler *compiler, const struct gl_context *shared,
                   void (*wake)(void *user), void *user)
{
    *compiler = (struct compiler){.shared = shared, .wake = wake, .user = user};
    pthread_mutex_init(&compiler->lock, NULL);
    pthread_cond_init(&compiler->changed, NULL);
    STAILQ_INIT(&compiler->queue);
}

void compiler_finish(struct compiler *compiler)
{
    pthread_mutex_lock(&compiler->lock);
    compiler->quits = true;
    pthread_mutex_unlock(&compiler->lock);
    pthread_cond_signal(&compiler->changed);
    if (compiler->is_started)
        pthread_join(compiler->thread, NULL);
    struct compilation *work;
    STAILQ_FOREACH (work, &compiler->queue, link)
        free(work->text);
    pthread_cond_destroy(&compiler->changed);
    pthread_mutex_destroy(&compiler->lock);
}

void compiler_submit(struct compiler *compiler, struct compilation *compilation)
{
    int status =
        compiler->is_started ? 0 : pthread_create(&compiler->thread, NULL, compile_queue, compiler);
    if (status) {
        error_set(&compilation->error, ERROR_RESOURCES, "cannot start a thread: %s",
                  strerror(status));
        conclude(compiler, compilation);
        return;
    }
    compiler->is_started = true;
    pthread_mutex_lock(&compiler->lock);
    STAILQ_INSERT_TAIL(&compiler->queue, compilation, link);
    pthread_mutex_unlock(&compiler->lock);
    pthread_cond_signal(&compiler->changed);
}
