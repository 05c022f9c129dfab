/* Which frames of a sequence are finished already, by a manifest beside its outputs. */
#pragma once

#include "cli/manifest.h"
#include "cli/pattern.h"
#include "cli/stamp.h"

/* How many earlier frames one effect of a stream can keep. */
#define MAX_KEPT_FRAMES 64

struct resume {
    struct manifest manifest;
    char folder[PATH_MAX];
    const struct pattern *output;
    const int *frames;
    size_t count;
    size_t history;           /* how many earlier frames a stream of these effects can depend on */
    struct sha256_ctx recipe; /* a hash of all that is the same for every frame */
    struct stamp *sources;    /* for each frame, a stamp of its input and its keys' files */
};

/* Opens the manifest. Set `output`, `frames`, `count`, `history` and `recipe` first. `files` is an
 * argz vector of the input's pattern, and then the text of each image key; all the files that they
 * name become protected. Call resume_finish even on failure. */
bool resume_open(struct resume *resume, struct cli *cli, const char *files, size_t files_size);
void resume_finish(struct resume *resume);

/* Whether a frame's output is up to date. Here and below, `at` is an index into `frames`. */
bool resume_is_done(const struct resume *resume, size_t at);
bool resume_write(struct resume *resume, size_t at, bool has_stream,
                  const struct blurd_buffer *result, struct blurd_error *error);
