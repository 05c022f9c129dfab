/* Changes a video's rate: makes frames at other times, as instants or as exposures. */
#pragma once

#include "cli/video.h"
#include "video/keys.h"
#include "video/repeats.h"

#include <libavutil/fifo.h>

/* How many exposures can be open at once, at the longest shutter of 4 frames. */
#define MAX_EXPOSURES 6

/* A frame that is being exposed. */
struct exposure {
    struct blurd_buffer *sum; /* the mean of its light so far, or NULL */
    double weight;            /* the weight of the light in `sum` */
};

struct retimer {
    /* The caller sets these before the first push. Times are the input's, in seconds. */
    struct pool *pool;
    const struct video_order *order;
    const AVFrame *shape; /* a model of the frames' size and format */
    /* Frames to make for each second of the input; 0 for the times given to retimer_want. */
    double fps;
    double shutter;   /* in seconds; 0 takes instants */
    double gap;       /* the nominal time between two of the input's frames */
    struct keys keys; /* loads the mask */
    bool (*give)(void *user, const struct blurd_frame *frame);
    void *user;

    /* The previous frame, the current one, and the two after it. Any may have no pixels. */
    struct source_frame window[4];
    struct blurd_buffer *pairs[3]; /* the flow from each of those to the next, once estimated */
    AVFifo *wanted;                /* a FIFO of the struct blurd_frame given to retimer_want */
    int64_t number;                /* the next frame to give, whose time is this over `fps` */
    struct exposure exposures[MAX_EXPOSURES]; /* for frame `number` and those after it */
    /* Buffers that are used again once they are idle. */
    struct blurd_buffer *spare_sums[MAX_EXPOSURES + 3], *spare_pairs[4];
};

/* Asks for a frame with this one's number, time and tag. */
void retimer_want(struct retimer *retimer, const struct blurd_frame *frame);

/* A source_taker, whose `user` is the retimer. If `give` fails, this fails without setting
 * `error`. */
bool retimer_push(void *user, const struct source_frame *frame, struct blurd_error *error);

void retimer_finish(struct retimer *retimer);
