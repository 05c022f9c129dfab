/* For clients that draw with OpenGL ES. It is all inline, so libblurd itself needs no GL.
 *
 * Some drivers, NVIDIA's among them, keep no fences in a dma-buf. The daemon then knows that a
 * frame is drawn only from the fence that the request carries. */
#pragma once

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES3/gl3.h>
#include <string.h>

/* Returns a sync_file that signals when all that the current context has drawn is done; the caller
 * closes it. If the driver has no such fences, this waits for the drawing and returns -1. It also
 * returns -1 if no context is current. */
static inline int blurd_gl_fence(void)
{
    if (eglGetCurrentContext() == EGL_NO_CONTEXT)
        return -1;
    EGLDisplay display = eglGetCurrentDisplay();
    int fence = -1;
    if (strstr(eglQueryString(display, EGL_EXTENSIONS), "EGL_ANDROID_native_fence_sync")) {
        EGLSync sync = eglCreateSync(display, EGL_SYNC_NATIVE_FENCE_ANDROID, NULL);
        glFlush(); /* the sync object has no fd until it is flushed */
        fence = ((PFNEGLDUPNATIVEFENCEFDANDROIDPROC)eglGetProcAddress(
            "eglDupNativeFenceFDANDROID"))(display, sync);
        eglDestroySync(display, sync);
    }
    if (fence < 0)
        glFinish();
    return fence;
}
