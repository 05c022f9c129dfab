/* How windows move and shake, and the chain of effects that shows it. Nothing here knows KWin.
 * Lengths are in logical pixels, and times in seconds. */
#pragma once

#include "kwin/link.h"

#include <QMarginsF>
#include <QRectF>
#include <optional>
#include <vector>

namespace Blurd
{

/* The strength of a shake, from 0 to 1. It adds up over hits, and fades at an even rate. */
class Trauma
{
  public:
    double at(double time) const;
    void add(double amount, double time);

  private:
    double m_zeroAt = 0;
};

/* Where a window was drawn, and the bounds that it was clipped to. */
struct Placement {
    QRectF box, clip;
};

/* The placements of one window on one screen. A slide draws the wallpaper twice in a frame. */
class Track
{
  public:
    /* Records a placement of a window of this size. Returns the matching placement of the last
     * frame, unless the window is new, was resized, or jumped. */
    std::optional<Placement> follow(const Placement &now, const QSizeF &size, const QRectF &screen);
    void endFrame();

  private:
    std::vector<Placement> m_before, m_now;
    QSizeF m_size;
};

/* What happens to a box while the shutter is open, which is centred on the frame's time. */
struct Exposure {
    QRectF box;
    QRectF atClose; /* the box as the shutter closes; it opens as far to the other side */
    double trauma, time;

    /* `before` is the box in the last frame. Motion that would streak by less than `shortest`, or
     * by so much that it is a jump, counts as none. A shake that is as slight is dropped too. */
    static Exposure of(const QRectF &box, const QRectF &before, double shutter, double shortest,
                       double trauma, double time);

    bool isStill() const
    {
        return atClose == box && trauma == 0;
    }
    /* How far the result reaches beyond the box. */
    QMarginsF margins() const;
    /* The effects for a canvas whose corner is at `origin`, with `scale` pixels to a logical one.
     * Returns null if memory runs out. */
    Chain chain(const QPointF &origin, double scale, blurd_edge edge) const;
};

} // namespace Blurd
