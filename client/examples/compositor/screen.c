/* Draws the scene into a buffer, and shows the daemon's result or, at the deadline, the plain
 * frame. */
#include "screen.h"

#include <blurd_gl.h>

#include <drm_fourcc.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>
#include <wlr/render/drm_format_set.h>
#include <wlr/render/wlr_renderer.h>
#include <wlr/types/wlr_compositor.h>
#include <wlr/types/wlr_output.h>
#include <wlr/version.h>

static struct wlr_render_pass *begin_output_pass(struct wlr_output *output,
                                                 struct wlr_output_state *state)
{
#if WLR_VERSION_MINOR >= 19
    return wlr_output_begin_render_pass(output, state, NULL);
#else
    return wlr_output_begin_render_pass(output, state, NULL, NULL);
#endif
}

static void show(struct screen *screen, struct wlr_buffer *buffer)
{
    screen->waiting = false;
    wl_event_source_timer_update(screen->deadline, 0);
    struct wlr_output_state state;
    wlr_output_state_init(&state);
    struct wlr_texture *texture = wlr_texture_from_buffer(screen->renderer, buffer);
    struct wlr_render_pass *pass = texture ? begin_output_pass(screen->output, &state) : NULL;
    if (pass) {
        wlr_render_pass_add_texture(pass, &(struct wlr_render_texture_options){.texture = texture});
        if (wlr_render_pass_submit(pass))
            wlr_output_commit_state(screen->output, &state);
    }
    wlr_output_state_finish(&state);
    wlr_texture_destroy(texture);

    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    wlr_scene_output_send_frame_done(screen->scene_output, &now);
}

static void on_effects_done(struct effects *effects, bool succeeded)
{
    struct screen *screen = wl_container_of(effects, screen, effects);
    if (screen->waiting)
        show(screen, succeeded ? screen->result : screen->plain);
}

static int on_deadline(void *data)
{
    struct screen *screen = data;
    fprintf(stderr, "blurd: no frame within %d ms\n", screen->deadline_ms);
    effects_note_missed(&screen->effects);
    show(screen, screen->plain);
    return 0;
}

static void draw_surface(struct wlr_scene_buffer *node, int x, int y, void *pass)
{
    struct wlr_scene_surface *shown = wlr_scene_surface_try_from_buffer(node);
    struct wlr_texture *texture = shown ? wlr_surface_get_texture(shown->surface) : NULL;
    if (texture)
        wlr_render_pass_add_texture(pass, &(struct wlr_render_texture_options){
                                              .texture = texture,
                                              .dst_box = {x, y, node->dst_width, node->dst_height},
                                          });
}

static void on_frame(struct wl_listener *listener, void *data)
{
    (void)data;
    struct screen *screen = wl_container_of(listener, screen, frame);
    struct wlr_render_pass *pass =
        screen->waiting ? NULL
                        : wlr_renderer_begin_buffer_pass(screen->renderer, screen->plain, NULL);
    if (!pass)
        return;
    wlr_render_pass_add_rect(pass, &(struct wlr_render_rect_options){
                                       .box = {0, 0, screen->plain->width, screen->plain->height},
                                       .color = {0.1F, 0.12F, 0.2F, 1},
                                   });
    wlr_scene_output_for_each_buffer(screen->scene_output, draw_surface, pass);
    int fence = blurd_gl_fence();
    wlr_render_pass_submit(pass);

    screen->waiting = effects_submit(&screen->effects, screen->plain, screen->result, fence);
    if (fence >= 0)
        close(fence);
    if (screen->waiting)
        wl_event_source_timer_update(screen->deadline, screen->deadline_ms);
    else
        show(screen, screen->plain);
}

static void on_destroy(struct wl_listener *listener, void *data)
{
    (void)data;
    struct screen *screen = wl_container_of(listener, screen, destroy);
    screen->waiting = false;
    screen->output = NULL;
    effects_disconnect(&screen->effects);
    wl_list_remove(&screen->frame.link);
    wl_list_remove(&screen->destroy.link);
    wl_event_source_remove(screen->deadline);
    wlr_buffer_drop(screen->plain);
    wlr_buffer_drop(screen->result);
}

bool screen_attach(struct screen *screen, struct wlr_output *output)
{
    if (screen->output || !wlr_output_init_render(output, screen->allocator, screen->renderer))
        return false;
    struct wlr_output_state state;
    wlr_output_state_init(&state);
    wlr_output_state_set_enabled(&state, true);
    if (wlr_output_preferred_mode(output))
        wlr_output_state_set_mode(&state, wlr_output_preferred_mode(output));
    bool enabled = wlr_output_commit_state(output, &state);
    wlr_output_state_finish(&state);
    if (!enabled)
        return false;

    /* Linear buffers suit a daemon on any backend. A tuned compositor would pick a modifier from
     * blurd_get_info. */
    struct wlr_drm_format_set formats = {0};
    wlr_drm_format_set_add(&formats, DRM_FORMAT_XRGB8888, DRM_FORMAT_MOD_LINEAR);
    const struct wlr_drm_format *format = wlr_drm_format_set_get(&formats, DRM_FORMAT_XRGB8888);
    screen->plain =
        wlr_allocator_create_buffer(screen->allocator, output->width, output->height, format);
    screen->result =
        wlr_allocator_create_buffer(screen->allocator, output->width, output->height, format);
    wlr_drm_format_set_finish(&formats);
    if (!screen->plain || !screen->result)
        return false;

    screen->output = output;
    screen->scene_output = wlr_scene_output_create(screen->scene, output);
    screen->deadline = wl_event_loop_add_timer(screen->effects.loop, on_deadline, screen);
    screen->effects.done = on_effects_done;
    screen->frame.notify = on_frame;
    screen->destroy.notify = on_destroy;
    wl_signal_add(&output->events.frame, &screen->frame);
    wl_signal_add(&output->events.destroy, &screen->destroy);
    return true;
}
