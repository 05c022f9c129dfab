/* Preloaded into blurd, this makes its GL driver fail as files in the working folder say. */
#include <EGL/egl.h>
#include <GLES3/gl32.h>
#include <dlfcn.h>
#include <unistd.h>

#pragma GCC visibility push(default)

static int lost;

GLenum glGetError(void)
{
    while (access("gpu-hangs", F_OK) == 0)
        usleep(1000);
    lost = lost || unlink("gpu-resets") == 0;
    return lost ? GL_CONTEXT_LOST : ((GLenum(*)(void))dlsym(RTLD_NEXT, "glGetError"))();
}

EGLContext eglCreateContext(EGLDisplay display, EGLConfig config, EGLContext shared,
                            const EGLint *wishes)
{
    lost = 0;
    if (access("gpu-is-gone", F_OK) == 0)
        return EGL_NO_CONTEXT;
    return ((PFNEGLCREATECONTEXTPROC)dlsym(RTLD_NEXT, "eglCreateContext"))(display, config, shared,
                                                                           wishes);
}
