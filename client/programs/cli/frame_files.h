/* The files of numbered frames. One that several frames or keys name is opened once, and so the
 * daemon decodes it once. */
#pragma once

#include "cli/chain.h"

#include <sys/queue.h>

struct frame_files {
    struct cli *cli;
    int number; /* the number of the frame being loaded */
    SLIST_HEAD(, open_file) open;
};

/* A blurd_loader, for a name that may hold the frame's number. */
struct blurd_buffer *frame_files_load(void *user, const char *text, struct blurd_error *error);

/* Closes the files that have not been loaded since the last call. */
void frame_files_sweep(struct frame_files *files);
void frame_files_finish(struct frame_files *files);
