/* The earlier inputs of one effect in a stream. */
#pragma once

#include "base/account.h"
#include "plan/plan.h"

#define HISTORY_MOST_FRAMES 64

/* Starts out zeroed, but for `discard` and `account`. */
struct history {
    struct attachment_sink *discard;
    struct account *account;
    uint64_t generation; /* a reset GPU has lost the frames */
    bool linear;
    int count;                                 /* frames that hold a picture */
    int wanted;                                /* by the plan under way; 0 if it keeps nothing */
    struct image *frames[HISTORY_MOST_FRAMES]; /* newest first; the one after `count` is spare */
};

/* Makes the plan keep `input`, and gives passes for up to `most` earlier inputs, newest first.
 * Returns how many. Those of another size are forgotten. */
int history_recall(struct history *history, struct plan *plan, struct pass *input, int most,
                   struct pass **earlier);

/* Makes `plan` copy the frames that history_recall has given from their textures to their pixels,
 * or the other way. */
void history_move(const struct history *history, struct plan *plan, bool to_pixels);

/* After a plan has run to its end. A history that it did not use is emptied. */
void history_commit(struct history *history);
/* After a plan has failed: the history is as it was. */
void history_abandon(struct history *history);
void history_finish(struct history *history);
