/* The images that effects' keys name, each at a video's time. One may be a still picture, numbered
 * frames, or a video of its own. The last two begin with the input, and hold their last frame. */
#pragma once

#include "cli/frame_files.h"
#include "video/pool.h"

struct keys {
    struct cli *cli;
    struct pool *pool;
    double rate;  /* of numbered frames: the input's */
    double clock; /* of the frame being loaded */
    struct frame_files files;
    SLIST_HEAD(, source) sources;
};

/* A copy of the chain, with images in place of their names. The clock must not go back. A failure
 * has been reported. */
struct blurd_chain *keys_load(struct keys *keys, const struct blurd_chain *chain, double clock);
void keys_finish(struct keys *keys);
