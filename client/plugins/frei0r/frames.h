/* The recent frames of all instances of a filter, among which each finds the one before its own.
 *
 * MLT makes an instance for each of its threads, so the frame before may have gone to another
 * instance, and may not have come yet. Nor does it say which instances work on one clip. Those
 * whose frames turn out to follow each other are taken to, and form a family. Times are as the host
 * counts them. Every function may be called on any thread. */
#pragma once

#include <blurd.h>
#include <pthread.h>
#include <sys/queue.h>

struct frame {
    TAILQ_ENTRY(frame) link;
    struct blurd_buffer *pixels; /* NULL until it is filled */
    uint32_t width, height;
    double time;
    int family, place;
    int users;          /* instances whose current or previous frame it is */
    bool has_successor; /* some frame has found it */
};

/* An instance, as far as its frames go. */
struct viewer {
    LIST_ENTRY(viewer) link;
    uint32_t width, height;
    pthread_t thread; /* that last gave it a frame */
    int family;
    int place; /* how many instances had its first frame before it, as where a clip has the filter
                  twice */
    int seen;  /* frames, up to a few */
    bool is_busy; /* between viewer_begin and viewer_end */
    double step;  /* from one frame of the clip to the next, or 0 while that is not known */
    struct frame *current, *previous; /* each may be NULL */
    double steps_back; /* to the previous frame: more than 1 if the host dropped some */
};

void viewer_init(struct viewer *viewer, uint32_t width, uint32_t height);
void viewer_finish(struct viewer *viewer);

/* Makes viewer->current a frame at this time, with these pixels. Returns false if memory runs out.
 */
bool viewer_begin(struct viewer *viewer, double time, const uint32_t *pixels,
                  struct blurd_error *error);
/* Sets viewer->previous, which may take a wait for another thread. */
void viewer_find_previous(struct viewer *viewer);
void viewer_end(struct viewer *viewer);
