/* Cuts drawing into pieces of a few milliseconds, by how long earlier pieces took. So others get
 * their turn, and a slow GPU never meets its driver's timeout. */
#pragma once

#include "image/rect.h"

#include <GLES3/gl3.h>

/* Bounds on a cost, in samples. They differ where the cost depends on the pixels. */
struct cost {
    double min, max;
};

/* Drawing that has been given to the driver. */
struct batch {
    GLsync fence; /* NULL while the batch is being recorded */
    struct cost drawn;
    uint64_t start, recording_nanoseconds;
};

struct pace {
    double sample_nanoseconds;    /* the running estimate of one sample's time */
    double confirmed_nanoseconds; /* that estimate without a rise that only one batch has shown */
    uint64_t piece_start;
    struct batch recording, in_flight;
    uint64_t last_completion; /* when the last batch that had to be waited for ended */
};

void pace_init(struct pace *pace);
void pace_finish(struct pace *pace);
void pace_begin_piece(struct pace *pace);
bool pace_piece_is_over(const struct pace *pace);
/* Hands the GPU what has been drawn, and waits for the batch before that, so that the GPU always
 * has one to work on and never more than two. */
void pace_submit(struct pace *pace);
/* Waits for all that has been drawn. */
void pace_settle(struct pace *pace);
/* Tells the pace that the time since `start` went to something other than drawing. */
void pace_excuse(struct pace *pace, uint64_t start);

/* Returns the next part of `rect` to draw, in whole squares of side `step`. `done` counts the
 * pixels so far, and `pixel` is the cost of one. */
struct rect pace_cut(struct pace *pace, struct rect rect, int step, int64_t *done,
                     struct cost pixel);
/* Like pace_cut, for an upload or a readback. */
struct rect pace_cut_transfer(struct rect rect, int64_t *done, int pixel_size);
