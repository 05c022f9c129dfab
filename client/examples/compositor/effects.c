/* A frosted panel and a shake, rendered by the daemon without blocking. */
#include "effects.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

#define RETRY_SECONDS 0.25
#define SHAKE_SECONDS 1.5
#define REHEARSALS 48

enum {
    FROST,
    SHAKE
};

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

void effects_shake(struct effects *effects)
{
    effects->shaken_at = now();
}

void effects_note_missed(struct effects *effects)
{
    effects->missed++;
}

void effects_disconnect(struct effects *effects)
{
    if (effects->readable)
        wl_event_source_remove(effects->readable);
    blurd_disconnect(effects->blurd);
    blurd_chain_destroy(effects->chain);
    blurd_buffer_destroy(effects->input);
    blurd_buffer_destroy(effects->output);
    *effects = (struct effects){
        .loop = effects->loop, .done = effects->done, .next_attempt = now() + RETRY_SECONDS};
}

static int on_readable(int fd, uint32_t mask, void *data)
{
    (void)fd, (void)mask;
    struct effects *effects = data;
    if (!blurd_dispatch(effects->blurd, NULL))
        effects_disconnect(effects);
    return 0;
}

/* Imports a buffer, which is a dma-buf under a GPU renderer and shared memory under pixman. */
static struct blurd_buffer *share(struct blurd *blurd, struct wlr_buffer *buffer,
                                  struct blurd_error *error)
{
    struct wlr_dmabuf_attributes planes;
    if (wlr_buffer_get_dmabuf(buffer, &planes)) {
        struct blurd_dmabuf dmabuf = {.size = sizeof dmabuf,
                                      .width = (uint32_t)planes.width,
                                      .height = (uint32_t)planes.height,
                                      .fourcc = planes.format,
                                      .modifier = planes.modifier,
                                      .plane_count = (uint32_t)planes.n_planes};
        for (int i = 0; i < planes.n_planes; i++) {
            dmabuf.fds[i] = planes.fd[i];
            dmabuf.offsets[i] = planes.offset[i];
            dmabuf.strides[i] = planes.stride[i];
        }
        return blurd_buffer_import_dmabuf(blurd, &dmabuf, error);
    }
    struct wlr_shm_attributes shm = {.fd = -1};
    wlr_buffer_get_shm(buffer, &shm);
    struct blurd_layout layout = {.size = sizeof layout,
                                  .width = (uint32_t)shm.width,
                                  .height = (uint32_t)shm.height,
                                  .stride = (uint32_t)shm.stride,
                                  .offset = (uint64_t)shm.offset};
    return blurd_layout_set_fourcc(&layout, shm.format, error)
               ? blurd_buffer_import(blurd, shm.fd, &layout, error)
               : NULL;
}

static void ignore(void *user, const struct blurd_result *result)
{
    (void)user, (void)result;
}

/* Does what blurd_warm_up does, without blocking. The first frames queue behind these requests. */
static bool rehearse(struct effects *effects, struct blurd_error *error)
{
    struct blurd_request request = {.size = sizeof request,
                                    .chain = effects->chain,
                                    .input = effects->input,
                                    .output = effects->output,
                                    .rehearsal = true};
    for (int i = 0; i <= REHEARSALS; i++) {
        request.clock = 0.618 * i;
        if (!blurd_chain_set_number(effects->chain, SHAKE, "trauma", (double)i / REHEARSALS,
                                    error) ||
            !blurd_submit(effects->blurd, &request, ignore, NULL, error))
            return false;
    }
    return true;
}

static bool connect_daemon(struct effects *effects, struct wlr_buffer *plain,
                           struct wlr_buffer *result)
{
    struct blurd_options options = {.size = sizeof options, .nonblocking = true};
    effects->blurd = blurd_connect(&options, NULL);
    if (!effects->blurd)
        return false;
    effects->readable = wl_event_loop_add_fd(effects->loop, blurd_fd(effects->blurd),
                                             WL_EVENT_READABLE, on_readable, effects);

    struct blurd_error error;
    char panel[160];
    snprintf(panel, sizeof panel,
             "frost:sigma=14,saturation=1.4,tint=ffffff38,corner=20,region=%d/%d/%d/110", 40,
             plain->height - 150, plain->width - 80);
    effects->chain = blurd_chain_parse(panel, &error);
    if (effects->chain && blurd_chain_append(effects->chain, "shake:border=hide", &error))
        effects->input = share(effects->blurd, plain, &error);
    if (effects->input)
        effects->output = share(effects->blurd, result, &error);
    if (effects->output && rehearse(effects, &error))
        return effects->readable;
    fprintf(stderr, "blurd: %s\n", error.message);
    return false;
}

static void on_rendered(void *user, const struct blurd_result *result)
{
    struct effects *effects = user;
    if (result->error && result->error->code != BLURD_ERROR_CANCELLED)
        fprintf(stderr, "blurd: %s\n", result->error->message);
    effects->busy = false;
    if (effects->missed)
        blurd_report_missed_frames(effects->blurd, effects->missed);
    effects->missed = 0;
    effects->done(effects, !result->error);
}

bool effects_submit(struct effects *effects, struct wlr_buffer *plain, struct wlr_buffer *result,
                    int fence)
{
    if (!effects->blurd && now() >= effects->next_attempt &&
        !connect_daemon(effects, plain, result))
        effects_disconnect(effects);
    /* The daemon may still be writing a late frame, so no other can start. */
    effects->missed += effects->busy;
    if (!effects->blurd || effects->busy)
        return false;

    double trauma =
        effects->shaken_at > 0 ? fmax(1 - (now() - effects->shaken_at) / SHAKE_SECONDS, 0) : 0;
    struct blurd_request request = {.size = sizeof request,
                                    .chain = effects->chain,
                                    .input = effects->input,
                                    .output = effects->output,
                                    .clock = now(),
                                    .acquire_fence = fence >= 0 ? &fence : NULL};
    effects->busy = blurd_chain_set_number(effects->chain, SHAKE, "trauma", trauma, NULL) &&
                    blurd_submit(effects->blurd, &request, on_rendered, effects, NULL);
    return effects->busy;
}
