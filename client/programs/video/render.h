/* Frames through the effects, and on to the writer. The daemon works on several while the caller
 * decodes and the writer encodes. Functions that fail have already said why. */
#pragma once

#include "cli/follow.h"
#include "video/keys.h"
#include "video/writer.h"

#define RENDERS_UNDER_WAY 3

struct render {
    struct renderer *renderer;
    AVFrame *frame; /* the result */
    bool is_answered, is_wanted;
};

struct renderer {
    /* These are set before it is opened. */
    struct cli *cli;
    const struct video_order *order;
    struct pool *pool;
    struct writer *writer;

    struct blurd_chain *chain; /* whose image keys are still text */
    struct blurd_queue *queue;
    struct keys keys;
    struct following following;
    double spread;        /* in seconds: how far from its time a frame shows things */
    const AVFrame *first; /* of the input; set before the first push */
    AVFrame *shape;       /* of the results, which has no size before the first */
    struct render renders[RENDERS_UNDER_WAY];
    size_t submitted, finished;
    size_t written;
};

/* It connects. Close it either way. */
bool renderer_open(struct renderer *renderer);
void renderer_close(struct renderer *renderer);

/* The frame's time counts from --start, and its tag is its pts in the output. One outside the piece
 * only serves as a neighbour. NULL follows the last, and waits for every result. */
bool renderer_push(struct renderer *renderer, const struct blurd_frame *frame);
