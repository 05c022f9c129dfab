/* Turns a window's motion and trauma into camera and shake effects. */
#include "kwin/motion.h"

#include <QtMath>
#include <algorithm>
#include <cmath>
#include <utility>

namespace Blurd
{

/* How fast trauma fades. */
constexpr double traumaPerSecond = 1.2;
/* The shake at full trauma: its offset in pixels, and its roll in degrees. */
constexpr double shakeOffset = 32, shakeRoll = 1.5;
/* In pixels. A window that moves further has jumped, and is not blurred. */
constexpr double maxStreak = 400;
/* In pixels: room for the interpolation at a streak's ends. */
constexpr double spareMargin = 2;

double Trauma::at(double time) const
{
    return std::max(m_zeroAt - time, 0.0) * traumaPerSecond;
}

void Trauma::add(double amount, double time)
{
    m_zeroAt = time + std::min(at(time) + amount, 1.0) / traumaPerSecond;
}

std::optional<Placement> Track::follow(const Placement &now, const QSizeF &size,
                                       const QRectF &screen)
{
    m_now.push_back(now);
    if (std::exchange(m_size, size) != size)
        m_before.clear();
    /* The distance is in screens. The wallpaper's other copy is a full screen away. */
    auto distance = [&](const Placement &before) {
        QPointF step = now.box.center() - before.box.center();
        return std::max(std::abs(step.x()) / screen.width(), std::abs(step.y()) / screen.height());
    };
    auto nearest = std::min_element(
        m_before.begin(), m_before.end(),
        [&](const Placement &a, const Placement &b) { return distance(a) < distance(b); });
    if (nearest == m_before.end() || distance(*nearest) > 0.5)
        return std::nullopt;
    return *nearest;
}

void Track::endFrame()
{
    m_before = std::exchange(m_now, {});
}

/* How far the corner that moves most goes from `box` to `moved`, along each axis. */
static QPointF reach(const QRectF &box, const QRectF &moved)
{
    QPointF first = moved.topLeft() - box.topLeft(), last = moved.bottomRight() - box.bottomRight();
    return {std::max(std::abs(first.x()), std::abs(last.x())),
            std::max(std::abs(first.y()), std::abs(last.y()))};
}

Exposure Exposure::of(const QRectF &box, const QRectF &before, double shutter, double shortest,
                      double trauma, double time)
{
    QRectF atClose(box.topLeft() + (box.topLeft() - before.topLeft()) * shutter / 2,
                   box.bottomRight() + (box.bottomRight() - before.bottomRight()) * shutter / 2);
    QPointF half = reach(box, atClose);
    double streak = 2 * std::hypot(half.x(), half.y());
    if (trauma * trauma * shakeOffset < shortest / 2)
        trauma = 0;
    return {box, streak < shortest || streak > maxStreak ? box : atClose, trauma, time};
}

QMarginsF Exposure::margins() const
{
    double radius = std::max(box.width(), box.height()) / 2;
    double spare =
        spareMargin + trauma * trauma * (shakeOffset + qDegreesToRadians(shakeRoll) * radius);
    QPointF half = reach(box, atClose);
    return {half.x() + spare, half.y() + spare, half.x() + spare, half.y() + spare};
}

Chain Exposure::chain(const QPointF &origin, double scale, blurd_edge edge) const
{
    QPointF pivot = (box.center() - origin) * scale,
            shift = (atClose.center() - box.center()) * scale;
    double wider = atClose.width() / box.width() - 1, taller = atClose.height() / box.height() - 1;
    using Keys = std::initializer_list<std::pair<const char *, double>>;
    Chain chain(blurd_chain_create(nullptr));
    size_t count = 0;
    auto append = [&](const char *effect, Keys keys) {
        bool done = chain && blurd_chain_append(chain.get(), effect, nullptr);
        for (const Keys &some : {keys, Keys{{"pivot-x", pivot.x()}, {"pivot-y", pivot.y()}}}) {
            for (const auto &[key, value] : some)
                done = done && blurd_chain_set_number(chain.get(), count, key, value, nullptr);
        }
        count++;
        if (!done)
            chain.reset();
    };
    if (atClose != box)
        append("camera", {{"from-x", -shift.x()},
                          {"from-y", -shift.y()},
                          {"to-x", shift.x()},
                          {"to-y", shift.y()},
                          {"from-scale", qBound(0.1, 1 - wider, 1.9)},
                          {"from-scale-y", qBound(0.1, 1 - taller, 1.9)},
                          {"to-scale", qBound(0.1, 1 + wider, 1.9)},
                          {"to-scale-y", qBound(0.1, 1 + taller, 1.9)}});
    if (trauma > 0)
        append("shake", {{"trauma", std::min(trauma, 1.0)},
                         {"time", time},
                         {"offset", shakeOffset * scale},
                         {"roll", shakeRoll}});
    if (chain)
        blurd_chain_set_edge(chain.get(), edge);
    return chain;
}

} // namespace Blurd
