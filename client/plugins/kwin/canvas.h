/* Takes what KWin draws to the daemon, and back. */
#pragma once

#include "kwin/host.h"
#include "kwin/link.h"

namespace Blurd
{

/* Two textures of one size: one to draw into, and one for the result. Every call, the destructor
 * too, needs KWin's GL context. */
class Canvas
{
  public:
    /* A deep canvas holds half floats; any other holds 8 bits a channel. */
    Canvas(Link &link, blurd *connection, const QSize &size, bool deep, blurd_alpha alpha);

    bool isUsable() const
    {
        return m_input && m_output && (!m_shared || m_link.triesDmabufs());
    }
    bool isDeep() const
    {
        return m_deep;
    }
    QSize size() const
    {
        return m_plain->size();
    }
    KWin::GLFramebuffer *framebuffer()
    {
        return m_framebuffer.get();
    }

    /* Makes all but a rectangle transparent. The framebuffer has to be the current one. */
    void clearOutside(const QRect &kept);
    /* Applies the chain to what was drawn, and returns the result, which the canvas owns. Returns
     * null if the daemon fails, or is late for the frame. */
    KWin::GLTexture *render(const blurd_chain *chain);

  private:
    Link &m_link;
    bool m_deep;
    std::unique_ptr<KWin::GLTexture> m_plain, m_result;
    std::unique_ptr<KWin::GLFramebuffer> m_framebuffer;
    Buffer m_input, m_output;
    bool m_shared = false; /* the textures are shared as dma-bufs, not copied */
};

} // namespace Blurd
