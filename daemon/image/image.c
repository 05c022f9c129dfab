/* Checks the sizes of images, lays out their planes, and reads single pixels. */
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
    struct image image = {.width = width,
                          .height = height,
                          .format = format,
                          .alpha = format_info(format)->channels == 3 ? ALPHA_OPAQUE : alpha};
    size_t offset = 0;
    for (int i = 0; i < format_info(format)->planes; i++) {
        struct plane_shape shape = image_plane_shape(&image, i);
        image.planes[i] = (struct plane){.stride = shape.width * shape.texel, .offset = offset};
        offset += shape.height * image.planes[i].stride;
    }
    return image;
}

size_t image_extent(const struct image *image)
{
    size_t extent = 0;
    for (int i = 0; i < format_info(image->format)->planes; i++) {
        const struct plane *plane = &image->planes[i];
        size_t end = plane->offset + plane_extent(image_plane_shape(image, i), plane->stride);
        extent = end > extent ? end : extent;
    }
    return extent;
}

void image_place(struct image *image, unsigned char *memory)
{
    for (int i = 0; i < format_info(image->format)->planes; i++)
        image->planes[i].pixels = memory ? memory + image->planes[i].offset : NULL;
}

struct image image_plane(const struct image *image, int plane)
{
    struct plane_shape shape = image_plane_shape(image, plane);
    struct image bytes = image_packed((int)shape.width, (int)shape.height, plane_carrier(shape),
                                      ALPHA_PREMULTIPLIED);
    bytes.transfer = TRANSFER_LINEAR;
    bytes.planes[0] = image->planes[plane];
    bytes.dmabuf = image->dmabuf;
    bytes.dmabuf_plane = plane;
    return bytes;
}

struct rect image_align_to_chroma(const struct image *image, struct rect rect)
{
    const int *shift = format_info(image->format)->chroma_shift;
    if (rect_is_empty(rect))
        return rect;
    return (struct rect){
        {rect.x.start & ~shift[0], min_int((rect.x.end + shift[0]) & ~shift[0], image->width)},
        {rect.y.start & ~shift[1], min_int((rect.y.end + shift[1]) & ~shift[1], image->height)}};
}

struct levels image_levels(const struct image *image, int channel)
{
    double step = 1 << (format_info(image->format)->bits - 8), top = 256 * step - 1;
    bool is_chroma = channel == 1 || channel == 2;
    if (channel == 3)
        return (struct levels){0, 1};
    double zero = is_chroma ? 128 * step : image->yuv.full_range ? 0 : 16 * step;
    double span = image->yuv.full_range ? top : (is_chroma ? 224 : 219) * step;
    return (struct levels){zero / top, (zero + span) / top};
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

static float read_plane(const struct image *image, int plane, int x, int y)
{
    const struct format_info *format = format_info(image->format);
    struct image bytes = image_plane(image, plane);
    double code = read_sample(image_at(&bytes, x, y), format->sample, 0);
    if (format->sample == SAMPLE_UNORM16 && format->planes > 2)
        code *= (double)UINT16_MAX / ((1 << format->bits) - 1);
    struct levels levels = image_levels(image, plane);
    return (float)((code - levels.zero) / (levels.one - levels.zero));
}

void image_read_pixel(const struct image *image, int x, int y, float rgba[4])
{
    const struct format_info *format = format_info(image->format);
    if (format->yuv) {
        rgba[0] = rgba[1] = rgba[2] = read_plane(image, 0, x, y);
        rgba[3] = format->channels == 4 ? read_plane(image, 3, x, y) : 1;
        return;
    }
    for (size_t c = 0; c < 4; c++)
        rgba[format->blue_first && c < 3 ? 2 - c : c] =
            read_sample(image_at(image, x, y), format->sample, c);
}
