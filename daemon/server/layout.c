/* Validates the protocol's descriptions of pixels, and writes them for replies. */
#include "server/layout.h"

/* Offsets are clamped to this. No memory is so large, and sums of such offsets do not overflow. */
#define MAX_OFFSET ((uint64_t)1 << 62)

/* The enums need checks, since protobuf-c lets any number through. */
bool check_pixel_coding(Blurd__PixelFormat format, Blurd__Alpha alpha, struct error *error)
{
    if (!pixel_format_exists((enum pixel_format)format))
        return fail(error, ERROR_INVALID, "%d is not a pixel format", (int)format);
    if ((unsigned)alpha > ALPHA_OPAQUE)
        return fail(error, ERROR_INVALID, "%d is not an alpha mode", (int)alpha);
    return true;
}

bool layout_read_colour(struct image *image, const Blurd__Colour *colour, bool flipped,
                        struct error *error)
{
    if (flipped && image_is_yuv(image))
        return fail(error, ERROR_BUFFER, "a YUV buffer cannot be flipped");
    image->flipped = flipped;
    if (!colour)
        return true;
    const struct {
        const char *name;
        int value, last;
    } fields[] = {{"transfer", (int)colour->transfer, TRANSFER_BT709},
                  {"matrix", (int)colour->matrix, MATRIX_BT2020},
                  {"range", (int)colour->range, BLURD__RANGE__RANGE_FULL},
                  {"siting", (int)colour->siting, SITING_TOP_LEFT}};
    for (int i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].value < 0 || fields[i].value > fields[i].last)
            return fail(error, ERROR_INVALID, "%d is not a %s", fields[i].value, fields[i].name);
    }
    image->transfer = (enum transfer)colour->transfer;
    image->yuv =
        (struct yuv_coding){(enum matrix)colour->matrix, colour->range == BLURD__RANGE__RANGE_FULL,
                            (enum siting)colour->siting};
    return true;
}

bool layout_read(struct image *image, uint64_t *start, const Blurd__Pixels *pixels,
                 struct error *error)
{
    if (!check_pixel_coding(pixels->format, pixels->alpha, error) ||
        !image_check_size("the buffer", pixels->width, pixels->height, error))
        return false;
    *image = image_packed((int)pixels->width, (int)pixels->height,
                          (enum pixel_format)pixels->format, (enum alpha_mode)pixels->alpha);
    const struct format_info *format = format_info(image->format);
    if (pixels->n_more_planes + 1 != (size_t)format->planes)
        return fail(error, ERROR_BUFFER, "the buffer has %zu planes, but %s has %d",
                    pixels->n_more_planes + 1, format->name, format->planes);
    *start = MAX_OFFSET;
    for (int i = 0; i < format->planes; i++) {
        struct plane *plane = &image->planes[i];
        uint32_t stride = i ? pixels->more_planes[i - 1]->stride : pixels->stride;
        uint64_t offset = i ? pixels->more_planes[i - 1]->offset : pixels->offset;
        if (stride < plane->stride)
            return fail(error, ERROR_BUFFER,
                        "the stride%s is %u bytes, but a row of %d pixels takes %zu",
                        i ? " of a later plane" : "", stride, image->width, plane->stride);
        *plane =
            (struct plane){.stride = stride, .offset = offset < MAX_OFFSET ? offset : MAX_OFFSET};
        *start = plane->offset < *start ? plane->offset : *start;
    }
    for (int i = 0; i < format->planes; i++)
        image->planes[i].offset -= *start;
    return layout_read_colour(image, pixels->colour, pixels->flipped, error);
}

Blurd__Pixels *layout_describe(struct pixels_message *to, const struct image *image, uint32_t fd)
{
    Blurd__Pixels *pixels = &to->message;
    blurd__pixels__init(pixels);
    pixels->fd = fd;
    pixels->width = (uint32_t)image->width;
    pixels->height = (uint32_t)image->height;
    pixels->stride = (uint32_t)image->stride;
    pixels->format = (Blurd__PixelFormat)image->format;
    pixels->alpha = (Blurd__Alpha)image->alpha;
    pixels->more_planes = to->list;
    for (int i = 0; i < format_info(image->format)->planes - 1; i++, pixels->n_more_planes++) {
        blurd__plane_layout__init(to->list[i] = &to->planes[i]);
        to->planes[i].offset = image->planes[i + 1].offset;
        to->planes[i].stride = (uint32_t)image->planes[i + 1].stride;
    }
    blurd__colour__init(&to->colour);
    to->colour.transfer = (Blurd__Transfer)image->transfer;
    to->colour.matrix = (Blurd__Matrix)image->yuv.matrix;
    to->colour.range =
        image->yuv.full_range ? BLURD__RANGE__RANGE_FULL : BLURD__RANGE__RANGE_LIMITED;
    to->colour.siting = (Blurd__Siting)image->yuv.siting;
    pixels->colour = blurd__colour__get_packed_size(&to->colour) ? &to->colour : NULL;
    return pixels;
}
