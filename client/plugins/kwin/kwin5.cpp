/* The effect's hooks and drawing for KWin 5.27. */
#include "kwin/effect.h"

using KWin::effects;
using KWin::EffectWindow;

namespace Blurd
{

std::unique_ptr<KWin::GLTexture> allocateTexture(GLenum format, const QSize &size)
{
    return std::make_unique<KWin::GLTexture>(format, size);
}

class Painter5 : public Painter
{
  public:
    Painter5(const QMatrix4x4 &projection, const QRegion &region)
        : m_projection(projection), m_region(region)
    {
    }

    QRectF rect() const override
    {
        return effects->renderTargetRect();
    }
    double scale() const override
    {
        return effects->renderTargetScale();
    }
    bool isDeep() const override
    {
        return false;
    }
    QRectF clip() const override
    {
        return rect() & m_region.boundingRect();
    }

    void copyTo(KWin::GLFramebuffer *framebuffer) const override
    {
        framebuffer->blitFromFramebuffer(effects->renderTargetRect());
    }

    void drawWindowApart(EffectWindow *window, KWin::WindowPaintData &data,
                         const QRect &area) const override
    {
        KWin::WindowPaintData apart(data);
        apart.rprojectionMatrix().setToIdentity();
        apart.rprojectionMatrix().ortho(QRectF(area));
        effects->drawWindow(
            window, KWin::Effect::PAINT_WINDOW_TRANSFORMED | KWin::Effect::PAINT_WINDOW_TRANSLUCENT,
            KWin::infiniteRegion(), apart);
    }

    void drawTexture(KWin::GLTexture *texture, const QRect &area, bool clipped) const override
    {
        clipped &= m_region != KWin::infiniteRegion();
        QMatrix4x4 projection = m_projection;
        projection.translate(float(area.x()), float(area.y()));
        KWin::ShaderBinder binder(KWin::ShaderTrait::MapTexture);
        binder.shader()->setUniform(KWin::GLShader::ModelViewProjectionMatrix, projection);
        if (clipped)
            glEnable(GL_SCISSOR_TEST);
        texture->bind();
        texture->render(clipped ? effects->mapToRenderTarget(m_region) : KWin::infiniteRegion(),
                        QRect(QPoint(), area.size()), 1, clipped);
        texture->unbind();
        glDisable(GL_SCISSOR_TEST);
    }

  private:
    QMatrix4x4 m_projection;
    const QRegion &m_region;
};

class Effect5 : public MotionEffect
{
  public:
    Effect5()
    {
        using KWin::EffectsHandler;
        connect(effects, &EffectsHandler::windowFrameGeometryChanged, this, &Effect5::wake);
        connect(effects, &EffectsHandler::windowMinimized, this, &Effect5::wake);
        connect(effects, &EffectsHandler::windowUnminimized, this, &Effect5::wake);
        connect(effects, qOverload<int, int, EffectWindow *>(&EffectsHandler::desktopChanged), this,
                &Effect5::wake);
    }

    void prePaintScreen(KWin::ScreenPrePaintData &data, std::chrono::milliseconds time) override
    {
        data.mask |= screenMask;
        effects->prePaintScreen(data, time);
    }

    void paintScreen(int mask, const QRegion &region, KWin::ScreenPaintData &data) override
    {
        beginScreen(data.screen());
        effects->paintScreen(mask, region, data);
        endScreen(Painter5(data.projectionMatrix(), region));
    }

    void paintWindow(EffectWindow *window, int mask, QRegion region,
                     KWin::WindowPaintData &data) override
    {
        followWindow(Painter5(data.projectionMatrix(), region), window, data);
        effects->paintWindow(window, mask, region, data);
    }

    void drawWindow(EffectWindow *window, int mask, const QRegion &region,
                    KWin::WindowPaintData &data) override
    {
        if (!drawBlurred(Painter5(data.projectionMatrix(), region), window, data))
            effects->drawWindow(window, mask, region, data);
    }
};

KWIN_EFFECT_FACTORY_SUPPORTED_ENABLED(Effect5, "metadata.json",
                                      return effects->isOpenGLCompositing() &&
                                             KWin::GLFramebuffer::blitSupported();
                                      , return false;)

} // namespace Blurd

#include "kwin5.moc"
