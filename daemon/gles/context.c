/* Chooses an EGL device, and creates contexts on it. */
#include "gles/context.h"

#include <EGL/eglext.h>
#include <GLES3/gl32.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MAX_DEVICES 32

/* The reset state of the calling thread's context. `reset_status` is NULL if the driver lacks
 * it. */
static _Thread_local PFNGLGETGRAPHICSRESETSTATUSPROC reset_status;
static _Thread_local bool was_reset;

static bool list_has(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; at && (at = strstr(at, name)); at += length) {
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || at[length] == '\0'))
            return true;
    }
    return false;
}

bool gl_has_extension(const char *name)
{
    return list_has((const char *)glGetString(GL_EXTENSIONS), name);
}

bool gl_check(struct error *error)
{
    GLenum code = glGetError();
    /* Most drivers report a reset only through this query, and only once. */
    was_reset = was_reset || (reset_status && reset_status() != GL_NO_ERROR);
    if (code == GL_NO_ERROR && !was_reset)
        return true;
    if (code == GL_CONTEXT_LOST || was_reset)
        return fail(error, ERROR_BUSY, "the GPU was reset; send the request again");
    if (code == GL_OUT_OF_MEMORY)
        return fail(error, ERROR_RESOURCES, "the GPU is out of memory");
    return fail(error, ERROR_INTERNAL, "OpenGL ES failed with error 0x%04x", code);
}

static const char *device_string(EGLDeviceEXT device, EGLint name)
{
    PFNEGLQUERYDEVICESTRINGEXTPROC query =
        (PFNEGLQUERYDEVICESTRINGEXTPROC)eglGetProcAddress("eglQueryDeviceStringEXT");
    return query(device, name);
}

static bool device_is_software(EGLDeviceEXT device)
{
    return list_has(device_string(device, EGL_EXTENSIONS), "EGL_MESA_device_software");
}

bool egl_has_extension(const struct gl_context *gl, const char *name)
{
    return list_has(eglQueryString(gl->display, EGL_EXTENSIONS), name);
}

const char *gl_render_node(const struct gl_context *gl)
{
    PFNEGLQUERYDISPLAYATTRIBEXTPROC query =
        (PFNEGLQUERYDISPLAYATTRIBEXTPROC)eglGetProcAddress("eglQueryDisplayAttribEXT");
    EGLAttrib attribute = 0;
    if (!query || !query(gl->display, EGL_DEVICE_EXT, &attribute) || !attribute)
        return "";
    EGLDeviceEXT device = (EGLDeviceEXT)attribute; // NOLINT(performance-no-int-to-ptr)
    const char *node = device_string(device, EGL_DRM_RENDER_NODE_FILE_EXT);
    if (!node)
        node = device_string(device, EGL_DRM_DEVICE_FILE_EXT);
    return node ? node : "";
}

static bool same_node(const char *path, const char *other)
{
    struct stat a, b;
    return other && stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISCHR(a.st_mode) &&
           a.st_rdev == b.st_rdev;
}

static bool device_matches(EGLDeviceEXT device, int position, const char *wanted)
{
    char *end;
    long number = strtol(wanted, &end, 10);
    if (end != wanted && *end == '\0')
        return number == position;
    return same_node(wanted, device_string(device, EGL_DRM_DEVICE_FILE_EXT)) ||
           same_node(wanted, device_string(device, EGL_DRM_RENDER_NODE_FILE_EXT));
}

EGLContext gl_context_share(const struct gl_context *gl, struct error *error)
{
    /* Without robustness a context is never told of a reset. */
    bool robust = egl_has_extension(gl, "EGL_EXT_create_context_robustness");
    const EGLint wishes[] = {EGL_CONTEXT_MAJOR_VERSION, 3,
                             robust ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT : EGL_NONE,
                             EGL_LOSE_CONTEXT_ON_RESET_EXT, EGL_NONE};
    EGLContext context = gl->config && eglBindAPI(EGL_OPENGL_ES_API)
                             ? eglCreateContext(gl->display, gl->config, gl->context, wishes)
                             : NULL;
    if (context && eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context))
        return context;
    error_set(error, ERROR_UNSUPPORTED, "the EGL driver has no headless OpenGL ES 3 (error 0x%04x)",
              eglGetError());
    gl_context_leave(gl, context);
    return NULL;
}

