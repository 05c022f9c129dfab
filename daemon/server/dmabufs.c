#include "server/dmabufs.h"

#include "proto/fourcc.h"

#include <inttypes.h>

static bool is_direct(const struct executor *executor, struct dmabuf_support layout)
{
    for (int i = 0; i < executor->layout_count; i++) {
        if (executor->layouts[i].fourcc == layout.fourcc &&
            executor->layouts[i].modifier == layout.modifier)
            return true;
    }
    return false;
}

void dmabufs_list(const struct executor *executor,
                  void (*visit)(void *user, struct dmabuf_support layout, bool direct), void *user)
{
    for (int i = 0; i < executor->layout_count; i++) {
        if (fourcc_format(executor->layouts[i].fourcc))
            visit(user, executor->layouts[i], true);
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
    if (dmabuf->modifier == MODIFIER_LINEAR &&
        (dmabuf->plane_count > 1 || dmabuf->planes[0].stride < image->stride))
        return fail(error, ERROR_BUFFER,
                    "a linear dma-buf of this width has one plane, with a stride of at least %zu",
                    image->stride);
    image->stride = dmabuf->planes[0].stride;
    image->flipped = message->flipped;
    return true;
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
