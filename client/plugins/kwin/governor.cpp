/* Lowers the resolution after late frames, and raises it after easy ones. */
#include "kwin/governor.h"

#include <algorithm>

namespace Blurd
{

/* Beyond a quarter of the resolution, a streak looks worse than no blur. */
constexpr int maxReduction = 4;
/* One or two late frames may only be the daemon compiling a shader. */
constexpr double lateFramesTolerated = 2;
/* Taken off the lateness by each punctual frame. Blur flickers noticeably once more than one frame
 * in ten goes without. */
constexpr double forgivenPerFrame = 0.1;
/* A frame is easy under this share of its deadline: the next resolution has four times the pixels,
 * and should still leave a third to spare. */
constexpr double easyShare = 1.0 / 6;
constexpr int easyFramesToRecover = 30;
/* How long the effect rests once even the lowest resolution is late. */
constexpr double pauseSeconds = 5;

void Governor::noteLate(double time)
{
    m_easyFrames = 0;
    if (++m_lateness <= lateFramesTolerated)
        return;
    m_lateness = 0;
    if (m_reduction < maxReduction)
        m_reduction *= 2;
    else
        m_resumeAt = time + pauseSeconds;
}

void Governor::noteOnTime(double share)
{
    m_lateness = std::max(m_lateness - forgivenPerFrame, 0.0);
    m_easyFrames = share < easyShare && m_reduction > 1 ? m_easyFrames + 1 : 0;
    if (m_easyFrames == easyFramesToRecover) {
        m_reduction /= 2;
        m_easyFrames = 0;
    }
}

} // namespace Blurd
