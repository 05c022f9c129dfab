/* A film is a source of frames that can be replayed from any time, as tracking needs: a video or a
 * sequence of files. Functions that fail have already said why. */
#pragma once

#include "cli/chain.h"

/* Receives a frame and its time in seconds. Returns whether it wants another. */
typedef bool film_viewer(void *user, struct blurd_buffer *frame, double time);

struct film {
    struct cli *cli;
    double rate; /* nominal frames a second */
    /* Passes the frames to `view` in order, starting no later than the one that is on screen at
     * `from`. A failure is left in cli->status. */
    void (*play)(void *user, double from, film_viewer *view, void *viewer);
    void *user;
};

/* A film as the tracker sees it: in RGBA8, and shrunk enough to keep a few dozen frames. */
struct screening {
    const struct film *film;
    struct blurd_chain *chain; /* the effects that frame the picture; the shrinking is appended */
    double width, height;      /* the framed picture's size; 0 until a frame has been shown */
    double scale;              /* the size of the shown frames over the framed picture's */
};

/* Shows the frame that is nearest to `from`, and then the later or the earlier ones, until the
 * viewer declines or the film ends. */
bool screening_show(struct screening *screening, double from, bool backward, film_viewer *view,
                    void *viewer);
