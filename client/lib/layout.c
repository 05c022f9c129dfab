/* Checking a buffer's layout, and converting it to and from the wire. */
#include "lib/layout.h"

#include "proto/fourcc.h"

static struct plane_shape shape_of(const struct blurd_layout *layout, int plane)
{
    return plane_shape((enum pixel_format)layout->format, layout->width, layout->height, plane);
}

static struct blurd_plane plane_of(const struct blurd_layout *layout, int plane)
{
    return plane ? layout->more_planes[plane - 1]
                 : (struct blurd_plane){layout->offset, layout->stride};
}

static int plane_count(const struct blurd_layout *layout)
{
    return format_info((enum pixel_format)layout->format)->planes;
}

static uint64_t plane_end(const struct blurd_layout *layout, int plane)
{
    return plane_of(layout, plane).offset +
           plane_of(layout, plane).stride * shape_of(layout, plane).height;
}

bool layout_read(struct blurd_layout *layout, const struct blurd_layout *given,
                 struct blurd_error *error)
{
    if (!read_sized(layout, sizeof *layout, given, "blurd_layout", error))
        return false;
    enum pixel_format format = (enum pixel_format)layout->format;
    if (!pixel_format_exists(format))
        return fail(error, BLURD_ERROR_INVALID, "%d is not a pixel format", (int)layout->format);
    size_t size = pixel_format_size(format);
    if (!layout->width || !layout->height || layout->width * size > INT32_MAX)
        return fail(error, BLURD_ERROR_BUFFER, "a buffer cannot be %ux%u", layout->width,
                    layout->height);
    if (!layout->stride)
        layout->stride = (uint32_t)(layout->width * size);
    if (format_info(format)->channels == 3)
        layout->alpha = BLURD_ALPHA_OPAQUE;
    for (int i = 1; i < plane_count(layout); i++) {
        struct plane_shape padded = plane_shape(format, layout->stride / size, layout->height, i);
        if (!layout->more_planes[i - 1].stride)
            layout->more_planes[i - 1] = (struct blurd_plane){
                plane_end(layout, i - 1), (uint32_t)(padded.width * padded.texel)};
    }
    return true;
}

uint64_t layout_size(const struct blurd_layout *layout)
{
    uint64_t size = 0;
    for (int i = 0; i < plane_count(layout); i++) {
        if (layout->offset ||
            plane_of(layout, i).stride / shape_of(layout, i).texel < shape_of(layout, i).width)
            return 0;
        size = plane_end(layout, i) > size ? plane_end(layout, i) : size;
    }
    return size;
}

bool blurd_layout_set_fourcc(struct blurd_layout *layout, uint32_t fourcc,
                             struct blurd_error *error)
{
    enum pixel_format found = fourcc_format(fourcc);
    if (!found)
        return fail(error, BLURD_ERROR_UNSUPPORTED, "the format 0x%08x is none that blurd knows",
                    fourcc);
    layout->format = (enum blurd_format)found;
    layout->alpha = fourcc_is_opaque(fourcc) ? BLURD_ALPHA_OPAQUE : BLURD_ALPHA_PREMULTIPLIED;
    return true;
}

Blurd__Colour *colour_to_wire(Blurd__Colour *to, struct blurd_colour colour)
{
    blurd__colour__init(to);
    to->transfer = (Blurd__Transfer)colour.transfer;
    to->matrix = (Blurd__Matrix)colour.matrix;
    to->range = (Blurd__Range)colour.range;
    to->siting = (Blurd__Siting)colour.siting;
    return to;
}

Blurd__Pixels *layout_to_wire(struct pixels_message *to, const struct blurd_layout *layout)
{
    Blurd__Pixels *pixels = &to->message;
    blurd__pixels__init(pixels);
    pixels->width = layout->width;
    pixels->height = layout->height;
    pixels->stride = layout->stride;
    pixels->offset = layout->offset;
    pixels->flipped = layout->flipped;
    pixels->format = (Blurd__PixelFormat)layout->format;
    pixels->alpha = (Blurd__Alpha)layout->alpha;
    pixels->colour = colour_to_wire(&to->colour, layout->colour);
    pixels->more_planes = to->list;
    for (int i = 0; i < plane_count(layout) - 1; i++, pixels->n_more_planes++) {
        blurd__plane_layout__init(to->list[i] = &to->planes[i]);
        to->planes[i].offset = layout->more_planes[i].offset;
        to->planes[i].stride = layout->more_planes[i].stride;
    }
    return pixels;
}

struct blurd_layout layout_from_wire(const Blurd__Pixels *pixels)
{
    struct blurd_layout layout = {.width = pixels->width,
                                  .height = pixels->height,
                                  .format = (enum blurd_format)pixels->format,
                                  .alpha = (enum blurd_alpha)pixels->alpha,
                                  .stride = pixels->stride};
    for (size_t i = 0; i < pixels->n_more_planes && i < MAX_PLANES - 1; i++)
        layout.more_planes[i] =
            (struct blurd_plane){pixels->more_planes[i]->offset, pixels->more_planes[i]->stride};
    const Blurd__Colour *colour = pixels->colour;
    if (colour)
        layout.colour = (struct blurd_colour){
            (enum blurd_transfer)colour->transfer, (enum blurd_matrix)colour->matrix,
            (enum blurd_range)colour->range, (enum blurd_siting)colour->siting};
    return layout;
}
