/* Weston's renderers take shared memory only as a client's wl_buffer. So the module is a client of
 * its own compositor too, in the same thread, and its requests take a turn of the event loop. */
#pragma once

#include <libweston/libweston.h>

struct shm_client {
    struct weston_compositor *compositor;
    /* The compositor's end of the connection, or NULL once that has gone. */
    struct wl_client *served;
    struct wl_listener served_destroyed;
    struct wl_display *display;
    struct wl_registry *registry;
    struct wl_shm *shm; /* NULL until the registry announces it */
    struct wl_event_source *readable;
};

bool shm_client_init(struct shm_client *client, struct weston_compositor *compositor);
void shm_client_finish(struct shm_client *client);

/* Offers the compositor a buffer of XRGB pixels with no padding. The caller still owns the fd.
 * Returns NULL until the client has bound wl_shm. */
struct wl_buffer *shm_client_offer(struct shm_client *client, int fd, struct weston_size size);
void shm_client_withdraw(struct shm_client *client, struct wl_buffer *buffer);

/* The compositor's side of a buffer, or NULL if the compositor has not yet heard of it. */
struct weston_buffer *shm_client_find(struct shm_client *client, struct wl_buffer *buffer);
