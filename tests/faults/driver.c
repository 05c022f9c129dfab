/* Preloaded into blurd, this makes its GL driver behave as files in the working folder say. */
#include <EGL/egl.h>
#include <GLES3/gl32.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#pragma GCC visibility push(default)

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static bool says(const char *file)
{
    return access(file, F_OK) == 0;
}

GLenum glGetError(void)
{
    while (says("gpu-hangs"))
        usleep(1000);
    return REAL(glGetError)();
}

/* As most drivers do, it tells of a reset here alone, and once. */
static GLenum reset_status(void)
{
    return unlink("gpu-resets") == 0 ? GL_INNOCENT_CONTEXT_RESET : GL_NO_ERROR;
}

__eglMustCastToProperFunctionPointerType eglGetProcAddress(const char *name)
{
    return strstr(name, "glGetGraphicsResetStatus") ? (void (*)(void))reset_status
                                                    : REAL(eglGetProcAddress)(name);
}

EGLContext eglCreateContext(EGLDisplay display, EGLConfig config, EGLContext shared,
                            const EGLint *wishes)
{
    return says("gpu-is-gone") ? EGL_NO_CONTEXT
                               : REAL(eglCreateContext)(display, config, shared, wishes);
}

void glGetIntegerv(GLenum name, GLint *value)
{
    REAL(glGetIntegerv)(name, value);
    if (name == GL_MAX_TEXTURE_SIZE && getenv("GPU_TEXTURE_SIDE"))
        *value = (GLint)strtol(getenv("GPU_TEXTURE_SIDE"), NULL, 10);
    if (name == GL_IMPLEMENTATION_COLOR_READ_TYPE && getenv("GPU_READS_WIDE"))
        *value = GL_UNSIGNED_INT;
}

/* The first call into EGL, which loads its drivers. */
const char *eglQueryString(EGLDisplay display, EGLint name)
{
    close(open("gpu-was-loaded", O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
    return REAL(eglQueryString)(display, name);
}

/* A shader with $GPU_BAD_WORD in it takes for ever to compile, or else fails to. */
void glShaderSource(GLuint shader, GLsizei count, const GLchar *const *texts, const GLint *lengths)
{
    const char *word = getenv("GPU_BAD_WORD");
    bool is_bad = word && strstr(*texts, word);
    if (is_bad && says("gpu-compiles-slowly"))
        close(open("gpu-is-compiling", O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
    while (is_bad && says("gpu-compiles-slowly"))
        usleep(1000);
    REAL(glShaderSource)
    (shader, count, is_bad && says("gpu-miscompiles") ? &word : texts, lengths);
}

/* A slow GPU, on which each pixel takes $GPU_PIXEL_MICROSECONDS. The most microseconds of work that
 * it ever had ahead of it are written to a file. */
#define MAX_FENCES 64
/* As on a busy machine, one in so many waits for that GPU ends late. */
#define LATE_PERIOD 32
#define LATE_MICROSECONDS 10000

static _Thread_local struct {
    long viewport, busy_until, most_queued;
    struct {
        GLsync sync;
        long time;
    } fences[MAX_FENCES];
    unsigned fence_count;
} gpu;

static long now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000 + time.tv_nsec / 1000;
}

void glViewport(GLint x, GLint y, GLsizei width, GLsizei height)
{
    gpu.viewport = (long)width * height;
    REAL(glViewport)(x, y, width, height);
}

static void queue_work(long pixels)
{
    const char *each = getenv("GPU_PIXEL_MICROSECONDS");
    if (!each)
        return;
    long start = now(), queued = gpu.busy_until > start ? gpu.busy_until - start : 0;
    queued += pixels * strtol(each, NULL, 10);
    gpu.busy_until = start + queued;
    FILE *file = queued > gpu.most_queued ? fopen("gpu-most-queued", "we") : NULL;
    if (file) {
        fprintf(file, "%ld\n", gpu.most_queued = queued);
        fclose(file);
    }
}

void glDrawArrays(GLenum mode, GLint first, GLsizei count)
{
    if (!says("gpu-draws-nothing"))
        REAL(glDrawArrays)(mode, first, count);
    queue_work(gpu.viewport);
}

/* Each invocation takes as long as a pixel. */
void glDispatchCompute(GLuint columns, GLuint rows, GLuint layers)
{
    if (!says("gpu-computes-nothing"))
        REAL(glDispatchCompute)(columns, rows, layers);
    GLint program, size[3];
    REAL(glGetIntegerv)(GL_CURRENT_PROGRAM, &program);
    REAL(glGetProgramiv)((GLuint)program, GL_COMPUTE_WORK_GROUP_SIZE, size);
    queue_work((long)columns * rows * layers * size[0] * size[1] * size[2]);
}

GLsync glFenceSync(GLenum condition, GLbitfield flags)
{
    unsigned slot = gpu.fence_count++ % MAX_FENCES;
    gpu.fences[slot].time = gpu.busy_until;
    return gpu.fences[slot].sync = REAL(glFenceSync)(condition, flags);
}

GLenum glClientWaitSync(GLsync sync, GLbitfield flags, GLuint64 timeout)
{
    /* A driver reuses a handle, so the latest with it counts. */
    long left = 0;
    for (unsigned i = 0; i < MAX_FENCES; i++) {
        unsigned slot = (gpu.fence_count + i) % MAX_FENCES;
        left = gpu.fences[slot].sync == sync ? gpu.fences[slot].time - now() : left;
    }
    if (left > 0 && !timeout)
        return GL_TIMEOUT_EXPIRED;
    if (left > 0)
        usleep((useconds_t)left + (gpu.fence_count % LATE_PERIOD ? 0 : LATE_MICROSECONDS));
    return REAL(glClientWaitSync)(sync, flags, timeout);
}
