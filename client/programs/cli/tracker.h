/* Follows one thing from a frame to its neighbour, forward or backward in time. Estimated motion
 * carries its box, and its likeness corrects that. Where the two do not find it, as while something
 * passes in front, it coasts, and the region grows to cover wherever it may be. */
#pragma once

#include "cli/likeness.h"

enum tracking {
    TRACKING_ON,
    TRACKING_LOST,
    TRACKING_CUT,
    TRACKING_LEFT, /* the picture */
};

struct way {
    double x, y;
};

/* An earlier frame, which shows the scenery where the thing is now. */
struct snapshot {
    struct blurd_buffer *picture; /* or NULL */
    struct box thing;             /* in that frame */
    struct way shift;             /* of the scenery since then */
};

struct tracker {
    struct blurd *blurd;
    struct blurd_buffer *picture; /* the last frame, in RGBA8 */
    double time, start_time;
    struct likeness likeness;
    struct likeness context; /* of a larger box, which may hold the body that a face belongs to */
    struct snapshot snapshots[2]; /* the older first */
    struct box box; /* where the thing is, or while that is unsure, where its speed would take it */
    struct box carried; /* while that is unsure, where the estimated motion has taken it */
    struct way speed;   /* a second, in the direction of tracking, less that of its surroundings */
    bool has_speed;
    double usual_misfit, first_share;
    double sure_time; /* when it was last seen for sure */
    bool was_at_edge; /* of the picture, at that time */
    bool is_past_cut; /* since then */
    enum tracking state;
};

/* It retains the picture. */
void tracker_init(struct tracker *tracker, struct blurd *blurd, struct blurd_buffer *picture,
                  double time, struct box box);
void tracker_finish(struct tracker *tracker);

/* Moves on to the neighbouring frame, and sets `state`. */
bool tracker_step(struct tracker *tracker, struct blurd_buffer *picture, double time,
                  struct blurd_error *error);

/* The region that surely holds the thing in the last frame. */
struct box tracker_region(const struct tracker *tracker);
