/* Takes the repeated frames out of a video, and gives the others the times at which they were
 * really made. A game that lags skips what it did not draw, so the frames around a repeat keep
 * their times. A film of 24 frames a second in 30 skips nothing, so its frames are spaced evenly
 * again. */
#pragma once

#include "cli/cli.h"

/* In seconds: a picture that stays for longer really stands still. */
#define MAX_LAG 0.3
#define MAX_REPEATS 32
/* A repeat's time is spread over this many frames on either side. */
#define EVENED_FRAMES 3

struct source_frame {
    struct blurd_buffer *pixels;
    double time;
    bool is_unchanged; /* so like the frame before it that a blend of the two leaves no step */
};

/* Receives each frame that is kept, and then NULL. It has to retain the pixels if it keeps them. */
typedef bool source_taker(void *user, const struct source_frame *frame, struct blurd_error *error);

struct candidate {
    struct source_frame frame;
    struct blurd_buffer *thumbnail;
    double change; /* the difference from the frame before: see compare_thumbnails */
    double idle;   /* the seconds that repeats have added to the video up to this frame */
};

struct repeats {
    /* The caller sets these before the first push. */
    struct blurd *blurd;
    double gap; /* the nominal time between two frames, in seconds */
    bool keeps_repeats;
    source_taker *take;
    void *user;

    /* The latest frames that are kept, the newest last. Those from index `given` on have yet to go
     * to `take`. */
    struct candidate kept[2 * EVENED_FRAMES + 2];
    int kept_count, given;
    int last_steps; /* how many frames' worth of motion lie between the newest two kept frames */
    /* The frames since the newest kept one, which may be repeats. */
    struct candidate suspects[MAX_REPEATS];
    int suspect_count;
};

/* Takes the video's next frame, or NULL after the last. */
bool repeats_push(struct repeats *repeats, const struct blurd_frame *frame,
                  struct blurd_error *error);
void repeats_finish(struct repeats *repeats);
