/* A small Wayland compositor with a frosted panel. Any key or SIGUSR1 shakes it, and Escape quits.
 *
 *     blur-compositor [DEADLINE-MS]      how long a frame waits for the daemon
 *
 * Until then the last frame stays up. A dropped frame is less of a jolt than a plain one. */
#include "screen.h"

#include <linux/input-event-codes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <wlr/backend.h>
#include <wlr/render/wlr_renderer.h>
#include <wlr/types/wlr_compositor.h>
#include <wlr/types/wlr_data_device.h>
#include <wlr/types/wlr_output_layout.h>
#include <wlr/types/wlr_screencopy_v1.h>
#include <wlr/types/wlr_xdg_output_v1.h>
#include <wlr/types/wlr_xdg_shell.h>

struct compositor {
    struct wl_display *display;
    struct wlr_output_layout *layout;
    struct screen screen;
    int windows;
    struct wl_listener new_output, new_input, new_surface;
};

struct keyboard {
    struct compositor *compositor;
    struct wl_listener key, destroy;
};

static void listen_to(struct wl_signal *signal, struct wl_listener *listener,
                      wl_notify_func_t notify)
{
    listener->notify = notify;
    wl_signal_add(signal, listener);
}

static void on_new_output(struct wl_listener *listener, void *output)
{
    struct compositor *compositor = wl_container_of(listener, compositor, new_output);
    if (screen_attach(&compositor->screen, output))
        wlr_output_layout_add(compositor->layout, output, 0, 0);
}

static void on_new_surface(struct wl_listener *listener, void *data)
{
    struct compositor *compositor = wl_container_of(listener, compositor, new_surface);
    struct wlr_xdg_surface *surface = data;
    if (surface->role != WLR_XDG_SURFACE_ROLE_TOPLEVEL)
        return;
    struct wlr_scene_node *node =
        wlr_scene_xdg_surface_create(&compositor->screen.scene->node, surface);
    int place = compositor->windows++ % 3;
    if (node)
        wlr_scene_node_set_position(node, 60 + 260 * place, 350 - 150 * place);
}

static void on_key(struct wl_listener *listener, void *data)
{
    struct keyboard *keyboard = wl_container_of(listener, keyboard, key);
    const struct wlr_event_keyboard_key *event = data;
    if (event->keycode == KEY_ESC)
        wl_display_terminate(keyboard->compositor->display);
    else if (event->state == WL_KEYBOARD_KEY_STATE_PRESSED)
        effects_shake(&keyboard->compositor->screen.effects);
}

static void on_keyboard_gone(struct wl_listener *listener, void *data)
{
    (void)data;
    struct keyboard *keyboard = wl_container_of(listener, keyboard, destroy);
    wl_list_remove(&keyboard->key.link);
    wl_list_remove(&keyboard->destroy.link);
    free(keyboard);
}

static void on_new_input(struct wl_listener *listener, void *data)
{
    struct wlr_input_device *device = data;
    struct keyboard *keyboard =
        device->type == WLR_INPUT_DEVICE_KEYBOARD ? calloc(1, sizeof *keyboard) : NULL;
    if (!keyboard)
        return;
    keyboard->compositor = wl_container_of(listener, keyboard->compositor, new_input);
    listen_to(&device->keyboard->events.key, &keyboard->key, on_key);
    listen_to(&device->events.destroy, &keyboard->destroy, on_keyboard_gone);
}

static int on_signal(int number, void *data)
{
    struct compositor *compositor = data;
    if (number == SIGUSR1)
        effects_shake(&compositor->screen.effects);
    else
        wl_display_terminate(compositor->display);
    return 0;
}

int main(int argc, char **argv)
{
    static struct compositor compositor;
    struct wl_display *display = compositor.display = wl_display_create();
    struct screen *screen = &compositor.screen;
    struct wlr_backend *backend = wlr_backend_autocreate(display);
    screen->renderer = backend ? wlr_renderer_autocreate(backend) : NULL;
    screen->allocator =
        screen->renderer ? wlr_allocator_autocreate(backend, screen->renderer) : NULL;
    screen->deadline_ms = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 250;
    if (!screen->allocator || screen->deadline_ms < 1) {
        fputs(screen->allocator ? "usage: blur-compositor [DEADLINE-MS]\n"
                                : "blur-compositor: wlroots does not start\n",
              stderr);
        return EXIT_FAILURE;
    }
    screen->scene = wlr_scene_create();
    screen->effects.loop = wl_display_get_event_loop(display);
    compositor.layout = wlr_output_layout_create();

    wlr_renderer_init_wl_display(screen->renderer, display);
    wlr_compositor_create(display, screen->renderer);
    wlr_data_device_manager_create(display);
    wlr_screencopy_manager_v1_create(display);
    wlr_xdg_output_manager_v1_create(display, compositor.layout);
    listen_to(&wlr_xdg_shell_create(display)->events.new_surface, &compositor.new_surface,
              on_new_surface);
    listen_to(&backend->events.new_output, &compositor.new_output, on_new_output);
    listen_to(&backend->events.new_input, &compositor.new_input, on_new_input);
    wl_event_loop_add_signal(screen->effects.loop, SIGUSR1, on_signal, &compositor);
    wl_event_loop_add_signal(screen->effects.loop, SIGTERM, on_signal, &compositor);

    const char *socket = wl_display_add_socket_auto(display);
    bool started = socket && wlr_backend_start(backend);
    if (started) {
        fprintf(stderr, "blur-compositor: WAYLAND_DISPLAY=%s\n", socket);
        wl_display_run(display);
    }
    wl_display_destroy_clients(display);
    wlr_backend_destroy(backend);
    wl_display_destroy(display);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
