/* A pool of memfd blocks that serve as both AVFrames and blurd buffers. */
#include "video/pool.h"

#include "video/pixels.h"

#include <fcntl.h>
#include <libavutil/imgutils.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

/* In pixels, so that the rows of subsampled planes are aligned for AVX-512 too. */
#define ROW_ALIGNMENT 128
/* Decoders read and write a little past a plane. */
#define PLANE_PADDING 256
/* The daemon counts what it has mapped against the client, so idle buffers past this total are
 * released. */
#define MAX_SHARED_BYTES ((size_t)384 << 20)

struct block {
    SLIST_ENTRY(block) link;
    int fd;
    uint8_t *memory;
    size_t size;
    atomic_bool has_frame;       /* an AVFrame still uses the memory */
    bool is_lent;                /* `buffer` was in use at the last sweep */
    struct blurd_buffer *buffer; /* the block as the daemon knows it, or NULL */
};

void pool_init(struct pool *pool, struct blurd *blurd)
{
    *pool = (struct pool){blurd, .lock = PTHREAD_MUTEX_INITIALIZER};
}

static void destroy_block(struct block *block)
{
    blurd_buffer_destroy(block->buffer);
    if (block->memory != MAP_FAILED)
        munmap(block->memory, block->size);
    close(block->fd);
    free(block);
}

void pool_finish(struct pool *pool)
{
    for (struct block *block; (block = SLIST_FIRST(&pool->blocks));) {
        SLIST_REMOVE_HEAD(&pool->blocks, link);
        destroy_block(block);
    }
}

static struct block *create_block(size_t size)
{
    struct block *block = malloc(sizeof *block);
    if (!block)
        return NULL;
    *block = (struct block){.fd = memfd_create("blurd-video", MFD_CLOEXEC | MFD_ALLOW_SEALING),
                            .memory = MAP_FAILED,
                            .size = size};
    if (ftruncate(block->fd, (off_t)size) == 0 && fcntl(block->fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0)
        block->memory =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_POPULATE, block->fd, 0);
    if (block->memory != MAP_FAILED)
        return block;
    destroy_block(block);
    return NULL;
}

static void on_frame_freed(void *opaque, uint8_t *data)
{
    (void)data;
    ((struct block *)opaque)->has_frame = false;
}

static AVBufferRef *take_block(struct pool *pool, size_t size)
{
    pthread_mutex_lock(&pool->lock);
    struct block *block = SLIST_FIRST(&pool->blocks);
    while (block && (block->size != size || block->has_frame || block->is_lent))
        block = SLIST_NEXT(block, link);
    if (!block && (block = create_block(size)))
        SLIST_INSERT_HEAD(&pool->blocks, block, link);
    AVBufferRef *taken =
        block ? av_buffer_create(block->memory, size, on_frame_freed, block, 0) : NULL;
    if (taken)
        block->has_frame = true;
    pthread_mutex_unlock(&pool->lock);
    return taken;
}

static int allocate(struct pool *pool, AVFrame *frame, int width, int height)
{
    ptrdiff_t strides[4];
    size_t sizes[4], offsets[4], total = 0;
    int status =
        av_image_fill_linesizes(frame->linesize, frame->format, FFALIGN(width, ROW_ALIGNMENT));
    for (int i = 0; i < 4; i++)
        strides[i] = frame->linesize[i];
    if (status < 0 ||
        (status = av_image_fill_plane_sizes(sizes, frame->format, height, strides)) < 0)
        return status;
    for (int i = 0; i < 4; i++) {
        offsets[i] = total;
        total += sizes[i] + PLANE_PADDING;
    }
    if (!(frame->buf[0] = take_block(pool, total)))
        return AVERROR(ENOMEM);
    for (int i = 0; i < 4; i++)
        frame->data[i] = sizes[i] ? frame->buf[0]->data + offsets[i] : NULL;
    frame->extended_data = frame->data;
    return 0;
}

static int allocate_for_decoder(AVCodecContext *decoder, AVFrame *frame, int flags)
{
    if (!blurd_format_of(frame->format))
        return avcodec_default_get_buffer2(decoder, frame, flags);
    int width = frame->width, height = frame->height, alignments[AV_NUM_DATA_POINTERS];
    avcodec_align_dimensions2(decoder, &width, &height, alignments);
    return allocate(decoder->opaque, frame, width, height);
}

void pool_serve(struct pool *pool, AVCodecContext *decoder)
{
    if (!(decoder->codec->capabilities & AV_CODEC_CAP_DR1))
        return;
    decoder->opaque = pool;
    decoder->get_buffer2 = allocate_for_decoder;
    allow_threaded_allocation(decoder);
}

/* Marks the blocks whose buffers have turned idle as free for other frames, and lends the frame's
 * own block. Returns that block, or NULL. */
static struct block *sweep(struct pool *pool, const AVFrame *frame)
{
    struct block *own = NULL, *block;
    size_t shared = 0;
    pthread_mutex_lock(&pool->lock);
    SLIST_FOREACH(block, &pool->blocks, link)
    {
        block->is_lent = block->buffer && !blurd_buffer_is_idle(block->buffer);
        if (frame->buf[0] && frame->buf[0]->data == block->memory && frame->linesize[0] > 0) {
            own = block;
            own->is_lent = true;
        } else if (block->buffer && !block->is_lent && (shared += block->size) > MAX_SHARED_BYTES) {
            blurd_buffer_destroy(block->buffer);
            block->buffer = NULL;
        }
    }
    pthread_mutex_unlock(&pool->lock);
    return own;
}

int pool_allocate(struct pool *pool, AVFrame *frame)
{
    sweep(pool, frame);
    return allocate(pool, frame, frame->width, frame->height);
}

static bool move_in(struct pool *pool, AVFrame *frame)
{
    AVFrame *copy = av_frame_alloc();
    if (copy)
        copy_shape(copy, frame);
    bool done = copy && pool_allocate(pool, copy) >= 0 && av_frame_copy(copy, frame) >= 0 &&
                av_frame_copy_props(copy, frame) >= 0;
    if (done) {
        av_frame_unref(frame);
        av_frame_move_ref(frame, copy);
    }
    av_frame_free(&copy);
    return done;
}

static bool are_equal(const struct blurd_layout *a, const struct blurd_layout *b)
{
    bool equal = a->width == b->width && a->height == b->height && a->format == b->format &&
                 a->alpha == b->alpha && a->stride == b->stride && a->offset == b->offset &&
                 memcmp(&a->colour, &b->colour, sizeof a->colour) == 0;
    for (size_t i = 0; i < FF_ARRAY_ELEMS(a->more_planes); i++)
        equal &= a->more_planes[i].offset == b->more_planes[i].offset;
    return equal;
}

struct blurd_buffer *pool_share(struct pool *pool, AVFrame *frame, struct blurd_error *error)
{
    struct block *block = sweep(pool, frame);
    if (!block && (!move_in(pool, frame) || !(block = sweep(pool, frame)))) {
        *error = (struct blurd_error){BLURD_ERROR_RESOURCES, "there is no memory for a frame"};
        return NULL;
    }
    struct blurd_layout layout = layout_of(frame, block->memory);
    if (!block->buffer || !are_equal(blurd_buffer_layout(block->buffer), &layout)) {
        blurd_buffer_destroy(block->buffer);
        block->buffer = blurd_buffer_import(pool->blurd, block->fd, &layout, error);
    }
    return block->buffer ? blurd_buffer_retain(block->buffer) : NULL;
}
