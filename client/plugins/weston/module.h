/* What the module's outputs share. */
#pragma once

#include "weston/link.h"
#include "weston/settings.h"
#include "weston/shm.h"

struct module {
    struct weston_compositor *compositor;
    struct settings settings;
    struct link link;
    struct shm_client shm;
    struct wl_list screens;
    struct wl_listener output_created, destroyed;

    double calm_at; /* when the trauma will have faded, by link_now */
    char *fifo_path;
    int fifo;
    struct wl_event_source *fifo_readable;
};

/* Trauma fades from 1 to 0 in this many seconds. */
#define SHAKE_SECONDS 1.0
