/* A frei0r filter. While the daemon fails, one that can hide something gives black, and any other
 * passes frames through. */
#include "frei0r/filters.h"

#include <blurd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#pragma GCC visibility push(default)
#include <frei0r.h>
#pragma GCC visibility pop

/* A step this many times the usual one is a seek. The usual one follows a change of rate. */
#define SEEK_STEP 4
#define UNTIMED_STEP 0.04
#define RETRY_SECONDS 1
#define OPAQUE_BLACK 0xff000000U /* as RGBA bytes on a little-endian machine */

static const struct filter filter = FILTER;

struct instance {
    uint32_t width, height;
    double sliders[MOST_CONTROLS];
    struct blurd *blurd;
    struct blurd_buffer *current, *previous, *output;
    bool has_current, has_previous, has_complained;
    double time, step; /* of the current frame, and the usual one between two, as the host counts */
    time_t retry;
};

static int control_count(void)
{
    int count = 0;
    while (count < MOST_CONTROLS && filter.controls[count].key)
        count++;
    return count;
}

int f0r_init(void)
{
    return 1;
}

void f0r_deinit(void)
{
}

void f0r_get_plugin_info(f0r_plugin_info_t *info)
{
    *info = (f0r_plugin_info_t){filter.name,
                                "The blurd project",
                                F0R_PLUGIN_TYPE_FILTER,
                                F0R_COLOR_MODEL_RGBA8888,
                                FREI0R_MAJOR_VERSION,
                                0,
                                1,
                                control_count(),
                                filter.help};
}

void f0r_get_param_info(f0r_param_info_t *info, int index)
{
    *info = (f0r_param_info_t){filter.controls[index].key, F0R_PARAM_DOUBLE,
                               filter.controls[index].help};
}

f0r_instance_t f0r_construct(unsigned width, unsigned height)
{
    struct instance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return NULL;
    instance->width = width;
    instance->height = height;
    for (int i = 0; i < control_count(); i++) {
        const struct control *control = &filter.controls[i];
        instance->sliders[i] = (control->usual - control->low) / (control->high - control->low);
    }
    return instance;
}

static void disconnect(struct instance *instance)
{
    blurd_buffer_destroy(instance->current);
    blurd_buffer_destroy(instance->previous);
    blurd_buffer_destroy(instance->output);
    blurd_disconnect(instance->blurd);
    instance->current = instance->previous = instance->output = NULL;
    instance->blurd = NULL;
    instance->has_current = instance->has_previous = false;
}

void f0r_destruct(f0r_instance_t instance)
{
    disconnect(instance);
    free(instance);
}

void f0r_set_param_value(f0r_instance_t instance, f0r_param_t value, int index)
{
    ((struct instance *)instance)->sliders[index] = fmin(fmax(*(double *)value, 0), 1);
}

void f0r_get_param_value(f0r_instance_t instance, f0r_param_t value, int index)
{
    *(double *)value = ((struct instance *)instance)->sliders[index];
}

static bool open_connection(struct instance *instance, struct blurd_error *error)
{
    instance->blurd = blurd_connect(
        &(struct blurd_options){.size = sizeof(struct blurd_options), .daemon = BLURD_DAEMON_ANY},
        error);
    struct blurd_buffer **buffers[] = {&instance->current, &instance->previous, &instance->output};
    bool ready = instance->blurd;
    for (int i = 0; ready && i < 3; i++)
        ready =
            (*buffers[i] = blurd_buffer_create(instance->blurd, instance->width, instance->height,
                                               BLURD_FORMAT_RGBA8, BLURD_ALPHA_STRAIGHT, error));
    if (!ready)
        disconnect(instance);
    return ready;
}

/* The same time again is the same frame, as while a slider moves. */
static void take_frame(struct instance *instance, double time, const uint32_t *pixels)
{
    /* FFmpeg 5 gives no time for a frame whose rows it has had to pack. */
    if (!(fabs(time) < 1e10))
        time = instance->time + (instance->step > 0 ? instance->step : UNTIMED_STEP);
    double step = time - instance->time;
    if (instance->has_current && step != 0) {
        struct blurd_buffer *older = instance->previous;
        instance->previous = instance->current;
        instance->current = older;
        instance->has_previous =
            step > 0 && (instance->step == 0 || step < SEEK_STEP * instance->step);
        if (step > 0)
            instance->step = instance->step == 0 ? step
                                                 : fmin(fmax(step, 0.7 * instance->step),
                                                        SEEK_STEP * instance->step);
    }
    instance->has_current = true;
    instance->time = time;
    memcpy(blurd_buffer_data(instance->current), pixels, blurd_buffer_size(instance->current));
}

static bool render(struct instance *instance, struct blurd_error *error)
{
    bool can_work = !filter.takes_previous || instance->has_previous;
    struct blurd_chain *chain =
        can_work ? blurd_chain_parse(filter.effect, error) : blurd_chain_create(error);
    bool ready = chain && (!can_work || !filter.takes_previous ||
                           blurd_chain_set_buffer(chain, 0, "previous", instance->previous, error));
    for (int i = 0; ready && can_work && i < control_count(); i++) {
        const struct control *control = &filter.controls[i];
        ready = blurd_chain_set_number(
            chain, 0, control->key,
            control->low + instance->sliders[i] * (control->high - control->low), error);
    }
    /* frei0r counts seconds, but FFmpeg milliseconds. */
    struct blurd_request request = {.size = sizeof request,
                                    .chain = chain,
                                    .input = instance->current,
                                    .output = instance->output,
                                    .clock = instance->step > 2 ? instance->time / 1000
                                                                : instance->time};
    ready = ready && blurd_run(instance->blurd, &request, error);
    blurd_chain_destroy(chain);
    return ready;
}

static bool work(struct instance *instance, double when, const uint32_t *input,
                 struct blurd_error *error)
{
    if (!instance->blurd && !open_connection(instance, error))
        return false;
    take_frame(instance, when, input);
    if (render(instance, error))
        return true;
    /* The buffers outlive the daemon, and so the previous frame does. */
    return error->code == BLURD_ERROR_DISCONNECTED && blurd_reconnect(instance->blurd, error) &&
           render(instance, error);
}

void f0r_update(f0r_instance_t handle, double when, const uint32_t *input, uint32_t *output)
{
    struct instance *instance = handle;
    struct blurd_error error = {0};
    bool done = time(NULL) >= instance->retry && work(instance, when, input, &error);
    size_t count = (size_t)instance->width * instance->height;
    if (done || !filter.can_hide)
        memmove(output, done ? blurd_buffer_data(instance->output) : input, count * sizeof *output);
    for (size_t i = 0; !done && filter.can_hide && i < count; i++)
        output[i] = OPAQUE_BLACK;
    if (!done && error.code) {
        if (!instance->has_complained)
            fprintf(stderr, "%s: frames %s: %s\n", filter.name,
                    filter.can_hide ? "are black" : "pass through unchanged", error.message);
        disconnect(instance);
        instance->retry = time(NULL) + RETRY_SECONDS;
    }
    instance->has_complained = !done;
}
