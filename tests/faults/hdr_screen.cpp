/* An effect for kwin_x11 6 that stands in for an HDR screen, which Xvfb lacks. The effects after it
 * draw in linear light, with white at 2, and it converts their picture for the real screen. */
#include <core/rendertarget.h>
#include <core/renderviewport.h>
#include <effect/effecthandler.h>
#include <opengl/glutils.h>

namespace KWin
{

class HdrScreen : public Effect
{
  public:
    int requestedEffectChainPosition() const override
    {
        return 1;
    }

    void prePaintScreen(ScreenPrePaintData &data, std::chrono::milliseconds time) override
    {
        data.mask |= PAINT_SCREEN_TRANSFORMED;
        effects->prePaintScreen(data, time);
    }

    void paintScreen(const RenderTarget &target, const RenderViewport &viewport, int mask,
                     const QRegion &region, Output *screen) override
    {
        const ColorDescription &real = target.colorDescription();
        double white = real.referenceLuminance();
        const ColorDescription linear(real.containerColorimetry(),
                                      TransferFunction(TransferFunction::linear, 0, white / 2),
                                      white, 0, white, white);
        auto texture = GLTexture::allocate(GL_RGBA16F, target.size());
        GLFramebuffer framebuffer(texture.get());
        const RenderTarget deep(&framebuffer, linear);
        GLFramebuffer::pushFramebuffer(&framebuffer);
        effects->paintScreen(deep, RenderViewport(viewport.renderRect(), viewport.scale(), deep),
                             mask, region, screen);
        GLFramebuffer::popFramebuffer();

        ShaderBinder binder(ShaderTrait::MapTexture | ShaderTrait::TransformColorspace);
        binder.shader()->setUniform(GLShader::Mat4Uniform::ModelViewProjectionMatrix,
                                    viewport.projectionMatrix());
        binder.shader()->setColorspaceUniforms(linear, real, RenderingIntent::RelativeColorimetric);
        texture->bind();
        texture->setSwizzle(GL_RED, GL_GREEN, GL_BLUE, GL_ONE);
        texture->render(target.size());
    }
};

KWIN_EFFECT_FACTORY(HdrScreen, "hdr_screen.json")

} // namespace KWin

#include "hdr_screen.moc"
