/* The connection to the daemon. It has one request at a time, which a frame waits for only until
 * its deadline. A late request goes on, and is shown when it is done. */
#pragma once

#include <blurd.h>
#include <libweston/libweston.h>

/* How long to wait before trying again what has failed. */
#define LINK_RETRY_MS 1000

struct link {
    struct weston_compositor *compositor;
    struct blurd *blurd;
    struct wl_event_source *readable, *waker;
    int deadline_ms;
    double give_up;  /* when this frame stops waiting, by link_now */
    double wakes_at; /* when the timer for link_wake fires, or 0 */
    bool is_busy, is_waiting;
    /* Receives the request's result. It is NULL after link_forget. */
    blurd_callback *callback;
    void *user;
    bool refuses_dmabufs;
    uint32_t missed_frames; /* not yet reported to the daemon */
    /* The latest errors that were logged, as a ring. */
    struct blurd_error complaints[8];
    size_t complaint_count;
};

/* The monotonic clock, in seconds. */
double link_now(void);

bool link_init(struct link *link, struct weston_compositor *compositor, int deadline_ms);
void link_finish(struct link *link);

void link_begin_frame(struct link *link);
/* Whether a request can be made in this frame. If not, the outputs are repainted once one may be.
 */
bool link_is_free(struct link *link);
/* Submits a request, and waits until the frame's deadline. The callback is called before this
 * returns, unless the daemon is late. */
void link_run(struct link *link, const struct blurd_request *request, blurd_callback *callback,
              void *user);
void link_forget(struct link *link, const void *user);
void link_note_missed_frame(struct link *link);

/* Schedules a repaint of every output, which costs nothing where nothing is damaged. */
void link_wake(struct link *link, int delay_ms);
/* Logs an error, unless it is one of the last few. */
void link_complain(struct link *link, const struct blurd_error *error);
