/* Adds up what the GPU spends on stretches of commands, by its own clock. */
#pragma once

#include <GLES3/gl3.h>
#include <stdbool.h>
#include <stdint.h>

#define TIMER_QUERIES 64

/* Initialise it to zero, except for `available`. */
struct gl_timer {
    bool available;
    bool is_running;
    int count;
    GLuint queries[TIMER_QUERIES];
    uint64_t earlier; /* nanoseconds of the queries that have been read */
};

/* Starting a running timer does nothing, and nor does stopping a stopped one. */
void gl_timer_start(struct gl_timer *timer);
void gl_timer_stop(struct gl_timer *timer);
/* Waits for the GPU, and returns the total in nanoseconds, or 0 if the clock was disturbed. */
uint64_t gl_timer_read(struct gl_timer *timer);
void gl_timer_finish(struct gl_timer *timer);
