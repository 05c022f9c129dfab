/* Connects to the daemon, and waits for it no longer than a frame's deadline. */
#include "kwin/link.h"

#include <QDebug>
#include <QElapsedTimer>
#include <poll.h>
#include <utility>

namespace Blurd
{

constexpr qint64 nanosecondsPerMillisecond = 1000000, nanosecondsPerSecond = 1000000000;

void Link::logChange(const blurd_error &error)
{
    if (error.code && m_lastError != error.message)
        qWarning("blurd: %s", error.message);
    m_lastError = error.message;
}

/* Takes the answers that have come. Returns false while there is no connection. */
bool Link::dispatch()
{
    if (!m_blurd)
        return false;
    bool connected = blurd_dispatch(m_blurd.get(), nullptr);
    m_notifier->setEnabled(connected);
    /* Hold reports back while a request is pending: at a stalled daemon they would pile up. */
    if (connected && m_unreported && !m_pending)
        blurd_report_missed_frames(m_blurd.get(), std::exchange(m_unreported, 0));
    return connected;
}

bool Link::connect()
{
    blurd_error error = {};
    blurd_options options = {};
    options.size = sizeof options;
    options.nonblocking = true;
    if (!m_blurd) {
        m_blurd.reset(blurd_create(&options, &error));
        if (!m_blurd)
            return false;
        m_notifier =
            std::make_unique<QSocketNotifier>(blurd_fd(m_blurd.get()), QSocketNotifier::Read);
        QObject::connect(m_notifier.get(), &QSocketNotifier::activated, [this] { dispatch(); });
    }
    bool connected = blurd_keep_connected(m_blurd.get(), &error);
    logChange(connected ? blurd_error{} : error);
    return connected;
}

blurd *Link::get()
{
    if (!dispatch() && !connect())
        return nullptr;
    m_frame.missed |= m_pending || m_governor.hasGivenUp(m_frame.time);
    return m_frame.missed ? nullptr : m_blurd.get();
}

void Link::finish(void *user, const blurd_result *result)
{
    auto *link = static_cast<Link *>(user);
    link->m_pending = false;
    link->m_outcome = result->error ? *result->error : blurd_error{};
}

const blurd_error *Link::run(const blurd_request &request)
{
    QElapsedTimer timer;
    timer.start();
    m_pending = blurd_submit(m_blurd.get(), &request, finish, this, &m_outcome);
    while (m_pending && dispatch() && m_pending) {
        qint64 left = m_frame.allowed - m_frame.waited - timer.nsecsElapsed();
        if (left <= 0) {
            blurd_cancel(m_blurd.get(), this);
            m_frame.late = m_frame.missed = true;
            return nullptr;
        }
        pollfd answer = {blurd_fd(m_blurd.get()), POLLIN, 0};
        timespec timeout = {left / nanosecondsPerSecond, left % nanosecondsPerSecond};
        ppoll(&answer, 1, &timeout, nullptr);
    }
    m_frame.waited += timer.nsecsElapsed();
    logChange(m_outcome);
    return &m_outcome;
}

void Link::beginFrame(double time, int deadline)
{
    m_frame = {time, deadline * nanosecondsPerMillisecond, 0, false, false};
}

void Link::endFrame()
{
    if (m_frame.late)
        m_governor.noteLate(m_frame.time);
    else if (m_frame.waited)
        m_governor.noteOnTime(double(m_frame.waited) / double(m_frame.allowed));
    if (!m_frame.missed)
        return;
    m_unreported++;
    dispatch();
    if (!std::exchange(m_loggedMiss, true))
        qWarning("blurd: a frame was drawn without blur, since the daemon took over %lld ms. If "
                 "that goes on, the effect lowers its resolution. blurctl stats counts such frames",
                 m_frame.allowed / nanosecondsPerMillisecond);
    if (m_governor.hasGivenUp(m_frame.time) && !std::exchange(m_loggedGivingUp, true))
        qWarning("blurd: the daemon is too slow even at a quarter of the resolution, so the effect "
                 "now tries only every few seconds");
}

} // namespace Blurd
