/* The one output: drawing the scene, and showing it with or without its effects. */
#pragma once

#include "effects.h"

#include <wlr/render/allocator.h>
#include <wlr/types/wlr_scene.h>

struct screen {
    struct wlr_scene *scene;
    struct wlr_renderer *renderer;
    struct wlr_allocator *allocator;
    struct effects effects;
    int deadline_ms;

    struct wlr_output *output; /* NULL until screen_attach */
    struct wlr_scene_output *scene_output;
    struct wlr_buffer *plain, *result;
    struct wl_event_source *deadline;
    bool waiting; /* a frame is in `plain`, and the daemon has yet to answer */
    struct wl_listener frame, destroy;
};

bool screen_attach(struct screen *screen, struct wlr_output *output);
