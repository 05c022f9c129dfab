/* From a video's own frames to frames at other times. */
#pragma once

#include "cli/video.h"
#include "video/keys.h"
#include "video/repeats.h"

#include <libavutil/fifo.h>

/* At the longest shutter of 4 frames, so many exposures are open at once. */
#define MOST_EXPOSURES 6

/* A frame that is being exposed. */
struct exposure {
    struct blurd_buffer *sum; /* the mean of its light so far, or NULL */
    double weight;            /* that the sum holds */
};

struct retimer {
    /* These are set before the first push. Times are the input's. */
    struct pool *pool;
    const struct video_order *order;
    const AVFrame *shape; /* of the frames */
    double fps;           /* or 0, to make frames at the times that retimer_want is told */
    double shutter;       /* in seconds; 0 takes instants */
    double gap;           /* from one of the video's frames to the next, as a rule */
    struct keys keys;     /* for the mask */
    bool (*give)(void *user, const struct blurd_frame *frame);
    void *user;

    /* The frame before the current one, that, and the two after it. Any may have no pixels. */
    struct source_frame window[4];
    struct blurd_buffer *pairs[3]; /* between those, once they have been estimated */
    AVFifo *wanted;                /* of struct blurd_frame */
    int64_t number;                /* of the next frame to give, whose time is that over `fps` */
    struct exposure exposures[MOST_EXPOSURES]; /* from that frame on */
    /* Buffers that are used again once they are idle. */
    struct blurd_buffer *spare_sums[MOST_EXPOSURES + 3], *spare_pairs[4];
};

/* Asks for a frame with this one's number, time and tag. */
void retimer_want(struct retimer *retimer, const struct blurd_frame *frame);

/* A source_taker. If `give` fails, it fails with no error of its own. */
bool retimer_push(void *user, const struct source_frame *frame, struct blurd_error *error);

void retimer_finish(struct retimer *retimer);
