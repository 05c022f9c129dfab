/* What tests of limits and faults share. */
#pragma once

#include "support/daemon.h"

/* One of the daemon's stats. */
double figure(struct blurd *blurd, const char *name);

struct blurd_buffer *square_buffer(struct blurd *blurd, int side);
/* In place, on a new square buffer. */
bool render_square(struct blurd *blurd, int side, const char *effect, struct blurd_error *error);

struct outcomes {
    int done, codes[BLURD_ERROR_TIMEOUT + 1];
    char last_message[512];
};

/* A callback whose `user` is the struct above. */
void count_outcome(void *user, const struct blurd_result *result);
void await_outcomes(struct blurd *blurd, const struct outcomes *outcomes, int count);
