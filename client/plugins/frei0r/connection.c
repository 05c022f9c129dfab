/* A filter's shared connection, behind a mutex. */
#include "frei0r/connection.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct blurd *blurd;
static int users;

bool connection_join(void)
{
    pthread_mutex_lock(&lock);
    if (!blurd)
        blurd = blurd_create(
            &(struct blurd_options){sizeof(struct blurd_options), .daemon = BLURD_DAEMON_ANY},
            NULL);
    bool joined = blurd;
    users += joined;
    pthread_mutex_unlock(&lock);
    return joined;
}

void connection_leave(void)
{
    pthread_mutex_lock(&lock);
    if (--users == 0) {
        blurd_disconnect(blurd);
        blurd = NULL;
    }
    pthread_mutex_unlock(&lock);
}

struct blurd_buffer *connection_allocate(uint32_t width, uint32_t height, struct blurd_error *error)
{
    pthread_mutex_lock(&lock);
    struct blurd_buffer *buffer =
        blurd_buffer_create(blurd, width, height, BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT, error);
    pthread_mutex_unlock(&lock);
    return buffer;
}

void connection_free(struct blurd_buffer *buffer)
{
    pthread_mutex_lock(&lock);
    blurd_buffer_destroy(buffer);
    pthread_mutex_unlock(&lock);
}

static bool try_rendering(const struct blurd_chain *chain, const struct blurd_frame frames[2],
                          struct blurd_buffer *output, struct blurd_error *error)
{
    struct blurd_request request = {sizeof request, .output = output};
    struct blurd_queue *queue =
        blurd_keep_connected(blurd, error) ? blurd_queue_create(blurd, chain, true, error) : NULL;
    bool done = queue && blurd_queue_push(queue, &frames[0], error) &&
                blurd_queue_push(queue, &frames[1], error) &&
                blurd_queue_prepare(queue, &request, 0, error) && blurd_run(blurd, &request, error);
    blurd_queue_destroy(queue);
    return done;
}

bool connection_render(const struct blurd_chain *chain, const struct blurd_frame frames[2],
                       struct blurd_buffer *output, struct blurd_error *error)
{
    pthread_mutex_lock(&lock);
    bool done =
        try_rendering(chain, frames, output, error) ||
        (error->code == BLURD_ERROR_DISCONNECTED && try_rendering(chain, frames, output, error));
    pthread_mutex_unlock(&lock);
    return done;
}
