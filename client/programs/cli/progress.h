/* A long job's progress, on stderr: one line that is redrawn on a terminal, or a line now and then
 * in a log. */
#pragma once

#include <stddef.h>

struct progress {
    size_t total; /* 0 if it is not known */
    double start_ms, shown_ms;
};

void progress_begin(struct progress *progress, size_t total);
void progress_show(struct progress *progress, size_t done);
