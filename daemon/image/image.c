#include "image/image.h"

#include "base/limits.h"

#include <inttypes.h>
#include <string.h>

bool image_check_size(const char *what, int64_t width, int64_t height, struct error *error)
{
    if (width < 1 || height < 1)
        return fail(error, ERROR_BUFFER, "%s is %" PRId64 "x%" PRId64 ", which holds no pixel",
                    what, width, height);
    if (width > IMAGE_MAX_SIDE || height > IMAGE_MAX_SIDE)
        return fail(error, ERROR_LIMIT,
                    "%s is %" PRId64 "x%" PRId64 ", past the limit of %d pixels a side", what,
                    width, height, IMAGE_MAX_SIDE);
    return width * height <= limit_of(LIMIT_PIXELS) ||
           fail_limit(error, ERROR_LIMIT, LIMIT_PIXELS, "%s is %" PRId64 "x%" PRId64 ",", what,
                      width, height);
}

bool image_check_frames(const char *what, const struct image *frame, int count, struct error *error)
{
    return (int64_t)frame->width * frame->height * count <= limit_of(LIMIT_PIXELS) ||
           fail_limit(error, ERROR_LIMIT, LIMIT_PIXELS, "%s is %d frames of %dx%d,", what, count,
                      frame->width, frame->height);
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

static float read_sample(const unsigned char *pixel, enum sample_type type, size_t index)
{
    uint16_t half;
    uint32_t word;
    float value;
    switch (type) {
    case SAMPLE_UNORM8:
        return (float)pixel[index] / UINT8_MAX;
    case SAMPLE_UNORM10:
        memcpy(&word, pixel, sizeof word);
        return (float)(word >> 10 * index & 1023) / (index == 3 ? 3.0F : 1023.0F);
    case SAMPLE_FLOAT:
        memcpy(&value, pixel + index * sizeof value, sizeof value);
        return value;
    default:
        memcpy(&half, pixel + index * sizeof half, sizeof half);
        if (type == SAMPLE_UNORM16)
            return (float)half / UINT16_MAX;
        /* A half's bits, in a float's places, are its value with another bias of the exponent. */
        word = (half & 0x8000U) << 16 | (half & 0x7fffU) << 13;
        memcpy(&value, &word, sizeof value);
        return value * 0x1p112F;
    }
}

void image_read_pixel(const struct image *image, int x, int y, float rgba[4])
{
    const struct format_info *format = format_info(image->format);
    for (size_t c = 0; c < 4; c++)
        rgba[format->blue_first && c < 3 ? 2 - c : c] =
            read_sample(image_at(image, x, y), format->sample, c);
}
