/* The effect's hooks and drawing for KWin 6. */
#include "kwin/effect.h"

#include <core/rendertarget.h>
#include <core/renderviewport.h>

using KWin::effects;
using KWin::EffectWindow;
using KWin::RenderTarget;
using KWin::RenderViewport;

namespace Blurd
{

/* From 6.6 on, regions are a type of KWin's own, in device pixels. The X11 fork keeps Qt's. */
#if HOST_VERSION >= 60580 && !HOST_IS_X11_FORK
using Region = KWin::Region;
using WindowRegion = const Region &;
using Output = KWin::LogicalOutput;

static Region everywhere()
{
    return Region::infinite();
}

static QRectF logicalBounds(const RenderViewport &viewport, const Region &region)
{
    return viewport.mapFromDeviceCoordinates(
        KWin::RectF(region.boundingRect().intersected(viewport.deviceRect())));
}

static Region scissors(const RenderTarget &target, const RenderViewport &viewport,
                       const Region &region)
{
    return viewport.transform().map(region & target.transformedRect(), target.transformedSize());
}

static RenderViewport viewportOf(const QRectF &rect, double scale, const RenderTarget &target)
{
    return RenderViewport(rect, scale, target, QPoint());
}
#else
using Region = QRegion;
using WindowRegion = QRegion;
using Output = KWin::Output;

static Region everywhere()
{
    return KWin::infiniteRegion();
}

static QRectF logicalBounds(const RenderViewport &viewport, const Region &region)
{
    return viewport.renderRect() & region.boundingRect();
}

static Region scissors(const RenderTarget &, const RenderViewport &viewport, const Region &region)
{
    return viewport.mapToRenderTarget(region);
}

static RenderViewport viewportOf(const QRectF &rect, double scale, const RenderTarget &target)
{
    return RenderViewport(rect, scale, target);
}
#endif

static const KWin::ColorDescription &descriptionOf(const RenderTarget &target)
{
#if HOST_VERSION >= 60480 && !HOST_IS_X11_FORK
    return *target.colorDescription();
#else
    return target.colorDescription();
#endif
}

std::unique_ptr<KWin::GLTexture> allocateTexture(GLenum format, const QSize &size)
{
    return KWin::GLTexture::allocate(format, size);
}

/* A canvas has the target's own colour description, so KWin converts a window as it would for the
 * screen, and the result needs no conversion back. */
class Painter6 : public Painter
{
  public:
    Painter6(const RenderTarget &target, const RenderViewport &viewport, const Region &region)
        : m_target(target), m_viewport(viewport), m_region(region)
    {
    }

    QRectF rect() const override
    {
        return m_viewport.renderRect();
    }
    double scale() const override
    {
        return m_viewport.scale();
    }
    /* 8 bits suit a gamma curve with white at or near its top. */
    bool isDeep() const override
    {
        using Curve = KWin::TransferFunction;
        const KWin::ColorDescription &colours = descriptionOf(m_target);
        const Curve curve = colours.transferFunction();
        return (curve.type != Curve::gamma22 && curve.type != Curve::sRGB) ||
               curve.maxLuminance > 1.5 * colours.referenceLuminance();
    }
    QRectF clip() const override
    {
        return logicalBounds(m_viewport, m_region);
    }

    void copyTo(KWin::GLFramebuffer *framebuffer) const override
    {
        framebuffer->blitFromRenderTarget(m_target, m_viewport, rect().toRect(),
                                          QRect(QPoint(), framebuffer->size()));
    }

    void drawWindowApart(EffectWindow *window, KWin::WindowPaintData &data,
                         const QRect &area) const override
    {
        const RenderTarget target(KWin::GLFramebuffer::currentFramebuffer(),
                                  m_target.colorDescription());
        const QRectF logical(QPointF(area.topLeft()) / scale(), QSizeF(area.size()) / scale());
        effects->drawWindow(target, viewportOf(logical, scale(), target), window,
                            KWin::Effect::PAINT_WINDOW_TRANSFORMED |
                                KWin::Effect::PAINT_WINDOW_TRANSLUCENT,
                            everywhere(), data);
    }

    void drawTexture(KWin::GLTexture *texture, const QRect &area, bool clipped) const override
    {
        clipped &= m_region != everywhere();
        QMatrix4x4 projection = m_viewport.projectionMatrix();
        projection.translate(float(area.x()), float(area.y()));
        KWin::ShaderBinder binder(KWin::ShaderTrait::MapTexture);
        binder.shader()->setUniform(KWin::GLShader::Mat4Uniform::ModelViewProjectionMatrix,
                                    projection);
        if (clipped)
            glEnable(GL_SCISSOR_TEST);
        texture->render(clipped ? scissors(m_target, m_viewport, m_region) : everywhere(),
                        area.size(), clipped);
        glDisable(GL_SCISSOR_TEST);
    }

  private:
    const RenderTarget &m_target;
    const RenderViewport &m_viewport;
    const Region &m_region;
};

class Effect6 : public MotionEffect
{
  public:
    Effect6()
    {
        connect(effects, &KWin::EffectsHandler::desktopChanged, this, &Effect6::wake);
        connect(effects, &KWin::EffectsHandler::windowAdded, this, &Effect6::watch);
        for (const EffectWindow *window : effects->stackingOrder())
            watch(window);
    }

#if HOST_VERSION >= 60680 && !HOST_IS_X11_FORK
    void prePaintScreen(KWin::ScreenPrePaintData &data) override
    {
        data.mask |= screenMask;
        effects->prePaintScreen(data);
    }
#else
    void prePaintScreen(KWin::ScreenPrePaintData &data, std::chrono::milliseconds time) override
    {
        data.mask |= screenMask;
        effects->prePaintScreen(data, time);
    }
#endif

    void paintScreen(const RenderTarget &target, const RenderViewport &viewport, int mask,
                     const Region &region, Output *screen) override
    {
        beginScreen(screen);
        effects->paintScreen(target, viewport, mask, region, screen);
        endScreen(Painter6(target, viewport, region));
    }

    void paintWindow(const RenderTarget &target, const RenderViewport &viewport,
                     EffectWindow *window, int mask, WindowRegion region,
                     KWin::WindowPaintData &data) override
    {
        followWindow(Painter6(target, viewport, region), window, data);
        effects->paintWindow(target, viewport, window, mask, region, data);
    }

    void drawWindow(const RenderTarget &target, const RenderViewport &viewport,
                    EffectWindow *window, int mask, const Region &region,
                    KWin::WindowPaintData &data) override
    {
        if (!drawBlurred(Painter6(target, viewport, region), window, data))
            effects->drawWindow(target, viewport, window, mask, region, data);
    }

  private:
    void watch(const EffectWindow *window)
    {
        connect(window, &EffectWindow::windowFrameGeometryChanged, this, &Effect6::wake);
        connect(window, &EffectWindow::minimizedChanged, this, &Effect6::wake);
    }
};

KWIN_EFFECT_FACTORY_SUPPORTED_ENABLED(Effect6, "metadata.json",
                                      return effects->isOpenGLCompositing();
                                      , return false;)

} // namespace Blurd

#include "kwin6.moc"
