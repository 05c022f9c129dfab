/* Tracks one object from a frame to its neighbour, forward or backward in time. Optical flow
 * carries its box, and an appearance model (likeness.h) corrects that. Where the two do not find
 * it, as while something passes in front, the box coasts, and the region grows to cover wherever
 * the object may be. */
#pragma once

#include "cli/likeness.h"

enum tracking {
    TRACKING_ON,
    TRACKING_LOST,
    TRACKING_CUT,
    TRACKING_LEFT, /* the object has left the picture */
};

struct vector {
    double x, y;
};

/* An earlier frame, which shows the background where the object is now. */
struct snapshot {
    struct blurd_buffer *picture; /* NULL until one is taken */
    struct box object;            /* where the object was in that frame */
    struct vector shift;          /* how far the background has moved since then */
};

struct tracker {
    struct blurd *blurd;
    struct blurd_buffer *picture; /* the last frame, in RGBA8 */
    double time, start_time;
    struct likeness likeness;
    /* A model of a larger box, which may hold the body that a face belongs to. */
    struct likeness context;
    struct snapshot snapshots[2]; /* the older first */
    struct box box; /* where the object is or, while it is hidden, where its speed would take it */
    /* Where optical flow has taken the box; differs from `box` only while hidden. */
    struct box carried;
    /* Pixels a second, in the direction of tracking, relative to the surroundings. */
    struct vector speed;
    bool has_speed;
    /* A running mean of the misfit; the colour share at the keyframe. */
    double usual_misfit, first_share;
    double sure_time; /* when the object was last seen for sure */
    bool was_at_edge; /* the object was near the picture's edge at sure_time */
    bool is_past_cut; /* there has been a cut or a flash since sure_time */
    enum tracking state;
};

/* Starts tracking what is in `box`. The tracker retains each picture that it is given. */
void tracker_init(struct tracker *tracker, struct blurd *blurd, struct blurd_buffer *picture,
                  double time, struct box box);
void tracker_finish(struct tracker *tracker);

/* Moves on to the neighbouring frame, and sets `state`. Fails only if the daemon does. */
bool tracker_step(struct tracker *tracker, struct blurd_buffer *picture, double time,
                  struct blurd_error *error);

/* The region that should surely hold the object in the last frame, margins included. */
struct box tracker_region(const struct tracker *tracker);
