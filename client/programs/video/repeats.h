/* Takes the repeated frames out of a video, and gives the others the times at which they were
 * really made. A game that lags skips what it did not draw, so the frames around a repeat keep
 * their times. A film of 24 frames a second in 30 skips nothing, so its frames are spaced evenly
 * again. */
#pragma once

#include "cli/cli.h"

/* In seconds: a picture that stays for longer really stands still. */
#define LONGEST_LAG 0.3
#define MOST_REPEATS 32
/* The frames on either side over which a repeat's time is spread. */
#define EVENED_FRAMES 3

struct source_frame {
    struct blurd_buffer *pixels;
    double time;
    bool is_unchanged; /* so like the frame before it that a blend of the two leaves no step */
};

/* Is given each frame that stays, and then NULL. It retains the pixels if it keeps them. */
typedef bool source_taker(void *user, const struct source_frame *frame, struct blurd_error *error);

struct sighting {
    struct source_frame frame;
    struct blurd_buffer *thumbnail;
    double change; /* from the frame before it: see compare_thumbnails */
    double idle;   /* the seconds that repeats have added to the video up to this frame */
};

struct repeats {
    /* These are set before the first push. */
    struct blurd *blurd;
    double gap; /* from one of the video's frames to the next, as a rule */
    bool keeps_repeats;
    source_taker *take;
    void *user;

    /* The last frames that stay, the newest last. Those from `given` on have yet to be taken. */
    struct sighting kept[2 * EVENED_FRAMES + 2];
    int kept_count, given;
    int last_steps; /* how many frames' worth of motion lie between the newest two of those */
    /* The frames since then, which may be repeats. */
    struct sighting suspects[MOST_REPEATS];
    int suspect_count;
};

/* Takes the video's next frame, or NULL after the last. */
bool repeats_push(struct repeats *repeats, const struct blurd_frame *frame,
                  struct blurd_error *error);
void repeats_finish(struct repeats *repeats);
