/* Points Weston's renderer at a buffer that the daemon can read. */
#include "weston/offscreen.h"

#include <drm_fourcc.h>
#include <stdlib.h>

struct linux_dmabuf_memory *share_dmabuf(struct weston_renderer *renderer, struct weston_size size,
                                         struct blurd *blurd, struct blurd_buffer **buffer)
{
    /* Both of the daemon's backends can take a linear dma-buf. */
    const uint64_t linear = DRM_FORMAT_MOD_LINEAR;
    struct linux_dmabuf_memory *memory =
        renderer->dmabuf_alloc
            ? renderer->dmabuf_alloc(renderer, (unsigned)size.width, (unsigned)size.height,
                                     DRM_FORMAT_XRGB8888, &linear, 1)
            : NULL;
    if (!memory)
        return NULL;
    const struct dmabuf_attributes *planes = memory->attributes;
    struct blurd_dmabuf dmabuf = {sizeof dmabuf,
                                  (uint32_t)size.width,
                                  (uint32_t)size.height,
                                  planes->fourcc,
                                  linear,
                                  .plane_count = 1,
                                  .fds = {planes->fds[0]},
                                  .offsets = {planes->offsets[0]},
                                  .strides = {planes->strides[0]}};
    *buffer = blurd_buffer_import_dmabuf(blurd, &dmabuf, NULL);
    if (*buffer)
        return memory;
    memory->destroy(memory);
    return NULL;
}

/* The output's own state, which is put aside while drawing offscreen. */
struct onscreen {
    void *renderer_state;
    struct weston_output_capture_info *captures;
    struct wl_list frame_listeners;
};

/* Swaps in the offscreen state, and detaches screenshots and recorders, which must not get these
 * frames. */
static void go_offscreen(struct offscreen *offscreen, struct onscreen *kept)
{
    struct weston_output *output = offscreen->output;
    *kept = (struct onscreen){output->renderer_state, .captures = output->capture_info};
    output->renderer_state = offscreen->renderer_state;
    output->capture_info = &offscreen->captures;
    wl_list_init(&kept->frame_listeners);
    wl_list_insert_list(&kept->frame_listeners, &output->frame_signal.listener_list);
    wl_signal_init(&output->frame_signal);
}

static void come_back(struct offscreen *offscreen, struct onscreen *kept)
{
    struct weston_output *output = offscreen->output;
    offscreen->renderer_state = output->renderer_state;
    output->renderer_state = kept->renderer_state;
    output->capture_info = kept->captures;
    wl_list_insert_list(&output->frame_signal.listener_list, &kept->frame_listeners);
}

static void create_in_dmabuf(struct offscreen *offscreen, struct blurd *blurd)
{
    struct weston_renderer *renderer = offscreen->output->compositor->renderer;
    struct linux_dmabuf_memory *memory =
        share_dmabuf(renderer, offscreen->size, blurd, &offscreen->buffer);
    if (!memory)
        return;
    offscreen->renderbuffer = renderer->create_renderbuffer_dmabuf(offscreen->output, memory);
    offscreen->is_dmabuf = offscreen->renderbuffer;
    if (!offscreen->is_dmabuf) {
        memory->destroy(memory);
        blurd_buffer_destroy(offscreen->buffer);
    }
}

static void create_in_memory(struct offscreen *offscreen, struct blurd *blurd)
{
    struct weston_output *output = offscreen->output;
    struct weston_compositor *compositor = output->compositor;
    const struct weston_renderer *renderer = compositor->renderer;
    const struct pixel_format_info *format = pixel_format_get_info(DRM_FORMAT_XRGB8888);
    int width = offscreen->size.width, height = offscreen->size.height;
    bool is_gl = renderer->type == WESTON_RENDERER_GL;
    /* GL reads back in whichever order its driver has. */
    bool is_rgba = is_gl && compositor->read_format == pixel_format_get_info(DRM_FORMAT_ABGR8888);
    offscreen->buffer = blurd_buffer_create(blurd, (uint32_t)width, (uint32_t)height,
                                            is_rgba ? BLURD_FORMAT_RGBA8 : BLURD_FORMAT_BGRA8,
                                            BLURD_ALPHA_OPAQUE, NULL);
    if (!offscreen->buffer)
        return;
    uint32_t *pixels = blurd_buffer_data(offscreen->buffer);
    offscreen->renderbuffer =
        is_gl ? renderer->gl->create_fbo(output, format, width, height, pixels)
              : renderer->pixman->create_image_from_ptr(output, format, width, height, pixels,
                                                        4 * width);
}

