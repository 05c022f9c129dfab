/* The part of the effect that is the same for every version of KWin. */
#include "kwin/effect.h"

#include <KConfigGroup>
#include <QDBusConnection>
#include <QUuid>

using KWin::effects;
using KWin::EffectWindow;

namespace Blurd
{

constexpr auto objectPath = "/org/blurd/KWin";
/* The effect stays active for this long after the last motion or signal. */
constexpr int idleMilliseconds = 300;
/* A window's canvas grows in steps of this many pixels, so that it lasts while a streak changes. */
constexpr int canvasStep = 64;
/* KWin rounds each desktop's position to integer pixels, so their steps differ by up to one. */
constexpr double slideTolerance = 1.5;

MotionEffect::MotionEffect()
{
    using KWin::EffectsHandler;
    MotionEffect::reconfigure(ReconfigureAll);
    m_clock.start();
    m_idle.setSingleShot(true);
    m_idle.setInterval(idleMilliseconds);
    m_repaint.setSingleShot(true);
    connect(&m_repaint, &QTimer::timeout, effects, &EffectsHandler::addRepaintFull);
    connect(&m_idle, &QTimer::timeout, this, &MotionEffect::rest);
    connect(effects, &EffectsHandler::windowAdded, this, &MotionEffect::wake);
    connect(effects, &EffectsHandler::windowClosed, this, &MotionEffect::wake);
    connect(effects, &EffectsHandler::desktopChanging, this, &MotionEffect::wake);
    connect(effects, &EffectsHandler::windowDeleted, this, &MotionEffect::forget);
    QDBusConnection::sessionBus().registerObject(objectPath, this,
                                                 QDBusConnection::ExportScriptableSlots);
}

MotionEffect::~MotionEffect()
{
    QDBusConnection::sessionBus().unregisterObject(objectPath);
    rest();
}

void MotionEffect::reconfigure(ReconfigureFlags)
{
    KConfigGroup settings = effects->config()->group(QStringLiteral("Effect-blurd"));
    m_shutter = qBound(0.0, settings.readEntry("Shutter", 0.5), 1.0);
    m_deadline = qBound(1, settings.readEntry("Deadline", 25), 5000);
}

void MotionEffect::rest()
{
    effects->makeOpenGLContextCurrent();
    m_layers.clear();
    m_traumas.clear();
}

void MotionEffect::forget(const EffectWindow *window)
{
    if (!isActive())
        return;
    effects->makeOpenGLContextCurrent();
    m_traumas.erase(window);
    std::erase_if(m_layers, [&](const auto &entry) { return entry.first.first == window; });
}

void MotionEffect::addTrauma(const EffectWindow *window, double amount)
{
    if (!(amount >= 0 && amount <= 1)) {
        sendErrorReply(QDBusError::InvalidArgs,
                       QStringLiteral("trauma %1 is out of range (0 to 1)").arg(amount));
        return;
    }
    m_traumas[window].add(amount, double(m_clock.elapsed()) / 1000);
    wake();
    effects->addRepaintFull();
}

void MotionEffect::shake(double trauma)
{
    addTrauma(nullptr, trauma);
}

void MotionEffect::shakeWindow(const QString &id, double trauma)
{
    bool isNumber = false;
    WId number = id.toULong(&isNumber, 0);
    const EffectWindow *window = id.isEmpty() ? effects->activeWindow()
                                 : isNumber   ? effects->findWindow(number)
                                              : effects->findWindow(QUuid(id));
    if (window)
        addTrauma(window, trauma);
    else
        sendErrorReply(QDBusError::InvalidArgs,
                       id.isEmpty() ? QStringLiteral("no window is active")
                                    : QStringLiteral("no window has the id %1").arg(id));
}

double MotionEffect::traumaOf(const EffectWindow *window) const
{
    auto found = m_traumas.find(window);
    return found == m_traumas.end() ? 0 : found->second.at(m_frame.time);
}

/* At a lower resolution, a streak has to be long enough to hide the canvas's larger pixels. */
Exposure MotionEffect::exposureOf(const Painter &painter, const QRectF &box, const QRectF &before,
                                  double trauma) const
{
    int reduction = m_link.reduction();
    double shortest = (reduction > 1 ? 2 * reduction : 1) / painter.scale();
    return Exposure::of(box, before, m_shutter, shortest, trauma, m_frame.time);
}

/* Thumbnails, and other effects' textures, are drawn through the same hooks. */
bool MotionEffect::isOnScreen() const
{
    return m_frame.target && m_frame.target == KWin::GLFramebuffer::currentFramebuffer();
}

/* Gets a layer's canvas, or null if this frame has to do without the daemon. A window's canvas may
 * be up to half as large again as `size`. The screen's is exact, since its edges are the
 * picture's. */
Canvas *MotionEffect::canvasFor(const Painter &painter, const EffectWindow *window,
                                const QSize &size)
{
    blurd *connection = m_link.get();
    if (!connection)
        return nullptr;
    std::unique_ptr<Canvas> &canvas = m_layers[{window, m_frame.screen}].canvas;
    QSize own = canvas && canvas->isUsable() ? canvas->size() : QSize();
    bool fits = own == size || (window && own.expandedTo(size) == own &&
                                2 * own.width() * own.height() <= 3 * size.width() * size.height());
    if (!fits || canvas->isDeep() != painter.isDeep())
        canvas = std::make_unique<Canvas>(m_link, connection, size, painter.isDeep(),
                                          window ? BLURD_ALPHA_PREMULTIPLIED : BLURD_ALPHA_OPAQUE);
    return canvas->isUsable() ? canvas.get() : nullptr;
}

static QRectF scaled(const QRectF &rect, double scale)
{
    return {rect.topLeft() * scale, rect.size() * scale};
}

/* The size of a canvas that covers `area` at that reduction, rounded up to a multiple of `step`. */
static QSize reduced(const QRect &area, int reduction, int step)
{
    int unit = reduction * step;
    return QSize((area.width() + unit - 1) / unit, (area.height() + unit - 1) / unit) * step;
}

void MotionEffect::blurScreen(const Painter &painter, const Exposure &exposure, blurd_edge edge)
{
    if (exposure.isStill())
        return;
    QRect area = scaled(painter.rect(), painter.scale()).toRect();
    Chain chain =
        exposure.chain(painter.rect().topLeft(), painter.scale() / m_link.reduction(), edge);
    Canvas *canvas = canvasFor(painter, nullptr, reduced(area, m_link.reduction(), 1));
    if (!canvas || !chain)
        return;
    painter.copyTo(canvas->framebuffer());
    if (KWin::GLTexture *result = canvas->render(chain.get()))
        painter.drawTexture(result, area, false);
}

/* Whether a window is part of a desktop slide. The wallpaper, and the windows above it that take
 * the same step, are drawn plainly and then blurred as one picture. That blurs the gap between
 * desktops too, and lets no wallpaper show through the ends of a window's streak. */
bool MotionEffect::joinsSlide(const EffectWindow *window, const KWin::WindowPaintData &data,
                              const QRectF &box, const std::optional<Placement> &before)
{
    if (!m_frame.onlySlides || (!m_frame.slide && !window->isDesktop()) || traumaOf(window) > 0)
        return false;
    /* A window that has just come into view has no step yet. */
    if (!before)
        return data.xTranslation() != 0 || data.yTranslation() != 0;
    QPointF step = box.topLeft() - before->box.topLeft();
    if (step.isNull() || box.size() != before->box.size())
        return false;
    if (!m_frame.slide)
        m_frame.slide = step;
    return (step - *m_frame.slide).manhattanLength() < 2 * slideTolerance;
}

void MotionEffect::blurSlide(const Painter &painter)
{
    QRectF all = painter.rect();
    if (std::exchange(m_frame.onlySlides, false) && m_frame.slide)
        blurScreen(painter, exposureOf(painter, all, all.translated(-*m_frame.slide), 0),
                   BLURD_EDGE_CLAMP);
}

static QRectF boxOf(const EffectWindow *window, const KWin::WindowPaintData &data)
{
    QRectF own = QRectF(window->expandedGeometry()).translated(-window->pos());
    return {window->x() + data.xTranslation() + own.x() * data.xScale(),
            window->y() + data.yTranslation() + own.y() * data.yScale(),
            own.width() * data.xScale(), own.height() * data.yScale()};
}

void MotionEffect::followWindow(const Painter &painter, const EffectWindow *window,
                                const KWin::WindowPaintData &data)
{
    m_frame.mover.reset();
    Placement now = {boxOf(window, data), painter.clip()};
    if (!isOnScreen() || now.clip.isEmpty() || now.box.width() < 1 || now.box.height() < 1)
        return;
    std::optional<Placement> before =
        m_layers[{window, m_frame.screen}].track.follow(now, window->size(), painter.rect());
    m_frame.moving |= before && before->box != now.box;
    if (joinsSlide(window, data, now.box, before))
        return;
    Exposure exposure = exposureOf(painter, now.box, before.value_or(now).box, traumaOf(window));
    if (!(now.box + exposure.margins()).intersects(now.clip))
        return;
    blurSlide(painter);
    if (!exposure.isStill() && data.rotationAngle() == 0)
        m_frame.mover = {window, exposure, before && before->clip != now.clip};
}

/* Moves each side of `clip` that lies on the screen's edge out by its margin. */
static QRectF openedAtEdges(const QRectF &clip, const QRectF &screen, const QMarginsF &margins)
{
    return clip + QMarginsF(clip.left() <= screen.left() ? margins.left() : 0,
                            clip.top() <= screen.top() ? margins.top() : 0,
                            clip.right() >= screen.right() ? margins.right() : 0,
                            clip.bottom() >= screen.bottom() ? margins.bottom() : 0);
}

bool MotionEffect::drawBlurred(const Painter &painter, EffectWindow *window,
                               KWin::WindowPaintData &data)
{
    if (!isOnScreen() || !m_frame.mover || m_frame.mover->window != window)
        return false;
    const Mover mover = *std::exchange(m_frame.mover, std::nullopt);
    QMarginsF margins = mover.exposure.margins();
    int reduction = m_link.reduction();
    double scale = painter.scale();
    QRect area =
        scaled((mover.exposure.box + margins) & (painter.clip() + margins), scale).toAlignedRect();
    Chain chain = mover.exposure.chain(QPointF(area.topLeft()) / scale, scale / reduction,
                                       BLURD_EDGE_TRANSPARENT);
    Canvas *canvas =
        area.isEmpty() ? nullptr : canvasFor(painter, window, reduced(area, reduction, canvasStep));
    if (!canvas || !chain)
        return false;
    area.setSize(canvas->size() * reduction);

    KWin::GLFramebuffer::pushFramebuffer(canvas->framebuffer());
    canvas->clearOutside({});
    painter.drawWindowApart(window, data, area);
    /* A clip that moves, as a sliding desktop's does, is an edge that streaks with the window. One
     * that stands still, as a panel's for its pop-up, cuts the streak off. */
    if (mover.clipMoves) {
        QRectF kept = scaled(openedAtEdges(painter.clip(), painter.rect(), margins), scale);
        canvas->clearOutside(scaled(kept.translated(-area.topLeft()), 1.0 / reduction).toRect());
    }
    KWin::GLFramebuffer::popFramebuffer();

    KWin::GLTexture *result = canvas->render(chain.get());
    if (!result)
        return false;
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    painter.drawTexture(result, area, !mover.clipMoves);
    glDisable(GL_BLEND);
    return true;
}

void MotionEffect::beginScreen(const void *screen)
{
    double time = double(m_clock.elapsed()) / 1000;
    bool shakes = std::any_of(m_traumas.begin(), m_traumas.end(),
                              [&](const auto &entry) { return entry.second.at(time) > 0; });
    m_frame = {screen, KWin::GLFramebuffer::currentFramebuffer(), time, shakes, true, {}, {}};
    m_link.beginFrame(time, m_deadline);
}

void MotionEffect::endScreen(const Painter &painter)
{
    blurSlide(painter);
    /* Every screen shakes about the centre of the full desktop. */
    QRectF all = QRect(effects->virtualScreenGeometry());
    blurScreen(painter, exposureOf(painter, all, all, traumaOf(nullptr)), BLURD_EDGE_MIRROR);
    m_link.endFrame();
    m_frame.target = nullptr;

    for (auto &[key, layer] : m_layers) {
        if (key.second == m_frame.screen)
            layer.track.endFrame();
    }
    /* Ask for another frame, so that the last one shown is sharp. */
    if (m_frame.moving) {
        wake();
        m_repaint.start();
    }
}

} // namespace Blurd
