/* Pixels in memory that someone else owns. */
#pragma once

#include "base/error.h"
#include "image/rect.h"
#include "proto/pixel_formats.h"

#include <stddef.h>

#define IMAGE_MAX_SIDE 65535

enum alpha_mode {
    ALPHA_STRAIGHT,
    ALPHA_PREMULTIPLIED,
    ALPHA_OPAQUE, /* the fourth channel is ignored when read, and written as 1 */
};

/* How stored values stand for light. Executors see only the first two. */
enum transfer {
    TRANSFER_SRGB, /* or a profile's own curve, which is near it */
    TRANSFER_LINEAR,
    TRANSFER_PQ,
    TRANSFER_HLG,
};

/* What an executor keeps for an image from one job to the next, on its own thread. */
struct attachment {
    struct attachment *next;
    void *handle;
};

/* Passes attachments that are no longer needed to that thread, which frees them. */
struct attachment_sink {
    void (*take)(struct attachment_sink *sink, struct attachment *attachment);
};

struct image {
    int width, height;
    enum pixel_format format;
    enum alpha_mode alpha;
    enum transfer transfer;
    size_t stride;
    unsigned char *pixels; /* at any alignment */
    /* It holds a plan's own values, and only executors use it. They may keep those elsewhere. */
    bool working;
    bool flipped; /* the bottom row comes first */
    /* If it is attached too, the GPU uses it in place, and there may be no pixels. */
    const struct dmabuf *dmabuf;
    struct attachment *attachment;
};

/* Refuses sizes past that side or the limit on pixels. `what` names the image in the message. */
bool image_check_size(const char *what, int64_t width, int64_t height, struct error *error);

/* The same for all the frames of an animation together. */
bool image_check_frames(const char *what, const struct image *frame, int count,
                        struct error *error);

/* A description with no padding between rows, and no memory yet. */
struct image image_packed(int width, int height, enum pixel_format format, enum alpha_mode alpha);

/* The bytes from the first pixel to the end of the last. */
size_t image_extent(const struct image *image);

/* The stored values of a picture with four channels, with 1 for full. It is slow: for a few. */
void image_read_pixel(const struct image *image, int x, int y, float rgba[4]);

static inline unsigned char *image_at(const struct image *image, int x, int y)
{
    return image->pixels + (size_t)(image->flipped ? image->height - 1 - y : y) * image->stride +
           (size_t)x * pixel_format_size(image->format);
}
