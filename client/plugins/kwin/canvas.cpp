/* Shares a canvas's textures as dma-bufs, or else copies them through shared memory. */
#include "kwin/canvas.h"

#include <epoxy/egl.h>

#include <blurd_gl.h>

#include <unistd.h>

namespace Blurd
{

/* Shares a texture with the daemon as a dma-buf. Returns null under GLX, and where the driver
 * cannot export it. */
static Buffer exportTexture(blurd *connection, const KWin::GLTexture &texture, blurd_alpha alpha)
{
    EGLDisplay display = eglGetCurrentDisplay();
    if (display == EGL_NO_DISPLAY ||
        !epoxy_has_egl_extension(display, "EGL_MESA_image_dma_buf_export"))
        return nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): EGL takes a texture's name as a pointer.
    auto *name = reinterpret_cast<EGLClientBuffer>(uintptr_t{texture.texture()});
    EGLImageKHR image =
        eglCreateImageKHR(display, eglGetCurrentContext(), EGL_GL_TEXTURE_2D_KHR, name, nullptr);
    if (image == EGL_NO_IMAGE_KHR)
        return nullptr;

    blurd_dmabuf dmabuf = {};
    int fourcc = 0, planes = 0;
    EGLuint64KHR modifiers[4] = {};
    EGLint strides[4] = {}, offsets[4] = {};
    std::fill_n(dmabuf.fds, 4, -1);
    bool exported = eglExportDMABUFImageQueryMESA(display, image, &fourcc, &planes, modifiers) &&
                    eglExportDMABUFImageMESA(display, image, dmabuf.fds, strides, offsets) &&
                    dmabuf.fds[0] >= 0;
    eglDestroyImageKHR(display, image);

    dmabuf.size = sizeof dmabuf;
    dmabuf.width = uint32_t(texture.width());
    dmabuf.height = uint32_t(texture.height());
    /* The opaque twin of a fourcc has an X for its first letter. */
    dmabuf.fourcc =
        alpha == BLURD_ALPHA_OPAQUE ? (uint32_t(fourcc) & ~0xffU) | 'X' : uint32_t(fourcc);
    dmabuf.modifier = modifiers[0];
    dmabuf.plane_count = uint32_t(planes);
    dmabuf.flipped = true;
    const blurd_dmabuf owned = dmabuf;
    for (int i = 0; i < planes; i++) {
        dmabuf.fds[i] = owned.fds[i] < 0 ? owned.fds[0] : owned.fds[i];
        dmabuf.strides[i] = uint32_t(strides[i]);
        dmabuf.offsets[i] = uint32_t(offsets[i]);
    }
    Buffer buffer(exported ? blurd_buffer_import_dmabuf(connection, &dmabuf, nullptr) : nullptr);
    for (int fd : owned.fds) {
        if (fd >= 0)
            close(fd);
    }
    return buffer;
}

static Buffer createMemory(blurd *connection, const QSize &size, bool deep, blurd_alpha alpha)
{
    blurd_layout layout = {};
    layout.size = sizeof layout;
    layout.width = uint32_t(size.width());
    layout.height = uint32_t(size.height());
    layout.format = deep ? BLURD_FORMAT_RGBA16F : BLURD_FORMAT_RGBA8;
    layout.alpha = alpha;
    layout.flipped = true;
    return Buffer(blurd_buffer_create_with(connection, &layout, nullptr));
}

Canvas::Canvas(Link &link, blurd *connection, const QSize &size, bool deep, blurd_alpha alpha)
    : m_link(link), m_deep(deep), m_plain(allocateTexture(deep ? GL_RGBA16F : GL_RGBA8, size)),
      m_result(allocateTexture(deep ? GL_RGBA16F : GL_RGBA8, size))
{
    if (!m_plain || !m_result)
        return;
    m_result->setFilter(GL_LINEAR);
    m_result->setWrapMode(GL_CLAMP_TO_EDGE);
    m_framebuffer = std::make_unique<KWin::GLFramebuffer>(m_plain.get());
    if (!m_framebuffer->valid())
        return;
    if (link.triesDmabufs()) {
        m_input = exportTexture(connection, *m_plain, alpha);
        m_output = exportTexture(connection, *m_result, alpha);
        m_shared = m_input && m_output;
    }
    if (!m_shared) {
        m_input = createMemory(connection, size, deep, alpha);
        m_output = createMemory(connection, size, deep, alpha);
    }
}

void Canvas::clearOutside(const QRect &kept)
{
    glClearColor(0, 0, 0, 0);
    glEnable(GL_SCISSOR_TEST);
    for (const QRect &part : QRegion(QRect(QPoint(), size())) - kept) {
        glScissor(part.x(), size().height() - part.y() - part.height(), part.width(),
                  part.height());
        glClear(GL_COLOR_BUFFER_BIT);
    }
    glDisable(GL_SCISSOR_TEST);
}

KWin::GLTexture *Canvas::render(const blurd_chain *chain)
{
    GLenum type = m_deep ? GL_HALF_FLOAT : GL_UNSIGNED_BYTE;
    int fence = m_shared ? blurd_gl_fence() : -1;
    if (!m_shared) {
        KWin::GLFramebuffer::pushFramebuffer(m_framebuffer.get());
        glReadPixels(0, 0, size().width(), size().height(), GL_RGBA, type,
                     blurd_buffer_data(m_input.get()));
        KWin::GLFramebuffer::popFramebuffer();
    }
    blurd_request request = {};
    request.size = sizeof request;
    request.chain = chain;
    request.input = m_input.get();
    request.output = m_output.get();
    request.acquire_fence = fence >= 0 ? &fence : nullptr;
    const blurd_error *error = m_link.run(request);
    if (fence >= 0)
        close(fence);
    if (error && m_shared &&
        (error->code == BLURD_ERROR_UNSUPPORTED || error->code == BLURD_ERROR_BUFFER))
        m_link.giveUpDmabufs();
    if (!error || error->code)
        return nullptr;

    if (!m_shared) {
        m_result->bind();
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, size().width(), size().height(), GL_RGBA, type,
                        blurd_buffer_data(m_output.get()));
        m_result->unbind();
    }
    return m_result.get();
}

} // namespace Blurd
