/* Builds a surface, a view and a paint node around a buffer that the daemon writes. */
#include "weston/canvas.h"

#include <drm_fourcc.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void attach(struct canvas *canvas, struct weston_buffer *buffer)
{
    weston_buffer_reference(&canvas->node.surface->buffer_ref, buffer, BUFFER_MAY_BE_ACCESSED);
    canvas->node.surface->compositor->renderer->attach(&canvas->node);
}

static bool create_dmabuf(struct canvas *canvas, struct weston_size size, struct blurd *blurd)
{
    struct weston_compositor *compositor = canvas->node.surface->compositor;
    canvas->memory = share_dmabuf(compositor->renderer, size, blurd, &canvas->buffer);
    if (!canvas->memory)
        return false;
    canvas->imported = (struct linux_dmabuf_buffer){.compositor = compositor,
                                                    .attributes = *canvas->memory->attributes};
    /* The buffer is not freed here: Weston frees one that no client has, with its last
     * reference. */
    struct weston_buffer *buffer = weston_compositor_import_dmabuf(compositor, &canvas->imported)
                                       ? malloc(sizeof *buffer)
                                       : NULL;
    if (!buffer)
        return false;
    *buffer = (struct weston_buffer){.type = WESTON_BUFFER_DMABUF,
                                     .dmabuf = &canvas->imported,
                                     .width = size.width,
                                     .height = size.height,
                                     .pixel_format = pixel_format_get_info(DRM_FORMAT_XRGB8888),
                                     .format_modifier = canvas->imported.attributes.modifier};
    wl_signal_init(&buffer->destroy_signal);
    compositor->renderer->buffer_init(compositor, buffer);
    attach(canvas, buffer);
    return true;
}

static bool create_memory(struct canvas *canvas, struct weston_size size, struct blurd *blurd)
{
    struct blurd_layout layout = {sizeof layout, (uint32_t)size.width, (uint32_t)size.height,
                                  BLURD_FORMAT_BGRA8, .alpha = BLURD_ALPHA_OPAQUE};
    int fd = memfd_create("blurd-weston", MFD_CLOEXEC);
    if (fd < 0)
        return false;
    if (ftruncate(fd, (off_t)4 * size.width * size.height) == 0)
        canvas->buffer = blurd_buffer_import(blurd, fd, &layout, NULL);
    if (canvas->buffer)
        canvas->offered = shm_client_offer(canvas->shm, fd, size);
    close(fd);
    return canvas->offered;
}

/* The surface covers the output, and its buffer has the output's own scale and rotation. */
static void lay_over(struct weston_view *view, struct weston_output *output)
{
    struct weston_surface *surface = view->surface;
    weston_surface_set_size(surface, output->width, output->height);
    weston_matrix_init(&surface->surface_to_buffer_matrix);
    weston_matrix_translate(&surface->surface_to_buffer_matrix, (float)output->pos.c.x,
                            (float)output->pos.c.y, 0);
    weston_matrix_multiply(&surface->surface_to_buffer_matrix, &output->matrix);
    weston_matrix_invert(&surface->buffer_to_surface_matrix, &surface->surface_to_buffer_matrix);
    surface->buffer_viewport.buffer.scale = output->current_scale;
    surface->buffer_viewport.buffer.transform = output->transform;
    surface->width_from_buffer = output->width;
    surface->height_from_buffer = output->height;
    weston_view_set_position(view, output->pos);
    weston_view_update_transform(view);
}

bool canvas_init(struct canvas *canvas, const struct offscreen *like, struct blurd *blurd,
                 struct shm_client *shm)
{
    struct weston_output *output = like->output;
    struct weston_paint_node *node = &canvas->node;
    *canvas = (struct canvas){.node = {.surface = weston_surface_create(output->compositor),
                                       .output = output,
                                       .plane = &output->primary_plane,
                                       .has_valid_colour = true},
                              .shm = shm};
    weston_matrix_init(&node->buffer_to_output);
    weston_matrix_init(&node->output_to_buffer);
    pixman_region32_init(&node->visible);
    pixman_region32_init(&node->damage);
    wl_list_init(&node->z_order_link);
    node->view = node->surface ? weston_view_create(node->surface) : NULL;
    if (!node->view)
        return false;
    lay_over(node->view, output);
    return (like->is_dmabuf ? create_dmabuf : create_memory)(canvas, like->size, blurd);
}

void canvas_finish(struct canvas *canvas)
{
    weston_surface_unref(canvas->node.surface);
    if (canvas->imported.destroy_renderer_data)
        canvas->imported.destroy_renderer_data(&canvas->imported);
    if (canvas->memory)
        canvas->memory->destroy(canvas->memory);
    shm_client_withdraw(canvas->shm, canvas->offered);
    blurd_buffer_destroy(canvas->buffer);
    pixman_region32_fini(&canvas->node.visible);
    pixman_region32_fini(&canvas->node.damage);
}

bool canvas_is_ready(struct canvas *canvas)
{
    struct weston_surface *surface = canvas->node.surface;
    struct weston_buffer *buffer =
        surface->buffer_ref.buffer ? NULL : shm_client_find(canvas->shm, canvas->offered);
    if (buffer)
        attach(canvas, buffer);
    return surface->buffer_ref.buffer;
}

void canvas_refresh(struct canvas *canvas, pixman_box32_t box)
{
    struct weston_surface *surface = canvas->node.surface;
    struct weston_coord corner = canvas->node.output->pos.c;
    if (canvas->memory)
        return;
    pixman_region32_reset(&surface->damage, &box);
    pixman_region32_translate(&surface->damage, -(int)corner.x, -(int)corner.y);
    surface->compositor->renderer->flush_damage(&canvas->node);
    pixman_region32_clear(&surface->damage);
}

void canvas_show(struct canvas *canvas, struct weston_paint_node *above, pixman_box32_t box,
                 float alpha)
{
    struct weston_paint_node *node = &canvas->node;
    pixman_region32_reset(&node->visible, &box);
    node->view->alpha = alpha;
    node->is_fully_opaque = true;
    wl_list_insert(above ? &above->z_order_link : &node->output->paint_node_z_order_list,
                   &node->z_order_link);
}

void canvas_hide(struct canvas *canvas)
{
    wl_list_remove(&canvas->node.z_order_link);
    wl_list_init(&canvas->node.z_order_link);
}
