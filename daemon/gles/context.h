/* A headless OpenGL ES 3 context, current on the thread that made it. */
#pragma once

#include "base/error.h"

#include <EGL/egl.h>

struct gl_context {
    EGLDisplay display;
    EGLConfig config;
    EGLContext context;
    bool software;
    bool has_compute;
};

/* `device` is a position in EGL's list of devices, the path of a DRM node, or NULL for the first
 * that works, GPUs before software. `hardware_only` refuses software renderers. */
bool gl_context_init(struct gl_context *gl, const char *device, bool hardware_only,
                     struct error *error);
/* Accepts a zeroed struct. */
void gl_context_finish(struct gl_context *gl);

/* Gives the calling thread a context of its own that shares objects with `gl`, or returns NULL. */
EGLContext gl_context_share(const struct gl_context *gl, struct error *error);
/* Destroys a context from gl_context_share, on its own thread. Accepts NULL. */
void gl_context_leave(const struct gl_context *gl, EGLContext context);

bool gl_has_extension(const char *name);
bool egl_has_extension(const struct gl_context *gl, const char *name);

/* The path of the DRM node, or "". */
const char *gl_render_node(const struct gl_context *gl);

/* Turns GL's error flag into an error, and clears it. A lost context gives ERROR_BUSY. */
bool gl_check(struct error *error);
