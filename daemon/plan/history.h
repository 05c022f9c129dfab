/* The earlier inputs of one effect in a stream. */
#pragma once

#include "base/account.h"
#include "plan/plan.h"

#define HISTORY_MAX_FRAMES 64

/* Initialise it to zero, except for `discard` and `account`. */
struct history {
    struct attachment_sink *discard;
    struct account *account;
    uint64_t generation; /* the plan's generation; a GPU reset changes it, and loses the frames */
    bool linear;
    int count;  /* frames that hold a picture */
    int wanted; /* how many frames the current plan keeps; 0 if none */
    struct image *frames[HISTORY_MAX_FRAMES]; /* newest first; the one after `count` is spare */
};

/* Makes the plan keep `input`, and fills `earlier` with passes for up to `max_count` earlier
 * inputs, newest first. Returns how many. Frames of another size are forgotten. */
int history_recall(struct history *history, struct plan *plan, struct pass *input, int max_count,
                   struct pass **earlier);

/* Makes `plan` copy the frames that history_recall has given from their textures to their memory,
 * or the other way. */
void history_move(const struct history *history, struct plan *plan, bool to_pixels);

/* Call this after a plan has succeeded. A history that the plan did not use is emptied. */
void history_commit(struct history *history);
/* Call this after a plan has failed. The history stays as it was. */
void history_abandon(struct history *history);
void history_finish(struct history *history);
