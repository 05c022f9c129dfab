/* Adds up what the GPU spends on stretches of commands, by its own clock. */
#pragma once

#include <GLES3/gl3.h>
#include <stdbool.h>
#include <stdint.h>

#define TIMER_QUERIES 64

/* Starts out zeroed, but for `available`. */
struct gl_timer {
    bool available;
    bool is_running;
    int count;
    GLuint queries[TIMER_QUERIES];
    uint64_t earlier; /* what queries that have been read came to */
};

/* Starting a timer that runs does nothing, and nor does stopping one that does not. */
void gl_timer_start(struct gl_timer *timer);
void gl_timer_stop(struct gl_timer *timer);
/* In nanoseconds, or 0 if the clock was disturbed. It waits for the GPU. */
uint64_t gl_timer_read(struct gl_timer *timer);
void gl_timer_finish(struct gl_timer *timer);
