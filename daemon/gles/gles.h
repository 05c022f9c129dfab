/* The executor that runs plans with OpenGL ES 3. */
#pragma once

#include "plan/executor.h"

enum shaders {
    SHADERS_AUTO,
    SHADERS_FRAGMENT,
    SHADERS_COMPUTE
};

struct gles_options {
    const char *device; /* `device` and `hardware_only` are as for gl_context_init */
    bool hardware_only;
    /* For passes that can be either kind; SHADERS_AUTO takes fragment shaders. */
    enum shaders shaders;
    /* Called, on some thread, when a run that is RUN_COMPILING may be able to go on. */
    void (*wake)(void *user);
    void *user;
};

struct executor *gles_create(const struct gles_options *options, struct error *error);
