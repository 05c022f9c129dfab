/* The recent frames of all instances of a filter, among which each instance finds the frame before
 * its own.
 *
 * MLT makes an instance for each of its threads, so the frame before may have gone to another
 * instance, and may not have come yet. Nor does MLT say which instances work on one clip. Those
 * whose frames turn out to follow each other are assumed to, and form a "family".
 *
 * Times are in the host's unit. Every function may be called on any thread. */
#pragma once

#include <blurd.h>
#include <pthread.h>
#include <sys/queue.h>

struct frame {
    TAILQ_ENTRY(frame) link;
    struct blurd_buffer *pixels; /* NULL until viewer_begin has filled it */
    uint32_t width, height;
    double time;
    int family, place;
    int users;          /* how many instances have it as their current or previous frame */
    bool has_successor; /* a later frame has found it, so it may be reused */
};

/* The part of a filter's instance that keeps track of frames. */
struct viewer {
    LIST_ENTRY(viewer) link;
    uint32_t width, height;
    pthread_t thread; /* the thread that last gave it a frame */
    int family;
    /* How many instances on its thread had the same first frame before it. This tells apart two
     * uses of the filter on one clip. */
    int place;
    int seen;     /* the frames that it has had; the count stops past START_FRAMES */
    bool is_busy; /* between viewer_begin and viewer_end */
    double step;  /* the time between the clip's frames, or 0 while that is not known */
    struct frame *current, *previous; /* each may be NULL */
    double steps_back; /* steps to the previous frame: more than 1 if the host dropped some */
};

void viewer_init(struct viewer *viewer, uint32_t width, uint32_t height);
void viewer_finish(struct viewer *viewer);

/* Makes viewer->current a frame at this time, with these pixels. Returns false if memory runs out.
 */
bool viewer_begin(struct viewer *viewer, double time, const uint32_t *pixels,
                  struct blurd_error *error);
/* Sets viewer->previous, if there is such a frame. This may wait for another thread. */
void viewer_find_previous(struct viewer *viewer);
void viewer_end(struct viewer *viewer);
