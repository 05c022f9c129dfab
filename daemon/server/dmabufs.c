/* Lists the dma-buf layouts that the daemon takes, and validates a client's dma-buf. */
#include "server/dmabufs.h"

#include "proto/fourcc.h"
#include "server/layout.h"

#include <inttypes.h>

static bool is_listed(const struct executor *executor, struct dmabuf_support layout)
{
    for (int i = 0; i < executor->layout_count; i++) {
        if (executor->layouts[i].fourcc == layout.fourcc &&
            executor->layouts[i].modifier == layout.modifier)
            return true;
    }
    return false;
}

/* Whether the GPU can use a layout in place. It takes each plane of YUV as a texture of its own. */
static bool is_direct(const struct executor *executor, struct dmabuf_support layout)
{
    enum pixel_format format = fourcc_format(layout.fourcc);
    if (!format_info(format)->yuv)
        return is_listed(executor, layout);
    bool direct = true;
    for (int i = 0; i < format_info(format)->planes; i++) {
        layout.fourcc = fourcc_of(plane_carrier(plane_shape(format, 1, 1, i)), false);
        direct &= is_listed(executor, layout);
    }
    return direct;
}

void dmabufs_list(const struct executor *executor,
                  void (*visit)(void *user, struct dmabuf_support layout, bool direct), void *user)
{
    for (int i = 0; i < executor->layout_count; i++) {
        struct dmabuf_support layout = executor->layouts[i];
        enum pixel_format format = fourcc_format(layout.fourcc);
        if (format && !format_info(format)->yuv)
            visit(user, layout, true);
        bool carries_chroma = layout.fourcc == fourcc_of(PIXEL_RG8, false);
        for (format = PIXEL_NONE; carries_chroma && format < PIXEL_FORMAT_END; format++) {
            layout.fourcc = fourcc_of(format, false);
            if (format_info(format)->yuv && layout.fourcc && is_direct(executor, layout))
                visit(user, layout, true);
        }
    }
    for (int i = 0; i < 2 * PIXEL_FORMAT_END; i++) {
        struct dmabuf_support linear = {fourcc_of((enum pixel_format)(i / 2), i % 2),
                                        MODIFIER_LINEAR};
        if (linear.fourcc && !is_direct(executor, linear))
            visit(user, linear, false);
    }
}

static bool describe(const Blurd__Dmabuf *message, const struct dmabuf *dmabuf, bool direct,
                     struct image *image, struct error *error)
{
    enum pixel_format format = fourcc_format(message->fourcc);
    if (!format)
        return fail(error, ERROR_UNSUPPORTED,
                    "the dma-buf's format, 0x%08x, is none that blurd knows", message->fourcc);
    if (!image_check_size("the dma-buf", message->width, message->height, error))
        return false;
    for (int i = 0; i < dmabuf->plane_count; i++) {
        if (!fd_is_dmabuf(dmabuf->planes[i].fd))
            return fail(error, ERROR_BUFFER, "the fd of plane %d is not a dma-buf", i);
    }
    if (!direct && dmabuf->modifier != MODIFIER_LINEAR)
        return fail(error, ERROR_UNSUPPORTED,
                    "this daemon cannot use a dma-buf of this format with modifier 0x%" PRIx64
                    "; a linear one works",
                    dmabuf->modifier);

    *image = image_packed((int)message->width, (int)message->height, format,
                          fourcc_is_opaque(message->fourcc) ? ALPHA_OPAQUE
                          : message->straight_alpha         ? ALPHA_STRAIGHT
                                                            : ALPHA_PREMULTIPLIED);
    const struct format_info *info = format_info(format);
    bool is_linear = dmabuf->modifier == MODIFIER_LINEAR;
    if ((is_linear || info->yuv) && dmabuf->plane_count != info->planes)
        return fail(error, ERROR_BUFFER, "the dma-buf has %d planes, but %s has %d",
                    dmabuf->plane_count, info->name, info->planes);
    for (int i = 0; i < info->planes; i++) {
        if (is_linear && dmabuf->planes[i].stride < image->planes[i].stride)
            return fail(error, ERROR_BUFFER,
                        "plane %d of a linear dma-buf of this width has a stride of at least %zu",
                        i, image->planes[i].stride);
        image->planes[i] = (struct plane){.stride = dmabuf->planes[i].stride};
    }
    return layout_read_colour(image, message->colour, message->flipped, error);
}

struct buffer *dmabufs_import(struct runner *runner, const Blurd__Dmabuf *message,
                              struct dmabuf dmabuf, struct error *error)
{
    bool direct = is_direct(backends_main(runner_backends(runner)),
                            (struct dmabuf_support){dmabuf.fourcc, dmabuf.modifier});
    struct image image;
    if (describe(message, &dmabuf, direct, &image, error))
        return buffer_import_dmabuf(dmabuf, &image, direct ? runner_sink(runner) : NULL, error);
    dmabuf_finish(&dmabuf);
    return NULL;
}
