/* Connects to the daemon, and waits for it no longer than a frame's deadline. */
#include "weston/link.h"

#include <math.h>
#include <poll.h>
#include <string.h>
#include <time.h>

double link_now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void link_wake(struct link *link, int delay_ms)
{
    double time = link_now() + delay_ms / 1e3;
    if (link->wakes_at > 0 && link->wakes_at <= time)
        return;
    link->wakes_at = time;
    wl_event_source_timer_update(link->waker, delay_ms);
}

void link_complain(struct link *link, const struct blurd_error *error)
{
    size_t kept = sizeof link->complaints / sizeof *link->complaints;
    for (size_t i = 0; i < kept; i++) {
        if (strcmp(error->message, link->complaints[i].message) == 0)
            return;
    }
    weston_log("blurd: %s\n", error->message);
    link->complaints[link->complaint_count++ % kept] = *error;
}

static int on_wake(void *data)
{
    struct link *link = data;
    link->wakes_at = 0;
    weston_compositor_schedule_repaint(link->compositor);
    return 0;
}

static int on_readable(int fd, uint32_t mask, void *data)
{
    (void)fd, (void)mask;
    struct link *link = data;
    if (!blurd_dispatch(link->blurd, NULL))
        wl_event_source_fd_update(link->readable, 0);
    return 0;
}

bool link_init(struct link *link, struct weston_compositor *compositor, int deadline_ms)
{
    struct wl_event_loop *loop = wl_display_get_event_loop(compositor->wl_display);
    struct blurd_options options = {sizeof options, .timeout_ms = deadline_ms, .nonblocking = true};
    *link = (struct link){compositor, blurd_create(&options, NULL), .deadline_ms = deadline_ms};
    if (!link->blurd)
        return false;
    link->readable = wl_event_loop_add_fd(loop, blurd_fd(link->blurd), 0, on_readable, link);
    link->waker = wl_event_loop_add_timer(loop, on_wake, link);
    return link->readable && link->waker;
}

void link_finish(struct link *link)
{
    if (link->readable)
        wl_event_source_remove(link->readable);
    blurd_disconnect(link->blurd);
    if (link->waker)
        wl_event_source_remove(link->waker);
}

void link_begin_frame(struct link *link)
{
    link->give_up = link_now() + link->deadline_ms / 1e3;
}

bool link_is_free(struct link *link)
{
    struct blurd_error error;
    if (!blurd_keep_connected(link->blurd, &error)) {
        link_complain(link, &error);
        link_wake(link, LINK_RETRY_MS);
        return false;
    }
    wl_event_source_fd_update(link->readable, WL_EVENT_READABLE);
    return !link->is_busy;
}

static void on_answer(void *user, const struct blurd_result *result)
{
    struct link *link = user;
    link->is_busy = false;
    if (result->error)
        link_complain(link, result->error);
    else if (link->missed_frames)
        blurd_report_missed_frames(link->blurd, link->missed_frames);
    link->missed_frames = 0;
    if (link->callback)
        link->callback(link->user, result);
    /* Repaint to show a late result, or to retry a failure. An invalid request would only fail
     * again. */
    if (!result->error ? !link->is_waiting : result->error->code != BLURD_ERROR_INVALID)
        link_wake(link, result->error ? LINK_RETRY_MS : 1);
}

void link_run(struct link *link, const struct blurd_request *request, blurd_callback *callback,
              void *user)
{
    struct blurd_error error;
    link->callback = callback;
    link->user = user;
    link->is_busy = link->is_waiting = true;
    if (!blurd_submit(link->blurd, request, on_answer, link, &error))
        on_answer(link, &(struct blurd_result){&error, .release_fence = -1});
    while (blurd_dispatch(link->blurd, NULL) && link->is_busy && link_now() < link->give_up)
        poll(&(struct pollfd){blurd_fd(link->blurd), POLLIN, 0}, 1,
             (int)ceil(fmax(link->give_up - link_now(), 0) * 1e3));
    link->is_waiting = false;
}

void link_forget(struct link *link, const void *user)
{
    if (link->user == user)
        link->callback = NULL;
}

void link_note_missed_frame(struct link *link)
{
    link->missed_frames += link->is_busy;
}
