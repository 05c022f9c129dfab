/* The executor that runs plans with OpenGL ES 3. */
#pragma once

#include "plan/executor.h"

enum shaders {
    SHADERS_AUTO,
    SHADERS_FRAGMENT,
    SHADERS_COMPUTE
};

struct gles_options {
    const char *device; /* this and the next are as for gl_context_init */
    bool hardware_only;
    enum shaders shaders; /* of passes that can be either; SHADERS_AUTO takes fragment shaders */
    /* Called, on some thread, when a run that is RUN_COMPILING may be able to go on. */
    void (*wake)(void *user);
    void *user;
};

struct executor *gles_create(const struct gles_options *options, struct error *error);
