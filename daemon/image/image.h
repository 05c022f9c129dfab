/* Describes pixels in memory that someone else owns: their size, format, colour and planes. */
#pragma once

#include "base/error.h"
#include "image/rect.h"
#include "proto/planes.h"

#include <stddef.h>

#define IMAGE_MAX_SIDE 65535

enum alpha_mode {
    ALPHA_STRAIGHT,
    ALPHA_PREMULTIPLIED,
    ALPHA_OPAQUE, /* the fourth channel is ignored when read, and written as 1 */
};

/* How stored values stand for light. The values of this enum and the next two are the schema's. */
enum transfer {
    TRANSFER_SRGB, /* or a profile's own curve, which is near it */
    TRANSFER_LINEAR,
    TRANSFER_PQ,
    TRANSFER_HLG,
    TRANSFER_BT709,
};

enum matrix {
    MATRIX_BT709,
    MATRIX_BT601,
    MATRIX_BT2020,
};

enum siting {
    SITING_LEFT,
    SITING_CENTRE,
    SITING_TOP_LEFT,
};

/* How the codes of a YUV format stand for colours. */
struct yuv_coding {
    enum matrix matrix;
    bool full_range;
    enum siting siting;
};

static inline bool transfer_is_hdr(enum transfer transfer)
{
    return transfer == TRANSFER_PQ || transfer == TRANSFER_HLG;
}

/* What an executor keeps for an image from one job to the next, on its own thread. */
struct attachment {
    struct attachment *next;
    void *handle;
};

/* Passes attachments that are no longer needed to the executor's thread, which frees them. */
struct attachment_sink {
    void (*take)(struct attachment_sink *sink, struct attachment *attachment);
};

struct plane {
    size_t stride;
    unsigned char *pixels; /* may have any alignment */
    struct attachment *attachment;
    size_t offset; /* within the memory that image_place is given */
};

struct image {
    int width, height;
    enum pixel_format format;
    enum alpha_mode alpha;
    enum transfer transfer;
    struct yuv_coding yuv;
    union {
        struct plane planes[MAX_PLANES];
        /* The first plane, which is all of an image that is not YUV. */
        struct {
            size_t stride;
            unsigned char *pixels;
            struct attachment *attachment;
        };
    };
    /* The image holds a plan's own values, and only executors use it. A GPU keeps them in a
     * texture. */
    bool working;
    bool is_disparity; /* it is a depth map whose file says that more is nearer */
    bool flipped;      /* the bottom row comes first */
    /* The dma-buf behind the image, or NULL. If the image also has an attachment, the GPU uses the
     * dma-buf in place, and `pixels` may be NULL. */
    const struct dmabuf *dmabuf;
    int dmabuf_plane; /* which plane of the dma-buf this is, if image_plane made the image */
};

/* Refuses sizes past IMAGE_MAX_SIDE or the limit on pixels. `what` names the image in the
 * message. */
bool image_check_size(const char *what, int64_t width, int64_t height, struct error *error);

/* Refuses an animation whose frames together are past the limit on pixels. */
bool image_check_frames(const char *what, const struct image *frame, int count,
                        struct error *error);

/* A description with no padding between rows, and no memory yet. */
struct image image_packed(int width, int height, enum pixel_format format, enum alpha_mode alpha);

/* The bytes from the first pixel to the end of the last. */
size_t image_extent(const struct image *image);

/* Points each plane at its offset in `memory`, which may be NULL. */
void image_place(struct image *image, unsigned char *memory);

static inline bool image_is_yuv(const struct image *image)
{
    return format_info(image->format)->yuv;
}

static inline struct plane_shape image_plane_shape(const struct image *image, int plane)
{
    return plane_shape(image->format, (uint64_t)image->width, (uint64_t)image->height, plane);
}

/* One plane of a YUV image, as an image of bytes that no curve or alpha applies to. */
struct image image_plane(const struct image *image, int plane);

/* The smallest rectangle around `rect` that shares no chroma with the pixels outside it. */
struct rect image_align_to_chroma(const struct image *image, struct rect rect);

/* A YUV channel's codes for black and for white, as fractions of the largest code. For chroma they
 * stand for grey, and for a difference of 1 from grey. */
struct levels {
    double zero, one;
};

struct levels image_levels(const struct image *image, int channel);

/* Reads one pixel's stored values, with 1 for full scale; YUV gives its luma as grey. It is slow,
 * and meant for a few pixels. */
void image_read_pixel(const struct image *image, int x, int y, float rgba[4]);

static inline unsigned char *image_at(const struct image *image, int x, int y)
{
    return image->pixels + (size_t)(image->flipped ? image->height - 1 - y : y) * image->stride +
           (size_t)x * pixel_format_size(image->format);
}
