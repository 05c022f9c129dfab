/* Prints progress and the time that is left. */
#include "cli/progress.h"

#include "cli/cli.h"

#include <stdio.h>
#include <unistd.h>

/* The time between updates, on a terminal and in a log. */
#define REDRAW_MS 200
#define LOG_MS 5000

void progress_begin(struct progress *progress, size_t total)
{
    *progress = (struct progress){.total = total, .start_ms = cli_now_ms()};
}

void progress_show(struct progress *progress, size_t done)
{
    bool redraws = isatty(STDERR_FILENO), last = done == progress->total;
    double now = cli_now_ms();
    if (!last && now - progress->shown_ms < (redraws ? REDRAW_MS : LOG_MS))
        return;
    progress->shown_ms = now;
    double spent = (now - progress->start_ms) / 1000;
    bool known = done < progress->total;
    long seconds =
        (long)(0.5 + (known ? spent * (double)(progress->total - done) / (double)done : spent));
    fprintf(stderr, "%s%zu", redraws ? "\033[K" : "", done);
    if (known || last)
        fprintf(stderr, " of %zu", progress->total);
    /* The cursor returns to the start of the line, so that a message can overwrite it. */
    fprintf(stderr, " frames, %ld:%02ld:%02ld %s%c", seconds / 3600, seconds / 60 % 60,
            seconds % 60, known ? "left" : "in all", redraws && !last ? '\r' : '\n');
}
