/* Sends frames through the effects, and on to the writer. The daemon works on several while the
 * caller decodes and the writer encodes. Functions that fail have already said why. */
#pragma once

#include "cli/follow.h"
#include "video/keys.h"
#include "video/writer.h"

#define RENDERS_IN_FLIGHT 3

struct render {
    struct renderer *renderer;
    AVFrame *frame; /* the result */
    bool is_answered, is_wanted;
};

struct renderer {
    /* The caller sets these before renderer_open. */
    struct cli *cli;
    const struct video_order *order;
    struct pool *pool;
    struct writer *writer;

    struct blurd_chain *chain; /* its image keys are still text */
    struct blurd_queue *queue;
    struct keys keys;
    struct following following;
    double spread; /* in seconds: how far before and after its time a frame's exposure reaches */
    const AVFrame *first; /* the input's first frame; set it before the first push */
    AVFrame *shape;       /* the results' format and size; the size is 0 until the first render */
    struct render renders[RENDERS_IN_FLIGHT];
    size_t submitted, finished;
    size_t written;
};

/* Parses the effects, and connects to the daemon. Call renderer_close even on failure. */
bool renderer_open(struct renderer *renderer);
void renderer_close(struct renderer *renderer);

/* Adds a frame, whose time counts from --start and whose tag is its pts in the output. A frame
 * outside --start and --duration serves only as a neighbour. Push NULL after the last, to wait for
 * every result. */
bool renderer_push(struct renderer *renderer, const struct blurd_frame *frame);
