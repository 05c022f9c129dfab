/* Creates and destroys the GLES executor. */
#include "gles/gles.h"

#include "gles/run.h"
#include "gles/sharing.h"

#include <GLES2/gl2ext.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

/* The methods that have a compute shader among their steps. */
#define KERNEL_METHODS                                                    \
    (1U << METHOD_LAYERS | 1U << METHOD_RESIDUAL | 1U << METHOD_INSTANT | \
     1U << METHOD_ESTIMATION | 1U << METHOD_DEPTH_OF_FIELD)

static void detach(struct executor *executor, void *handle)
{
    (void)executor;
    texture_destroy(handle);
}

static void trim(struct executor *executor, bool keeps_warmed)
{
    struct gles *gles = container_of(executor, struct gles, executor);
    cache_trim(&gles->painter.textures.cache, keeps_warmed);
    cache_trim(&gles->transfers.buffers, keeps_warmed);
    glFlush();
}

static void destroy(struct executor *executor)
{
    struct gles *gles = container_of(executor, struct gles, executor);
    cache_finish(&gles->transfers.buffers);
    painter_finish(&gles->painter);
    gl_context_finish(&gles->context);
    free(executor->layouts);
    free(gles);
}

static void use_compute(struct gles *gles, bool computes)
{
    gles->painter.computes = computes;
    /* Half floats are the one deep format that every driver can filter and store. */
    bool fixed = gl_has_extension("GL_EXT_texture_norm16") &&
                 (!computes || gl_has_extension("GL_NV_image_formats"));
    gles->working_formats[STORAGE_FIXED16] = fixed ? GL_RGBA16_EXT : GL_RGBA16F;
    gles->working_formats[STORAGE_FLOAT] = GL_RGBA32F;
    gles->working_formats[STORAGE_ONE_FLOAT] = GL_R32F;
    gles->executor.has_fixed16 = fixed;
}

struct executor *gles_create(const struct gles_options *options, struct error *error)
{
    static const struct executor_impl impl = {
        gles_run_prepare, gles_run_start, gles_run_step, gles_run_is_ready,
        gles_run_finish,  detach,         trim,          destroy};
    struct gles *gles = calloc(1, sizeof *gles);
    if (!gles) {
        error_set_memory(error);
        return NULL;
    }
    if (!gl_context_init(&gles->context, options->device, options->hardware_only, error)) {
        free(gles);
        return NULL;
    }

    gles->executor = (struct executor){.impl = &impl,
                                       .name = "gles",
                                       .has_own_memory = !gles->context.software,
                                       .lacks = gles->context.has_compute ? 0 : KERNEL_METHODS};
    /* A software renderer's textures come from malloc, whose heap would keep the freed ones
     * resident. */
    if (gles->context.software)
        mallopt(M_MMAP_THRESHOLD, 1 << 20);
    gles->has_timer = gl_has_extension("GL_EXT_disjoint_timer_query");
    painter_init(&gles->painter, &gles->context, options->wake, options->user);
    transfers_init(&gles->transfers);
    gles->executor.max_side = gles->painter.textures.max_side / SIZE_STEP * SIZE_STEP;
    if (options->shaders == SHADERS_COMPUTE && !gles->context.has_compute) {
        error_set(error, ERROR_UNSUPPORTED, "%s has no compute shaders, which need OpenGL ES 3.1",
                  glGetString(GL_RENDERER));
        destroy(&gles->executor);
        return NULL;
    }
    use_compute(gles, options->shaders == SHADERS_COMPUTE);
    snprintf(gles->executor.device, sizeof gles->executor.device, "%s, %s, %s shaders",
             glGetString(GL_RENDERER), glGetString(GL_VERSION),
             gles->painter.computes ? "compute" : "fragment");
    sharing_describe(&gles->context, &gles->executor);
    return &gles->executor;
}