void gl_context_leave(const struct gl_context *gl, EGLContext context)
{
    if (context) {
        eglMakeCurrent(gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglDestroyContext(gl->display, context);
    }
    eglReleaseThread();
}

static bool create_context(struct gl_context *gl, struct error *error)
{
    static const EGLint wishes[] = {EGL_SURFACE_TYPE, 0, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES3_BIT,
                                    EGL_NONE};
    if (!eglInitialize(gl->display, NULL, NULL))
        return fail(error, ERROR_UNSUPPORTED, "no EGL driver would start (error 0x%04x)",
                    eglGetError());
    eglChooseConfig(gl->display, wishes, &gl->config, 1, &(EGLint){0});
    /* gl->context is still NULL, so this first context shares with none. */
    gl->context = gl_context_share(gl, error);
    return gl->context;
}

static bool check_renderer(struct gl_context *gl, bool hardware_only, struct error *error)
{
    /* Software renderers are found by name, since Mesa also runs them behind display-only DRM
     * devices, which EGL does not mark. */
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    gl->software = strstr(renderer, "llvmpipe") || strstr(renderer, "softpipe") ||
                   strstr(renderer, "SwiftShader");
    GLint major = 0, minor = 0;
    glGetIntegerv(GL_MAJOR_VERSION, &major);
    glGetIntegerv(GL_MINOR_VERSION, &minor);
    gl->has_compute = major > 3 || minor > 0;
    const char *query = major > 3 || minor > 1                  ? "glGetGraphicsResetStatus"
                        : gl_has_extension("GL_KHR_robustness") ? "glGetGraphicsResetStatusKHR"
                        : gl_has_extension("GL_EXT_robustness") ? "glGetGraphicsResetStatusEXT"
                                                                : NULL;
    reset_status = query ? (PFNGLGETGRAPHICSRESETSTATUSPROC)eglGetProcAddress(query) : NULL;
    was_reset = false;
    if (gl->software && hardware_only)
        return fail(error, ERROR_UNSUPPORTED, "%s is a software renderer", renderer);
    if (!gl_has_extension("GL_EXT_color_buffer_float"))
        return fail(error, ERROR_UNSUPPORTED, "%s has no float render targets", renderer);
    return true;
}

static bool open_platform(struct gl_context *gl, EGLenum platform, void *native, bool hardware_only,
                          struct error *error)
{
    *gl = (struct gl_context){.display = eglGetPlatformDisplay(platform, native, NULL)};
    if (create_context(gl, error) && check_renderer(gl, hardware_only, error))
        return true;
    gl_context_finish(gl);
    return false;
}

bool gl_context_init(struct gl_context *gl, const char *device, bool hardware_only,
                     struct error *error)
{
    const char *extensions = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (list_has(extensions, "EGL_EXT_platform_device")) {
        PFNEGLQUERYDEVICESEXTPROC query =
            (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
        if (!query || !query(MAX_DEVICES, devices, &count))
            count = 0;
    }

    if (device) {
        for (int i = 0; i < count; i++) {
            if (device_matches(devices[i], i, device))
                return open_platform(gl, EGL_PLATFORM_DEVICE_EXT, devices[i], hardware_only, error);
        }
        return fail(error, ERROR_INVALID, "no EGL device is \"%.100s\" (EGL lists %d, from 0)",
                    device, count);
    }

    error_set(error, ERROR_UNSUPPORTED, "%s", count ? "there is no GPU" : "there is no EGL driver");
    for (int i = 0; i < count; i++) {
        if (!device_is_software(devices[i]) &&
            open_platform(gl, EGL_PLATFORM_DEVICE_EXT, devices[i], true, error))
            return true;
    }
    /* If EGL's list has no GPU, there is no need to start a software renderer only to refuse it. */
    if (hardware_only && count)
        return false;
    /* Mesa's software renderer imports dma-bufs on this platform, but not as a device. */
    if (list_has(extensions, "EGL_MESA_platform_surfaceless") &&
        open_platform(gl, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, hardware_only, error))
        return true;
    for (int i = 0; i < count; i++) {
        if (open_platform(gl, EGL_PLATFORM_DEVICE_EXT, devices[i], false, error))
            return true;
    }
    return false;
}

void gl_context_finish(struct gl_context *gl)
{
    if (gl->display) {
        gl_context_leave(gl, gl->context);
        eglTerminate(gl->display);
    }
    *gl = (struct gl_context){0};
}
