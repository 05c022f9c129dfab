/* What the effect needs of KWin. kwin5.cpp and kwin6.cpp each provide it for their versions.
 *
 * Logical pixels are those in which KWin places windows. Device pixels are logical ones times the
 * screen's scale, counted from the same origin. */
#pragma once

#if HOST_VERSION >= 60000
#include <effect/effect.h>
#include <effect/effecthandler.h>
#include <effect/effectwindow.h>
#include <opengl/glutils.h>
#else
#include <kwineffects.h>
#include <kwinglutils.h>
#endif

#include <memory>

namespace Blurd
{

/* Returns null if the driver has no room for the texture. */
std::unique_ptr<KWin::GLTexture> allocateTexture(GLenum format, const QSize &size);

/* The target that one of KWin's paint hooks was given, and ways to draw on it. */
class Painter
{
  public:
    virtual ~Painter() = default;

    /* The part of the desktop that the target shows, in logical pixels. */
    virtual QRectF rect() const = 0;
    virtual double scale() const = 0;
    /* Whether 8 bits would lose some of the target's colours, as on an HDR screen. */
    virtual bool isDeep() const = 0;
    /* The bounds of what the hook may draw on, in logical pixels. */
    virtual QRectF clip() const = 0;

    /* Copies all of the target, upright, to fill the framebuffer. */
    virtual void copyTo(KWin::GLFramebuffer *framebuffer) const = 0;
    /* Draws a window, in the target's colours, into the current framebuffer, which is stretched
     * over `area` in device pixels. */
    virtual void drawWindowApart(KWin::EffectWindow *window, KWin::WindowPaintData &data,
                                 const QRect &area) const = 0;
    /* Draws a texture in the target's colours over `area` in device pixels, by the current blend
     * function. */
    virtual void drawTexture(KWin::GLTexture *texture, const QRect &area, bool clipped) const = 0;
};

} // namespace Blurd
