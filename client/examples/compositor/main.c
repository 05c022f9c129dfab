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
#include <wlr/types/wlr_keyboard.h>
#include <wlr/types/wlr_output_layout.h>
#include <wlr/types/wlr_screencopy_v1.h>
#include <wlr/types/wlr_subcompositor.h>
#include <wlr/types/wlr_xdg_output_v1.h>
#include <wlr/types/wlr_xdg_shell.h>

#define COMPOSITOR_VERSION 5
#define XDG_SHELL_VERSION 3

struct compositor {
    struct wl_display *display;
    struct wlr_output_layout *layout;
    struct screen screen;
    int windows;
    struct wl_listener new_output, new_input, new_toplevel;
};

struct window {
    struct wlr_xdg_toplevel *toplevel;
    struct wl_listener commit, destroy;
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

/* A client draws nothing until its first commit is answered. A size of 0 lets it choose. */
static void on_window_commit(struct wl_listener *listener, void *data)
{
    (void)data;
    struct window *window = wl_container_of(listener, window, commit);
    if (window->toplevel->base->initial_commit)
        wlr_xdg_toplevel_set_size(window->toplevel, 0, 0);
}

static void on_window_gone(struct wl_listener *listener, void *data)
{
    (void)data;
    struct window *window = wl_container_of(listener, window, destroy);
    wl_list_remove(&window->commit.link);
    wl_list_remove(&window->destroy.link);
    free(window);
}

static void on_new_toplevel(struct wl_listener *listener, void *data)
{
    struct compositor *compositor = wl_container_of(listener, compositor, new_toplevel);
    struct wlr_xdg_toplevel *toplevel = data;
    struct wlr_scene_tree *tree =
        wlr_scene_xdg_surface_create(&compositor->screen.scene->tree, toplevel->base);
    struct window *window = tree ? calloc(1, sizeof *window) : NULL;
    if (!window)
        return;
    int place = compositor->windows++ % 3;
    wlr_scene_node_set_position(&tree->node, 60 + 260 * place, 350 - 150 * place);
    window->toplevel = toplevel;
    listen_to(&toplevel->base->surface->events.commit, &window->commit, on_window_commit);
    listen_to(&toplevel->events.destroy, &window->destroy, on_window_gone);
}

static void on_key(struct wl_listener *listener, void *data)
{
    struct keyboard *keyboard = wl_container_of(listener, keyboard, key);
    const struct wlr_keyboard_key_event *event = data;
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
    listen_to(&wlr_keyboard_from_input_device(device)->events.key, &keyboard->key, on_key);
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
    struct wlr_backend *backend = wlr_backend_autocreate(wl_display_get_event_loop(display), NULL);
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
    compositor.layout = wlr_output_layout_create(display);

    wlr_renderer_init_wl_display(screen->renderer, display);
    wlr_compositor_create(display, COMPOSITOR_VERSION, screen->renderer);
    wlr_subcompositor_create(display);
    wlr_data_device_manager_create(display);
    wlr_screencopy_manager_v1_create(display);
    wlr_xdg_output_manager_v1_create(display, compositor.layout);
    listen_to(&wlr_xdg_shell_create(display, XDG_SHELL_VERSION)->events.new_toplevel,
              &compositor.new_toplevel, on_new_toplevel);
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
    wl_list_remove(&compositor.new_toplevel.link);
    wl_list_remove(&compositor.new_output.link);
    wl_list_remove(&compositor.new_input.link);
    wlr_backend_destroy(backend);
    wl_display_destroy(display);
    return started ? EXIT_SUCCESS : EXIT_FAILURE;
}
