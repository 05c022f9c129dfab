/* The images that effects' keys name, each at a video's time. An image may be a still picture,
 * numbered frames, or a video of its own. The last two begin with the input, and hold their last
 * frame. */
#pragma once

#include "cli/frame_files.h"
#include "video/pool.h"

struct keys {
    struct cli *cli;
    struct pool *pool;
    double rate;  /* the rate at which numbered frames play, which is the input's */
    double clock; /* the time of the frame being loaded */
    struct frame_files files;
    SLIST_HEAD(, source) sources;
};

/* Returns a copy of the chain, with images in place of their names, for the caller to destroy. The
 * clock must not go back between calls. A failure has been reported. */
struct blurd_chain *keys_load(struct keys *keys, const struct blurd_chain *chain, double clock);
void keys_finish(struct keys *keys);
