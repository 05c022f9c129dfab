#include "pictures/transfer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void check(bool done, const char *what, const char *why)
{
    if (done)
        return;
    fprintf(stderr, "%s: %s\n", what, why);
    abort();
}

static int channels_of(enum blurd_format format)
{
    return format == BLURD_FORMAT_R32F                                    ? 1
           : format == BLURD_FORMAT_RG16F || format == BLURD_FORMAT_RG32F ? 2
                                                                          : 4;
}

static size_t channel_size(enum blurd_format format)
{
    if (format == BLURD_FORMAT_RGBA16 || format == BLURD_FORMAT_RGBA16F ||
        format == BLURD_FORMAT_BGRA16F || format == BLURD_FORMAT_RG16F)
        return 2;
    return format == BLURD_FORMAT_RGBA32F || channels_of(format) < 4 ? 4 : 1;
}

size_t picture_pixel_size(enum blurd_format format)
{
    return channel_size(format) * (size_t)channels_of(format);
}

/* For values that a half can hold, or that are not finite. */
static uint16_t half_of(double value)
{
    int exponent = (int)fmax(logb(value), -14), sign = signbit(value) ? 0x8000 : 0;
    if (!isfinite(value))
        return (uint16_t)(sign | (isnan(value) ? 0x7e00 : 0x7c00));
    return (uint16_t)(sign | (((exponent + 14) << 10) + lround(ldexp(fabs(value), 10 - exponent))));
}

static double value_of_half(uint16_t half)
{
    int exponent = half >> 10 & 31, fraction = half & 1023;
    double value = exponent == 31 ? INFINITY
                   : exponent     ? ldexp(fraction + 1024, exponent - 25)
                                  : ldexp(fraction, -24);
    return half >> 15 ? -value : value;
}

static bool is_packed(enum blurd_format format)
{
    return format == BLURD_FORMAT_RGB10A2 || format == BLURD_FORMAT_BGR10A2;
}

static int place_of(enum blurd_format format, int channel)
{
    bool blue_first = format == BLURD_FORMAT_BGRA8 || format == BLURD_FORMAT_BGRA16F ||
                      format == BLURD_FORMAT_BGR10A2;
    return blue_first && channel != 3 ? 2 - channel : channel;
}

static void put(uint8_t *pixel, enum blurd_format format, int channel, double value)
{
    channel = place_of(format, channel);
    size_t size = channel_size(format);
    uint32_t word, top = channel == 3 ? 3 : 1023;
    if (is_packed(format)) {
        memcpy(&word, pixel, 4);
        word = (word & ~(top << 10 * channel)) | (uint32_t)lround(fmin(value, 1) * top)
                                                     << 10 * channel;
        memcpy(pixel, &word, 4);
    } else if (size == 4)
        memcpy(pixel + 4 * channel, &(float){(float)value}, 4);
    else if (size == 1)
        pixel[channel] =
            value < 1 ? (uint8_t)lround(value * 255) : 255; // NOLINT(bugprone-incorrect-roundings)
    else
        memcpy(pixel + 2 * channel,
               &(uint16_t){format == BLURD_FORMAT_RGBA16
                               ? (uint16_t)lround(fmin(fmax(value, 0), 1) * 65535)
                               : half_of(value)},
               2);
}

static double get(const uint8_t *pixel, enum blurd_format format, int channel)
{
    channel = place_of(format, channel);
    if (is_packed(format)) {
        uint32_t word;
        memcpy(&word, pixel, 4);
        return (word >> 10 * channel & 1023) / (channel == 3 ? 3.0 : 1023);
    }
    size_t size = channel_size(format);
    union {
        float single;
        uint16_t word;
    } value = {0};
    memcpy(&value, pixel + size * (size_t)channel, size);
    if (size == 2)
        return format == BLURD_FORMAT_RGBA16 ? value.word / 65535.0 : value_of_half(value.word);
    return size == 4 ? value.single : value.word / 255.0;
}

static size_t row_offset(const struct blurd_layout *layout, int y)
{
    return layout->offset +
           (layout->flipped ? layout->height - 1 - (size_t)y : (size_t)y) * layout->stride;
}

static inline void write_row(uint8_t *to, const float *pixel, int width, enum blurd_format format,
                             bool straight)
{
    for (int x = 0; x < width; x++, pixel += 4, to += picture_pixel_size(format)) {
        for (int c = 0; c < channels_of(format); c++)
            put(to, format, c,
                straight && c != 3 && pixel[3] > 0 ? (double)pixel[c] / pixel[3] : pixel[c]);
    }
}

