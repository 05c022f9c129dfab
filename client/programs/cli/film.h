/* Frames that can be read again and again, from any time on, as a region that follows its thing
 * needs them. Functions that fail have already said why. */
#pragma once

#include "cli/chain.h"

/* Is given a frame at its time. Returns whether it wants another. */
typedef bool film_viewer(void *user, struct blurd_buffer *frame, double time);

struct film {
    struct cli *cli;
    double rate; /* frames a second, as a rule */
    /* Shows the frames in order, from the one that is showing at `from` or an earlier one. A
     * failure is in cli->status. */
    void (*play)(void *user, double from, film_viewer *view, void *viewer);
    void *user;
};

/* Frames in RGBA8, small enough to keep a few dozen. */
struct screening {
    const struct film *film;
    struct blurd_chain *chain; /* what is done to each frame before it is shrunk */
    double width, height;      /* of what that gives; 0 until a frame has been shown */
    double scale;              /* of the frames that are shown, to those */
};

/* Shows the frame that is nearest to `from`, and those after it or before it, until the viewer or
 * the film ends. */
bool screening_show(struct screening *screening, double from, bool backward, film_viewer *view,
                    void *viewer);
