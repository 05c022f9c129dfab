/* Lists and imports dma-bufs, and exports fences, through EGL. */
#include "gles/sharing.h"

#include "base/counters.h"
#include "proto/fourcc.h"

#include <EGL/eglext.h>
#include <GLES2/gl2ext.h>
#include <stdio.h>
#include <stdlib.h>

#define MAX_FORMATS 256
#define MAX_MODIFIERS 64

#define EGL_FUNCTION(type, name) ((type)eglGetProcAddress(#name))

static void add_layouts(const struct gl_context *gl, struct executor *executor, EGLint fourcc)
{
    EGLuint64KHR modifiers[MAX_MODIFIERS];
    EGLBoolean external_only[MAX_MODIFIERS];
    EGLint count = 0;
    if (!EGL_FUNCTION(PFNEGLQUERYDMABUFMODIFIERSEXTPROC, eglQueryDmaBufModifiersEXT)(
            gl->display, fourcc, MAX_MODIFIERS, modifiers, external_only, &count))
        return;
    /* External-only layouts can be neither drawn to nor read texel by texel. */
    int before = executor->layout_count;
    for (int i = 0; i < count; i++) {
        if (!external_only[i] && modifiers[i] != MODIFIER_IMPLICIT)
            executor->layouts[executor->layout_count++] =
                (struct dmabuf_support){(uint32_t)fourcc, modifiers[i]};
    }
    /* A software renderer lists no modifiers, and takes every buffer for a linear one. */
    if (!count && gl->software)
        executor->layouts[executor->layout_count++] = (struct dmabuf_support){(uint32_t)fourcc, 0};
    if (!count || executor->layout_count > before)
        executor->layouts[executor->layout_count++] =
            (struct dmabuf_support){(uint32_t)fourcc, MODIFIER_IMPLICIT};
}

void sharing_describe(const struct gl_context *gl, struct executor *executor)
{
    snprintf(executor->render_node, sizeof executor->render_node, "%s", gl_render_node(gl));
    EGLint formats[MAX_FORMATS], count = 0;
    if (!egl_has_extension(gl, "EGL_EXT_image_dma_buf_import_modifiers") ||
        !gl_has_extension("GL_OES_EGL_image") ||
        !EGL_FUNCTION(PFNEGLQUERYDMABUFFORMATSEXTPROC,
                      eglQueryDmaBufFormatsEXT)(gl->display, MAX_FORMATS, formats, &count))
        return;
    executor->layouts = calloc((size_t)count * (MAX_MODIFIERS + 1) + 1, sizeof *executor->layouts);
    for (int i = 0; executor->layouts && i < count; i++)
        add_layouts(gl, executor, formats[i]);
}

static EGLImage create_image(const struct gl_context *gl, const struct image *image)
{
#define PLANE(n)                                                                      \
    {                                                                                 \
        EGL_DMA_BUF_PLANE##n##_FD_EXT, EGL_DMA_BUF_PLANE##n##_OFFSET_EXT,             \
            EGL_DMA_BUF_PLANE##n##_PITCH_EXT, EGL_DMA_BUF_PLANE##n##_MODIFIER_LO_EXT, \
            EGL_DMA_BUF_PLANE##n##_MODIFIER_HI_EXT                                    \
    }
    static const EGLAttrib names[DMABUF_MAX_PLANES][5] = {PLANE(0), PLANE(1), PLANE(2), PLANE(3)};
    const struct dmabuf *dmabuf = image->dmabuf;
    bool is_plane = format_info(fourcc_format(dmabuf->fourcc))->yuv;
    uint32_t fourcc = is_plane ? fourcc_of(image->format, false) : dmabuf->fourcc;
    EGLAttrib attributes[8 + 2 * 5 * DMABUF_MAX_PLANES + 1] = {
        EGL_WIDTH, image->width,        EGL_HEIGHT, image->height, EGL_LINUX_DRM_FOURCC_EXT,
        fourcc,    EGL_IMAGE_PRESERVED, EGL_TRUE};
    EGLAttrib *at = attributes + 8;
    for (int i = 0; i < (is_plane ? 1 : dmabuf->plane_count); i++) {
        int own = image->dmabuf_plane + i;
        const EGLAttrib values[] = {dmabuf->planes[own].fd, dmabuf->planes[own].offset,
                                    dmabuf->planes[own].stride, (uint32_t)dmabuf->modifier,
                                    (uint32_t)(dmabuf->modifier >> 32)};
        for (int n = 0;
             n <
             (dmabuf->modifier == MODIFIER_IMPLICIT || (gl->software && !dmabuf->modifier) ? 3 : 5);
             n++) {
            *at++ = names[i][n];
            *at++ = values[n];
        }
    }
    *at = EGL_NONE;
    return eglCreateImage(gl->display, EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, NULL, attributes);
}

struct texture *sharing_import(const struct gl_context *gl, const struct image *image,
                               struct error *error)
{
    EGLImage imported = create_image(gl, image);
    if (!imported) {
        error_set(error, ERROR_BUFFER, "the driver refuses the dma-buf (EGL error 0x%04x)",
                  eglGetError());
        return NULL;
    }
    struct texture *texture = calloc(1, sizeof *texture);
    if (texture) {
        *texture = (struct texture){.width = image->width, .height = image->height};
        glGenTextures(1, &texture->id);
        glBindTexture(GL_TEXTURE_2D, texture->id);
        EGL_FUNCTION(PFNGLEGLIMAGETARGETTEXTURE2DOESPROC, glEGLImageTargetTexture2DOES)
        (GL_TEXTURE_2D, imported);
        counters.buffer_mappings++;
    }
    /* The texture keeps the memory alive. */
    eglDestroyImage(gl->display, imported);
    if (texture && glGetError() == GL_NO_ERROR)
        return texture;
    error_set(error, ERROR_BUFFER, "the driver cannot make a texture of the dma-buf");
    texture_destroy(texture);
    return NULL;
}

int sharing_export_fence(const struct gl_context *gl)
{
    if (!egl_has_extension(gl, "EGL_ANDROID_native_fence_sync"))
        return -1;
    EGLSync sync = eglCreateSync(gl->display, EGL_SYNC_NATIVE_FENCE_ANDROID, NULL);
    if (!sync)
        return -1;
    glFlush(); /* the sync object has no fd before a flush */
    int fd = EGL_FUNCTION(PFNEGLDUPNATIVEFENCEFDANDROIDPROC,
                          eglDupNativeFenceFDANDROID)(gl->display, sync);
    eglDestroySync(gl->display, sync);
    return fd;
}
