/* The executor that runs plans with OpenGL ES 3. */
#pragma once

#include "plan/executor.h"

/* The arguments are those of gl_context_init. */
struct executor *gles_create(const char *device, bool hardware_only, struct error *error);
