/* Pixels in memory that someone else owns. */
#pragma once

#include "base/error.h"
#include "image/rect.h"

#include <stddef.h>

#define IMAGE_MAX_SIDE 65535
#define IMAGE_MAX_PIXELS 150000000

/* The values of these enums are those in blurd.proto. */
enum pixel_format {
    PIXEL_RGBA8 = 1,
    PIXEL_BGRA8,
    PIXEL_RGBA16,
};

enum alpha_mode {
    ALPHA_STRAIGHT,
    ALPHA_PREMULTIPLIED,
    ALPHA_OPAQUE, /* the fourth channel is ignored when read, and written as 1 */
};

enum encoding {
    ENCODING_NONE,
    ENCODING_PNG,
    ENCODING_JPEG
};

struct image {
    int width, height;
    enum pixel_format format;
    enum alpha_mode alpha;
    size_t stride;
    unsigned char *pixels; /* at any alignment */
};

/* Bytes per pixel, or 0 for a value that is no format. */
size_t pixel_format_size(enum pixel_format format);

/* Refuses sizes past the limits above. `what` names the image in the message. */
bool image_check_size(const char *what, int64_t width, int64_t height, struct error *error);

/* A description with no padding between rows, and no memory yet. */
struct image image_packed(int width, int height, enum pixel_format format, enum alpha_mode alpha);

/* The bytes from the first pixel to the end of the last. */
size_t image_extent(const struct image *image);

static inline unsigned char *image_at(const struct image *image, int x, int y)
{
    return image->pixels + (size_t)y * image->stride + (size_t)x * pixel_format_size(image->format);
}
