/* How far a long job has come, on stderr: one line that is redrawn, or in a log a line now and
 * then. */
#pragma once

#include <stddef.h>

struct progress {
    size_t total; /* 0 if it is not known */
    double start_ms, shown_ms;
};

void progress_begin(struct progress *progress, size_t total);
void progress_show(struct progress *progress, size_t done);