bool offscreen_init(struct offscreen *offscreen, struct weston_output *output, struct blurd *blurd,
                    bool tries_dmabuf)
{
    const struct weston_renderer *renderer = output->compositor->renderer;
    struct weston_size size = {output->current_mode->width, output->current_mode->height};
    *offscreen = (struct offscreen){.output = output, .size = size};
    wl_list_init(&offscreen->captures.waiting);
    wl_list_init(&offscreen->captures.sources);
    for (size_t i = 0; i < sizeof offscreen->captures.kinds / sizeof *offscreen->captures.kinds;
         i++)
        offscreen->captures.kinds[i].source = (int)i;

    struct onscreen kept;
    go_offscreen(offscreen, &kept);
    if (renderer->type == WESTON_RENDERER_GL)
        renderer->gl->output_fbo_create(output,
                                        &(struct gl_target){size, {0, 0, size.width, size.height}});
    else
        renderer->pixman->output_create(
            output,
            &(struct pixman_target){false, size, pixel_format_get_info(DRM_FORMAT_XRGB8888)});
    if (output->renderer_state && tries_dmabuf)
        create_in_dmabuf(offscreen, blurd);
    if (output->renderer_state && !offscreen->is_dmabuf)
        create_in_memory(offscreen, blurd);
    come_back(offscreen, &kept);
    if (!offscreen->renderbuffer)
        offscreen_finish(offscreen);
    return offscreen->renderbuffer;
}

void offscreen_finish(struct offscreen *offscreen)
{
    if (offscreen->renderer_state) {
        const struct weston_renderer *renderer = offscreen->output->compositor->renderer;
        struct onscreen kept;
        go_offscreen(offscreen, &kept);
        if (offscreen->renderbuffer)
            weston_renderbuffer_unref(offscreen->renderbuffer);
        (renderer->type == WESTON_RENDERER_GL
             ? renderer->gl->output_destroy
             : renderer->pixman->output_destroy)(offscreen->output);
        come_back(offscreen, &kept);
    }
    blurd_buffer_destroy(offscreen->buffer);
    *offscreen = (struct offscreen){0};
}

/* Recomputes each node's visible region without the nodes that were cut from the list, and saves
 * the old regions in `kept`. A canvas's node is in no layer, and starts from its own region. */
static void uncover(struct weston_output *output, pixman_region32_t *kept)
{
    pixman_region32_t covered;
    pixman_region32_init(&covered);
    struct weston_paint_node *node;
    wl_list_for_each (node, &output->paint_node_z_order_list, z_order_link) {
        pixman_region32_init(kept);
        pixman_region32_copy(kept++, &node->visible);
        pixman_region32_subtract(
            &node->visible,
            weston_view_is_mapped(node->view) ? &node->view->transform.boundingbox : &node->visible,
            &covered);
        if (weston_view_is_mapped(node->view))
            pixman_region32_union(&covered, &covered, &node->view->transform.opaque);
        else if (node->view->alpha == 1)
            pixman_region32_union(&covered, &covered, &node->visible);
    }
    pixman_region32_fini(&covered);
}

static void cover_again(struct weston_output *output, pixman_region32_t *kept)
{
    struct weston_paint_node *node;
    wl_list_for_each (node, &output->paint_node_z_order_list, z_order_link) {
        pixman_region32_copy(&node->visible, kept);
        pixman_region32_fini(kept++);
    }
}

static int draw_nodes(struct offscreen *offscreen, pixman_box32_t box)
{
    struct weston_output *output = offscreen->output;
    const struct weston_renderer *renderer = output->compositor->renderer;
    pixman_region32_t damage;
    pixman_region32_init_with_extents(&damage, &box);
    struct onscreen kept;
    go_offscreen(offscreen, &kept);
    renderer->repaint_output(output, &damage, offscreen->renderbuffer);
    int fence = offscreen->is_dmabuf ? renderer->gl->create_fence_fd(output) : -1;
    /* With no fence, read one pixel: the driver has to finish its drawing first. */
    if (offscreen->is_dmabuf && fence < 0)
        renderer->read_pixels(output, output->compositor->read_format, &(uint32_t){0}, 0, 0, 1, 1);
    come_back(offscreen, &kept);
    pixman_region32_fini(&damage);
    return fence;
}

int offscreen_draw(struct offscreen *offscreen, struct weston_paint_node *above, pixman_box32_t box)
{
    struct wl_list *nodes = &offscreen->output->paint_node_z_order_list, *top = nodes->next;
    pixman_region32_t *kept = calloc((size_t)wl_list_length(nodes) + 1, sizeof *kept);
    if (!kept)
        return -1;
    /* Cut the upper nodes out of the list. They keep their own links, so that they can be put
     * back. */
    struct wl_list *first = above ? above->z_order_link.next : top;
    nodes->next = first;
    first->prev = nodes;
    uncover(offscreen->output, kept);
    int fence = draw_nodes(offscreen, box);
    cover_again(offscreen->output, kept);
    first->prev = above ? &above->z_order_link : nodes;
    nodes->next = top;
    free(kept);
    return fence;
}
