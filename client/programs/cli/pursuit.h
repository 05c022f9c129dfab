/* Runs the tracker before, between and after a region's keyframes, and joins the results into one
 * path. */
#pragma once

#include "cli/boxes.h"
#include "cli/film.h"

struct pursuit {
    struct screening screening; /* has already shown a frame, and so knows its size */
    const char *effect;         /* the effect's name, for messages */
    bool is_on;                 /* the effect has follow=yes */
    bool is_quiet;              /* print no note when the object is lost */
    int number;                 /* the region's number in messages, from 1 */
    double from, to;            /* the times that need regions, in seconds */
};

/* Adds a sample for every frame to `path`. Where the object is lost or meets a cut, this prints a
 * note, and the region stays where it was. A failure is left in the film's cli. */
void pursue(struct pursuit *pursuit, const struct path *keys, struct path *path);

/* From sample `first` on, widens a box that stands still briefly to cover where it goes next. Such
 * a stall is repeated frames, through which a change of rate keeps the object moving. */
void cover_stalls(struct path *path, size_t first);
