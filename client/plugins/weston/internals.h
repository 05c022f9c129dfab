/* Some structs and exported functions that Weston 14 does not install a header for. Weston gives a
 * module no hook between one window and the next. So this module draws a part of the scene by
 * calling the renderer as a backend does, and puts paint nodes of its own among Weston's.
 *
 * The layouts change with Weston's major version, so the module builds and loads only for that one.
 * Members that it does not use are left as anonymous pointers. */
#pragma once

#include <libweston/libweston.h>

struct pixel_format_info;
const struct pixel_format_info *pixel_format_get_info(uint32_t fourcc);

pixman_box32_t weston_matrix_transform_rect(struct weston_matrix *matrix, pixman_box32_t box);
void weston_buffer_reference(struct weston_buffer_reference *reference,
                             struct weston_buffer *buffer, enum weston_buffer_reference_type type);
void weston_output_disable_planes_incr(struct weston_output *output);
void weston_output_disable_planes_decr(struct weston_output *output);

struct weston_output_color_outcome {
    void *from_srgb[2], *from_blend_to_output;
};

struct weston_paint_node {
    struct wl_list surface_link;
    struct weston_surface *surface;
    struct wl_list view_link;
    struct weston_view *view;
    struct wl_list output_link;
    struct weston_output *output;
    int status;
    struct weston_matrix buffer_to_output, output_to_buffer;
    bool needs_filtering, has_valid_transform;
    enum wl_output_transform transform;
    struct wl_list z_order_link;       /* in the output's list, which starts at the top */
    pixman_region32_t visible, damage; /* in global coordinates */
    struct weston_plane *plane, *next_plane;
    struct {
        void *transform;
        bool is_identity;
    } colour;
    bool has_valid_colour;
    uint32_t plane_failures;
    bool is_fully_opaque, is_fully_blended, is_direct, draws_solid;
    struct weston_solid_buffer_values solid;
    bool needs_hole;
    uint32_t feedback_flags;
};

struct dmabuf_attributes {
    int32_t width, height;
    uint32_t fourcc, flags;
    int plane_count, fds[4];
    uint32_t offsets[4], strides[4];
    uint64_t modifier;
};

struct linux_dmabuf_memory {
    struct dmabuf_attributes *attributes;
    void (*destroy)(struct linux_dmabuf_memory *memory);
};

struct linux_dmabuf_buffer {
    void *resources[2];
    struct weston_compositor *compositor;
    struct dmabuf_attributes attributes;
    void *renderer_data;
    void (*destroy_renderer_data)(struct linux_dmabuf_buffer *buffer);
    bool is_direct;
};

bool weston_compositor_import_dmabuf(struct weston_compositor *compositor,
                                     struct linux_dmabuf_buffer *buffer);

struct weston_renderbuffer;
void weston_renderbuffer_unref(struct weston_renderbuffer *renderbuffer);

struct gl_target {
    struct weston_size size;
    struct weston_geometry area;
};

struct gl_renderer_interface {
    void *unused[2];
    int (*output_fbo_create)(struct weston_output *output, const struct gl_target *target);
    void (*output_destroy)(struct weston_output *output);
    void *set_border;
    int (*create_fence_fd)(struct weston_output *output);
    /* After each repaint, what was drawn is read back into `pixels`. */
    struct weston_renderbuffer *(*create_fbo)(struct weston_output *output,
                                              const struct pixel_format_info *format, int width,
                                              int height, uint32_t *pixels);
};

struct pixman_target {
    bool has_shadow;
    struct weston_size size;
    const struct pixel_format_info *format;
};

struct pixman_renderer_interface {
    int (*output_create)(struct weston_output *output, const struct pixman_target *target);
    void (*output_destroy)(struct weston_output *output);
    struct weston_renderbuffer *(*create_image_from_ptr)(struct weston_output *output,
                                                         const struct pixel_format_info *format,
                                                         int width, int height, uint32_t *pixels,
                                                         int stride);
};

struct weston_renderer {
    int (*read_pixels)(struct weston_output *output, const struct pixel_format_info *format,
                       void *pixels, uint32_t x, uint32_t y, uint32_t width, uint32_t height);
    void (*repaint_output)(struct weston_output *output, pixman_region32_t *damage,
                           struct weston_renderbuffer *renderbuffer);
    void *resize_output;
    void (*flush_damage)(struct weston_paint_node *node);
    void (*attach)(struct weston_paint_node *node);
    void *unused[5];
    void (*buffer_init)(struct weston_compositor *compositor, struct weston_buffer *buffer);
    /* On success, the renderbuffer owns `memory`. */
    struct weston_renderbuffer *(*create_renderbuffer_dmabuf)(struct weston_output *output,
                                                              struct linux_dmabuf_memory *memory);
    void *remove_renderbuffer_dmabuf;
    /* NULL where the renderer has no dma-bufs. */
    struct linux_dmabuf_memory *(*dmabuf_alloc)(struct weston_renderer *renderer, unsigned width,
                                                unsigned height, uint32_t fourcc,
                                                const uint64_t *modifiers, unsigned count);
    enum weston_renderer_type type;
    const struct gl_renderer_interface *gl;
    const struct pixman_renderer_interface *pixman;
};

/* The screenshots that wait for an output's next frame, and that frame's size and format. */
struct weston_output_capture_info {
    struct wl_list waiting, sources;
    struct {
        int source, width, height;
        uint32_t fourcc;
    } kinds[4];
};

/* Iterates over an output's paint nodes, from the bottom of the stack to the top. */
#define EACH_NODE_UPWARD(node, output) \
    wl_list_for_each_reverse(node, &(output)->paint_node_z_order_list, z_order_link)