static inline void read_row(float *pixel, const uint8_t *from, int width, enum blurd_format format,
                            bool straight)
{
    for (int x = 0; x < width; x++, pixel += 4, from += picture_pixel_size(format)) {
        for (int c = 3; c >= 0; c--)
            pixel[c] = (float)get(from, format, c) * (straight && c != 3 ? pixel[3] : 1);
    }
}

/* These two are flattened, so that the loop for the tests' usual format is compiled for it alone.
 */
__attribute__((flatten)) void picture_write(struct picture picture,
                                            const struct blurd_layout *layout, void *memory)
{
    bool straight = layout->alpha == BLURD_ALPHA_STRAIGHT;
    for (int y = 0; y < picture.height; y++) {
        uint8_t *to = (uint8_t *)memory + row_offset(layout, y);
        if (layout->format == BLURD_FORMAT_RGBA8)
            write_row(to, picture_at(picture, 0, y), picture.width, BLURD_FORMAT_RGBA8, straight);
        else
            write_row(to, picture_at(picture, 0, y), picture.width, layout->format, straight);
    }
}

__attribute__((flatten)) struct picture picture_read(const struct blurd_layout *layout,
                                                     const void *memory)
{
    struct picture picture = picture_create((int)layout->width, (int)layout->height);
    bool straight = layout->alpha == BLURD_ALPHA_STRAIGHT;
    for (int y = 0; y < picture.height; y++) {
        const uint8_t *from = (const uint8_t *)memory + row_offset(layout, y);
        if (layout->format == BLURD_FORMAT_RGBA8)
            read_row(picture_at(picture, 0, y), from, picture.width, BLURD_FORMAT_RGBA8, straight);
        else
            read_row(picture_at(picture, 0, y), from, picture.width, layout->format, straight);
    }
    return picture;
}

struct blurd_buffer *picture_upload(struct blurd *blurd, struct picture picture,
                                    enum blurd_format format, enum blurd_alpha alpha)
{
    struct blurd_error error;
    struct blurd_buffer *buffer = blurd_buffer_create(
        blurd, (uint32_t)picture.width, (uint32_t)picture.height, format, alpha, &error);
    check(buffer, "upload", error.message);
    picture_write(picture, blurd_buffer_layout(buffer), blurd_buffer_data(buffer));
    return buffer;
}

struct picture picture_download(const struct blurd_buffer *buffer)
{
    return picture_read(blurd_buffer_layout(buffer), blurd_buffer_data(buffer));
}

static struct blurd_buffer *convert(struct blurd *blurd, struct blurd_buffer *input,
                                    enum blurd_format format, const char *path)
{
    struct blurd_error error;
    struct blurd_request request = {.size = sizeof request, .input = input, .format = format};
    struct blurd_buffer *output = blurd_run(blurd, &request, &error);
    check(output, path, error.message);
    blurd_buffer_destroy(input);
    return output;
}

struct picture picture_load(struct blurd *blurd, const char *path)
{
    FILE *file = fopen(path, "rb");
    check(file, path, "cannot be read");
    struct blurd_buffer *pixels = convert(
        blurd, blurd_buffer_import_file(blurd, fileno(file), NULL), BLURD_FORMAT_RGBA16, path);
    struct picture picture = picture_download(pixels);
    blurd_buffer_destroy(pixels);
    fclose(file);
    return picture;
}

void picture_save(struct blurd *blurd, struct picture picture, const char *path)
{
    enum blurd_alpha alpha = BLURD_ALPHA_OPAQUE;
    for (int i = 0; i < picture_area(picture); i++) {
        if (picture_at(picture, i, 0)[3] < 0.999)
            alpha = BLURD_ALPHA_STRAIGHT;
    }
    struct blurd_buffer *png = convert(
        blurd, picture_upload(blurd, picture, BLURD_FORMAT_RGBA8, alpha), BLURD_FORMAT_PNG, path);
    FILE *file = fopen(path, "wb");
    check(file && fwrite(blurd_buffer_data(png), blurd_buffer_size(png), 1, file) == 1 &&
              fclose(file) == 0,
          path, "cannot be written");
    blurd_buffer_destroy(png);
}

void picture_save_flo(struct picture picture, const char *path)
{
    FILE *file = fopen(path, "wb");
    check(file, path, "cannot be written");
    fwrite("PIEH", 4, 1, file);
    fwrite((int32_t[]){picture.width, picture.height}, 4, 2, file);
    for (int i = 0; i < picture_area(picture); i++)
        fwrite(picture_at(picture, i, 0), sizeof(float), 2, file);
    check(fclose(file) == 0, path, "cannot be written");
}
