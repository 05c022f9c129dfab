/* The effect's connection to the daemon, and each frame's allowance of time to wait for it. */
#pragma once

#include "kwin/governor.h"

#include <blurd.h>

#include <QSocketNotifier>
#include <memory>

namespace Blurd
{

template <auto destroy> struct Destroyer {
    template <typename T> void operator()(T *object) const
    {
        destroy(object);
    }
};
using Chain = std::unique_ptr<blurd_chain, Destroyer<blurd_chain_destroy>>;
using Buffer = std::unique_ptr<blurd_buffer, Destroyer<blurd_buffer_destroy>>;

/* A link connects when a frame first needs the daemon, and again after the connection is lost. */
class Link
{
  public:
    /* `time` is in seconds. The frame may wait `deadline` milliseconds for the daemon in all. */
    void beginFrame(double time, int deadline);
    /* Counts the frame if it missed its deadline, and adjusts the resolution of later ones. */
    void endFrame();

    /* The connection, or null if this frame has to do without the daemon. */
    blurd *get();
    /* The device pixels along each side that one pixel of a canvas should cover. */
    int reduction() const
    {
        return m_governor.reduction();
    }
    /* Submits the request and waits. Returns its outcome, whose code is 0 on success, or null if
     * the frame's deadline came first. */
    const blurd_error *run(const blurd_request &request);

    bool triesDmabufs() const
    {
        return m_triesDmabufs;
    }
    void giveUpDmabufs()
    {
        m_triesDmabufs = false;
    }

  private:
    static void finish(void *user, const blurd_result *result);
    bool connect();
    bool dispatch();
    void logChange(const blurd_error &error);

    /* A late request holds its buffers until the daemon answers, so no other starts while one is
     * pending. */
    bool m_pending = false;
    bool m_triesDmabufs = true;
    blurd_error m_outcome = {};
    std::unique_ptr<blurd, Destroyer<blurd_disconnect>> m_blurd;
    std::unique_ptr<QSocketNotifier> m_notifier;
    QByteArray m_lastError;

    Governor m_governor;
    uint32_t m_unreported = 0; /* missed frames that the daemon has yet to be told of */
    bool m_loggedMiss = false, m_loggedGivingUp = false;

    struct {
        double time;
        qint64 allowed, waited; /* in nanoseconds */
        bool late;              /* a request of this frame passed the deadline */
        bool missed;            /* something in this frame was drawn plainly for lack of time */
    } m_frame = {};
};

} // namespace Blurd
