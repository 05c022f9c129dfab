/* Frames in shared memory, so that the daemon reads what a decoder wrote, and an encoder what the
 * daemon wrote, with no copy between. A decoder's threads allocate from the pool too. All else is
 * for the thread that uses the connection. */
#pragma once

#include "video/libav.h"

#include <blurd.h>
#include <pthread.h>
#include <sys/queue.h>

struct pool {
    struct blurd *blurd;
    pthread_mutex_t lock;
    SLIST_HEAD(, block) blocks;
};

void pool_init(struct pool *pool, struct blurd *blurd);
/* Call it after every frame, decoder and encoder that uses the pool has been freed. */
void pool_finish(struct pool *pool);

/* Makes a decoder allocate its frames from the pool. Call it before opening the decoder. */
void pool_serve(struct pool *pool, AVCodecContext *decoder);

/* Gives memory to a frame that has a size, and a format that blurd has too. Returns FFmpeg's code.
 */
int pool_allocate(struct pool *pool, AVFrame *frame);

/* Returns a buffer of the frame's pixels, for the caller to destroy. The memory is not reused until
 * the buffer is idle. A frame that is not in the pool is first copied into it. */
struct blurd_buffer *pool_share(struct pool *pool, AVFrame *frame, struct blurd_error *error);
