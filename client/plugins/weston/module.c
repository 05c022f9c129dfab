/* A Weston module that puts frost or glass behind translucent panels and windows, and shakes the
 * screen. This file starts and ends it, and takes requests to shake. */
#include "weston/internals.h"
#include "weston/screen.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <weston.h>

/* Reads the shake pipe. Each line adds its number to the trauma, and an empty line adds 1. */
static int on_shake(int fd, uint32_t mask, void *data)
{
    (void)mask;
    struct module *module = data;
    char text[PIPE_BUF + 1] = "";
    if (read(fd, text, sizeof text - 1) <= 0)
        return 0;
    for (char *rest = text, *line, *end; (line = strsep(&rest, "\n")) && (rest || *line);) {
        char *comma = strchr(line, ',');
        if (comma)
            *comma = '.';
        /* strtod wants a point, since Weston never calls setlocale */
        double trauma = strtod(line, &end), now = link_now();
        if (end[strspn(end, " \t\r")] || !(trauma >= 0)) {
            weston_log("blurd: %s takes a number from 0 to 1 on each line\n", module->fifo_path);
            continue;
        }
        module->calm_at =
            fmin(fmax(module->calm_at, now) + (end == line ? 1 : trauma) * SHAKE_SECONDS,
                 now + SHAKE_SECONDS);
    }
    weston_compositor_schedule_repaint(module->compositor);
    return 0;
}

/* Makes the shake pipe beside the compositor's socket. It is opened for writing too, so that
 * reading never meets its end. */
static bool open_fifo(struct module *module)
{
    const char *folder = getenv("XDG_RUNTIME_DIR"), *display = getenv("WAYLAND_DISPLAY");
    if (!folder || !display || asprintf(&module->fifo_path, "%s/%s.shake", folder, display) < 0) {
        module->fifo_path = NULL;
        return false;
    }
    unlink(module->fifo_path);
    if (mkfifo(module->fifo_path, 0600) == 0)
        module->fifo = open(module->fifo_path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (module->fifo < 0)
        return false;
    module->fifo_readable =
        wl_event_loop_add_fd(wl_display_get_event_loop(module->compositor->wl_display),
                             module->fifo, WL_EVENT_READABLE, on_shake, module);
    return module->fifo_readable;
}

static void on_output_created(struct wl_listener *listener, void *output)
{
    struct module *module = wl_container_of(listener, module, output_created);
    screen_add(module, output);
}

static void on_destroyed(struct wl_listener *listener, void *data)
{
    (void)data;
    struct module *module = wl_container_of(listener, module, destroyed);
    wl_list_remove(&module->destroyed.link);
    wl_list_remove(&module->output_created.link);
    screens_destroy(module);
    if (module->fifo_readable)
        wl_event_source_remove(module->fifo_readable);
    if (module->fifo >= 0) {
        close(module->fifo);
        unlink(module->fifo_path);
    }
    free(module->fifo_path);
    shm_client_finish(&module->shm);
    link_finish(&module->link);
    settings_finish(&module->settings);
    free(module);
}

// NOLINTNEXTLINE(readability-non-const-parameter): Weston declares it so
WL_EXPORT int wet_module_init(struct weston_compositor *compositor, int *argc, char *argv[])
{
    (void)argc, (void)argv;
    if (compositor->renderer->type != WESTON_RENDERER_GL &&
        compositor->renderer->type != WESTON_RENDERER_PIXMAN) {
        weston_log("blurd: the module does nothing without the gl or the pixman renderer\n");
        return 0;
    }
    struct module *module = malloc(sizeof *module);
    if (!module)
        return -1;
    *module = (struct module){compositor, .output_created.notify = on_output_created, .fifo = -1};
    if (!weston_compositor_add_destroy_listener_once(compositor, &module->destroyed,
                                                     on_destroyed)) {
        free(module);
        return 0;
    }
    wl_list_init(&module->screens);
    wl_signal_add(&compositor->output_created_signal, &module->output_created);
    settings_read(&module->settings, wet_get_config(compositor));
    if (!link_init(&module->link, compositor, module->settings.deadline_ms) ||
        !shm_client_init(&module->shm, compositor))
        return -1;
    if (module->settings.shake && !open_fifo(module))
        weston_log("blurd: cannot make the pipe that shakes the screen: %s\n", strerror(errno));
    struct weston_output *output;
    wl_list_for_each (output, &compositor->output_list, link)
        screen_add(module, output);
    return 0;
}
