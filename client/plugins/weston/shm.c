/* The module's own Wayland client, which offers shared memory to the compositor. */
#include "weston/shm.h"

#include <string.h>
#include <sys/socket.h>
#include <unistd.h>
#include <wayland-client.h>

static void on_global(void *data, struct wl_registry *registry, uint32_t name,
                      const char *interface, uint32_t version)
{
    (void)version;
    struct shm_client *client = data;
    if (strcmp(interface, wl_shm_interface.name) == 0)
        client->shm = wl_registry_bind(registry, name, &wl_shm_interface, 1);
}

static void on_global_removed(void *data, struct wl_registry *registry, uint32_t name)
{
    (void)data, (void)registry, (void)name;
}

static int on_readable(int fd, uint32_t mask, void *data)
{
    (void)fd, (void)mask;
    struct shm_client *client = data;
    if (wl_display_prepare_read(client->display) == 0)
        wl_display_read_events(client->display);
    if (wl_display_dispatch_pending(client->display) < 0) {
        wl_event_source_remove(client->readable);
        client->readable = NULL;
    }
    wl_display_flush(client->display);
    return 0;
}

static void on_served_destroyed(struct wl_listener *listener, void *data)
{
    (void)data;
    struct shm_client *client = wl_container_of(listener, client, served_destroyed);
    client->served = NULL;
}

bool shm_client_init(struct shm_client *client, struct weston_compositor *compositor)
{
    static const struct wl_registry_listener listener = {on_global, on_global_removed};
    *client = (struct shm_client){compositor, .served_destroyed.notify = on_served_destroyed};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    client->served = wl_client_create(compositor->wl_display, ends[0]);
    if (client->served)
        wl_client_add_destroy_listener(client->served, &client->served_destroyed);
    else
        close(ends[0]);
    client->display = wl_display_connect_to_fd(ends[1]);
    if (client->served && client->display)
        client->registry = wl_display_get_registry(client->display);
    if (!client->registry)
        return false;
    wl_registry_add_listener(client->registry, &listener, client);
    wl_display_flush(client->display);
    client->readable = wl_event_loop_add_fd(wl_display_get_event_loop(compositor->wl_display),
                                            ends[1], WL_EVENT_READABLE, on_readable, client);
    return client->readable;
}

void shm_client_finish(struct shm_client *client)
{
    if (client->readable)
        wl_event_source_remove(client->readable);
    if (client->shm)
        wl_shm_destroy(client->shm);
    if (client->registry)
        wl_registry_destroy(client->registry);
    if (client->display)
        wl_display_disconnect(client->display);
    if (client->served)
        wl_client_destroy(client->served);
}

struct wl_buffer *shm_client_offer(struct shm_client *client, int fd, struct weston_size size)
{
    struct wl_shm_pool *pool =
        client->shm ? wl_shm_create_pool(client->shm, fd, 4 * size.width * size.height) : NULL;
    if (!pool)
        return NULL;
    struct wl_buffer *buffer = wl_shm_pool_create_buffer(pool, 0, size.width, size.height,
                                                         4 * size.width, WL_SHM_FORMAT_XRGB8888);
    wl_shm_pool_destroy(pool);
    wl_display_flush(client->display);
    return buffer;
}

void shm_client_withdraw(struct shm_client *client, struct wl_buffer *buffer)
{
    if (!buffer)
        return;
    wl_buffer_destroy(buffer);
    wl_display_flush(client->display);
}

struct weston_buffer *shm_client_find(struct shm_client *client, struct wl_buffer *buffer)
{
    struct wl_resource *resource =
        client->served
            ? wl_client_get_object(client->served, wl_proxy_get_id((struct wl_proxy *)buffer))
            : NULL;
    return resource ? weston_buffer_from_resource(client->compositor, resource) : NULL;
}
