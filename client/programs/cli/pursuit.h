/* Follows a region's thing before, between and after its keyframes. */
#pragma once

#include "cli/boxes.h"
#include "cli/film.h"

struct pursuit {
    struct screening screening; /* which has shown a frame, and so knows its size */
    const char *effect;         /* its name, for messages */
    bool is_on;                 /* the effect has follow=yes */
    bool is_quiet;              /* a thing that is lost is not worth a note */
    int number;                 /* of the region, from 1 */
    double from, to;            /* the times that matter */
};

/* Adds a sample for every frame to `path`. Where the thing is lost or meets a cut, this says so,
 * and the region stays where it was. A failure is in the film's cli. */
void pursue(struct pursuit *pursuit, const struct path *keys, struct path *path);

/* A change of rate moves a thing on through repeated frames. So from that sample on, a box that
 * stands still briefly is made to reach ahead. */
void cover_stalls(struct path *path, size_t first);
