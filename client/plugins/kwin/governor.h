/* Chooses the resolution that the effect works at, from how long the daemon took over past frames.
 * It has no clock of its own: times are in seconds, on the caller's. */
#pragma once

namespace Blurd
{

class Governor
{
  public:
    /* The device pixels along each side of one pixel of a canvas: 1, 2 or 4. */
    int reduction() const
    {
        return m_reduction;
    }
    /* Whether even the lowest resolution was late so often that nothing is tried for now. */
    bool hasGivenUp(double time) const
    {
        return time < m_resumeAt;
    }

    /* Call this for a frame that waited for the daemon in vain. */
    void noteLate(double time);
    /* Call this for a frame that got all its results, after waiting for this share of its
     * deadline. */
    void noteOnTime(double share);

  private:
    int m_reduction = 1;
    double m_lateness = 0; /* a count of recent late frames, which decays with punctual ones */
    /* Consecutive frames that would be on time at the next higher resolution. */
    int m_easyFrames = 0;
    double m_resumeAt = 0;
};

} // namespace Blurd
