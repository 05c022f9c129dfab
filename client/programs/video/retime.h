/* From a video's own frames to frames at another rate. */
#pragma once

#include "video/pool.h"

struct retimer {
    struct pool *pool;
    const AVFrame *shape; /* of the frames */
    double fps;
    double shutter; /* in seconds; 0 takes instants */
    double gap;     /* from one of the video's frames to the next, as a rule */
    struct blurd_queue *queue;
    bool started;
    int64_t number; /* of the frame being made, whose time is that over `fps` */
    struct blurd_buffer *sum;
    double exposed; /* seconds that the sum holds */
};

/* Takes the video's next frame, or NULL after the last. */
bool retimer_push(struct retimer *retimer, const struct blurd_frame *frame,
                  struct blurd_error *error);

/* Gives the next new frame that those pushed so far complete, and otherwise one with no input. Call
 * it until then. The caller destroys the input. */
bool retimer_pull(struct retimer *retimer, struct blurd_frame *made, struct blurd_error *error);

void retimer_finish(struct retimer *retimer);
