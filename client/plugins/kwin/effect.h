/* Blurs each window by how far its box moved since the last frame, whatever moved it, and shakes
 * the screen or a window on request. A subclass for each version of KWin calls the protected
 * functions from its paint hooks. */
#pragma once

#include "kwin/canvas.h"
#include "kwin/motion.h"

#include <QDBusContext>
#include <QElapsedTimer>
#include <QTimer>
#include <map>

namespace Blurd
{

class MotionEffect : public KWin::Effect, protected QDBusContext
{
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.blurd.KWin")

  public:
    MotionEffect();
    ~MotionEffect() override;

    void reconfigure(ReconfigureFlags flags) override;
    bool isActive() const override
    {
        return m_idle.isActive();
    }
    /* Runs after the effects that move windows. */
    int requestedEffectChainPosition() const override
    {
        return 97;
    }

  public Q_SLOTS: // NOLINT(readability-redundant-access-specifiers): it is for moc
    Q_SCRIPTABLE void shake(double trauma);
    /* `id` is the window's X11 id or KWin's UUID, or empty for the active window. */
    Q_SCRIPTABLE void shakeWindow(const QString &id, double trauma);

  protected:
    /* Makes KWin call the hooks for a while. Connect it to every signal that may begin a motion. */
    void wake()
    {
        m_idle.start();
    }

    /* KWin has to repaint everything, since a streak lies outside its window and shows what is
     * behind it. */
    static constexpr int screenMask = PAINT_SCREEN_WITH_TRANSFORMED_WINDOWS;
    /* Call these before and after passing paintScreen on. `screen` only tells screens apart. */
    void beginScreen(const void *screen);
    void endScreen(const Painter &painter);
    /* Call this from paintWindow, before the window or its backdrop is drawn. */
    void followWindow(const Painter &painter, const KWin::EffectWindow *window,
                      const KWin::WindowPaintData &data);
    /* Call this from drawWindow. Returns false if the caller still has to draw the window
     * plainly. */
    bool drawBlurred(const Painter &painter, KWin::EffectWindow *window,
                     KWin::WindowPaintData &data);

  private:
    /* The state of a window, or of the full picture, on one screen. */
    struct Layer {
        Track track;
        std::unique_ptr<Canvas> canvas;
    };
    /* The window that is being painted, if it is to be blurred by itself. */
    struct Mover {
        const KWin::EffectWindow *window;
        Exposure exposure;
        bool clipMoves;
    };

    void rest();
    void forget(const KWin::EffectWindow *window);
    void addTrauma(const KWin::EffectWindow *window, double amount);
    double traumaOf(const KWin::EffectWindow *window) const;
    Exposure exposureOf(const Painter &painter, const QRectF &box, const QRectF &before,
                        double trauma) const;
    bool isOnScreen() const;
    bool joinsSlide(const KWin::EffectWindow *window, const KWin::WindowPaintData &data,
                    const QRectF &box, const std::optional<Placement> &before);
    void blurSlide(const Painter &painter);
    Canvas *canvasFor(const Painter &painter, const KWin::EffectWindow *window, const QSize &size);
    void blurScreen(const Painter &painter, const Exposure &exposure, blurd_edge edge);

    Link m_link;
    /* Keyed by window and screen. A null window is the full picture, here and in m_traumas. */
    std::map<std::pair<const KWin::EffectWindow *, const void *>, Layer> m_layers;
    std::map<const KWin::EffectWindow *, Trauma> m_traumas;
    QTimer m_idle, m_repaint;
    QElapsedTimer m_clock;
    double m_shutter = 0;
    int m_deadline = 0; /* how long a frame may wait for the daemon, in milliseconds */

    /* The frame that is being painted. */
    struct {
        const void *screen;
        const KWin::GLFramebuffer *target;
        double time;
        bool moving; /* something moves, so another frame has to follow */
        /* Whether all that has been drawn so far slides with the wallpaper, and its step from the
         * last frame. */
        bool onlySlides;
        std::optional<QPointF> slide;
        std::optional<Mover> mover;
    } m_frame = {};
};

} // namespace Blurd
