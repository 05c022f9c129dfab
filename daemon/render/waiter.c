/* Waits for an fd or a deadline, with libuv. */
#include "render/waiter.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <unistd.h>

/* libuv would change the flags of a client's fd, and watches each only once. So it gets an epoll
 * set that holds the fd. */
struct waiter {
    uv_poll_t poll;
    uv_timer_t timer;
    int set, open_handles;
    void (*done)(void *user, bool ready);
    void *user;
};

bool fd_is_ready(int fd, short events)
{
    return poll(&(struct pollfd){.fd = fd, .events = events}, 1, 0) > 0;
}

static void on_closed(uv_handle_t *handle)
{
    struct waiter *waiter = handle->data;
    if (--waiter->open_handles > 0)
        return;
    close(waiter->set);
    free(waiter);
}

void waiter_cancel(struct waiter *waiter)
{
    uv_close((uv_handle_t *)&waiter->poll, on_closed);
    uv_close((uv_handle_t *)&waiter->timer, on_closed);
}

static void finish(struct waiter *waiter, bool ready)
{
    waiter_cancel(waiter);
    waiter->done(waiter->user, ready);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)status, (void)events;
    finish(poll->data, true);
}

static void on_deadline(uv_timer_t *timer)
{
    finish(timer->data, false);
}

struct waiter *waiter_start(uv_loop_t *loop, int fd, short events, uint64_t deadline,
                            void (*done)(void *user, bool ready), void *user, struct error *error)
{
    struct waiter *waiter = malloc(sizeof *waiter);
    int set = epoll_create1(EPOLL_CLOEXEC);
    struct epoll_event event = {.events = events == POLLIN ? EPOLLIN : EPOLLOUT};
    if (!waiter || set < 0 || epoll_ctl(set, EPOLL_CTL_ADD, fd, &event) < 0 ||
        uv_poll_init(loop, &waiter->poll, set) < 0) {
        error_set(error, ERROR_RESOURCES, "cannot wait for a fence: %s", strerror(errno));
        free(waiter);
        if (set >= 0)
            close(set);
        return NULL;
    }
    uv_timer_init(loop, &waiter->timer);
    waiter->poll.data = waiter->timer.data = waiter;
    waiter->set = set;
    waiter->open_handles = 2;
    waiter->done = done;
    waiter->user = user;
    uv_poll_start(&waiter->poll, UV_READABLE, on_ready);
    uv_timer_start(&waiter->timer, on_deadline,
                   deadline > uv_now(loop) ? deadline - uv_now(loop) : 0, 0);
    return waiter;
}
