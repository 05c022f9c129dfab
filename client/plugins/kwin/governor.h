/* Chooses the resolution that the effect works at, from how long the daemon took over past frames.
 * It has no clock of its own: times are in seconds, on the caller's. */
#pragma once

namespace Blurd
{

class Governor
{
  public:
    /* How many device pixels along each side make one of the canvas: 1, 2 or 4. */
    int reduction() const
    {
        return m_reduction;
    }
    /* Whether even the lowest resolution was late so often that nothing is tried for now. */
    bool hasGivenUp(double time) const
    {
        return time < m_resumeAt;
    }

    /* A frame waited for the daemon in vain. */
    void noteLate(double time);
    /* A frame got all its results, after waiting for this share of its deadline. */
    void noteOnTime(double share);

  private:
    int m_reduction = 1;
    double m_lateness = 0; /* the count of recent late frames, which punctual ones wear down */
    int m_easyFrames = 0; /* in a row, that would have been on time at the next higher resolution */
    double m_resumeAt = 0;
};

} // namespace Blurd
