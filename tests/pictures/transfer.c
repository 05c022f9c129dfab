#include "pictures/transfer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check(bool done, const char *what, const char *why)
{
    if (done)
        return;
    fprintf(stderr, "%s: %s\n", what, why);
    abort();
}

static size_t offset_of(const struct blurd_layout *layout, int x, int y, int channel)
{
    if (layout->format == BLURD_FORMAT_BGRA8 && channel != 3)
        channel = 2 - channel;
    size_t size = layout->format == BLURD_FORMAT_RGBA16 ? 2 : 1;
    return layout->offset + (size_t)y * layout->stride + ((size_t)x * 4 + (size_t)channel) * size;
}

void picture_write(struct picture picture, const struct blurd_layout *layout, void *memory)
{
    bool deep = layout->format == BLURD_FORMAT_RGBA16;
    for (int i = 0; i < 4 * picture_area(picture); i++) {
        int x = i / 4 % picture.width, y = i / 4 / picture.width, channel = i % 4;
        const float *pixel = picture_at(picture, x, y);
        double value = pixel[channel];
        if (layout->alpha == BLURD_ALPHA_STRAIGHT && channel != 3 && pixel[3] > 0)
            value /= pixel[3];
        long level = lround(fmin(value, 1) * (deep ? 65535 : 255));
        uint8_t *at = (uint8_t *)memory + offset_of(layout, x, y, channel);
        at[0] = (uint8_t)level;
        if (deep)
            at[1] = (uint8_t)(level >> 8);
    }
}

struct picture picture_read(const struct blurd_layout *layout, const void *memory)
{
    bool deep = layout->format == BLURD_FORMAT_RGBA16;
    struct picture picture = picture_create((int)layout->width, (int)layout->height);
    for (int i = 0; i < picture_area(picture); i++) {
        float *pixel = picture_at(picture, i, 0);
        for (int c = 3; c >= 0; c--) {
            const uint8_t *at = (const uint8_t *)memory +
                                offset_of(layout, i % picture.width, i / picture.width, c);
            pixel[c] = deep ? (float)(at[0] | at[1] << 8) / 65535 : (float)at[0] / 255;
            if (c != 3 && layout->alpha == BLURD_ALPHA_STRAIGHT)
                pixel[c] *= pixel[3];
        }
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
