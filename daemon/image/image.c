#include "image/image.h"

#include <inttypes.h>

size_t pixel_format_size(enum pixel_format format)
{
    switch (format) {
    case PIXEL_RGBA8:
    case PIXEL_BGRA8:
        return 4;
    case PIXEL_RGBA16:
        return 8;
    }
    return 0;
}

bool image_check_size(const char *what, int64_t width, int64_t height, struct error *error)
{
    if (width < 1 || height < 1)
        return fail(error, ERROR_BUFFER, "%s is %" PRId64 "x%" PRId64 ", which holds no pixel",
                    what, width, height);
    if (width > IMAGE_MAX_SIDE || height > IMAGE_MAX_SIDE || width * height > IMAGE_MAX_PIXELS)
        return fail(error, ERROR_LIMIT,
                    "%s is %" PRId64 "x%" PRId64
                    ", past the limit (%d megapixels, %d pixels a side)",
                    what, width, height, IMAGE_MAX_PIXELS / 1000000, IMAGE_MAX_SIDE);
    return true;
}

struct image image_packed(int width, int height, enum pixel_format format, enum alpha_mode alpha)
{
    return (struct image){
        .width = width,
        .height = height,
        .format = format,
        .alpha = alpha,
        .stride = (size_t)width * pixel_format_size(format),
    };
}

size_t image_extent(const struct image *image)
{
    return (size_t)(image->height - 1) * image->stride +
           (size_t)image->width * pixel_format_size(image->format);
}
