/* A frei0r filter. While the daemon fails, a filter that may be hiding something gives black, and
 * any other passes frames through. */
#include "frei0r/connection.h"
#include "frei0r/filters.h"
#include "frei0r/frames.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC visibility push(default)
#include <frei0r.h>
#pragma GCC visibility pop

#define UNTIMED_STEP 0.04 /* seconds between frames that have no time: 25 a second */
/* frei0r counts seconds, but FFmpeg passes milliseconds. Frames that are always further apart than
 * this must be in milliseconds. */
#define MAX_STEP_SECONDS 2
#define OPAQUE_BLACK 0xff000000U /* as RGBA bytes on a little-endian machine */

static const struct filter filter = FILTER;
static char explanations[MAX_CONTROLS][80];

struct instance {
    struct viewer viewer;
    double sliders[MAX_CONTROLS];
    struct blurd_buffer *output;
    /* In the host's unit; the step between its frames is 0 until known. */
    double time, shortest_step;
    bool has_time, has_complained;
};

int f0r_init(void)
{
    for (int i = 0; i < control_count(&filter); i++) {
        const struct control *control = &filter.controls[i];
        double factor = *control->unit == '%' ? 100 : 1;
        snprintf(explanations[i], sizeof explanations[i], "%s, from %g to %g %s", control->label,
                 factor * control->low, factor * control->high, control->unit);
    }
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
                                2,
                                control_count(&filter),
                                filter.help};
}

void f0r_get_param_info(f0r_param_info_t *info, int index)
{
    /* MLT asks before it calls f0r_init, when the explanations are still empty. */
    *info = (f0r_param_info_t){filter.controls[index].key, F0R_PARAM_DOUBLE,
                               *explanations[index] ? explanations[index]
                                                    : filter.controls[index].label};
}

f0r_instance_t f0r_construct(unsigned width, unsigned height)
{
    struct instance *instance = calloc(1, sizeof *instance);
    if (!instance || !connection_join()) {
        free(instance);
        return NULL;
    }
    viewer_init(&instance->viewer, width, height);
    for (int i = 0; i < control_count(&filter); i++)
        instance->sliders[i] = usual_slider(&filter.controls[i]);
    return instance;
}

void f0r_destruct(f0r_instance_t handle)
{
    struct instance *instance = handle;
    viewer_finish(&instance->viewer);
    connection_free(instance->output);
    connection_leave();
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

static void take_time(struct instance *instance, double time)
{
    /* FFmpeg 5 gives no time for a frame whose rows it has had to pack. */
    if (!(fabs(time) < 1e10))
        time = !instance->has_time
                   ? 0
                   : instance->time +
                         (instance->shortest_step > 0 ? instance->shortest_step : UNTIMED_STEP);
    double step = instance->has_time ? time - instance->time : 0;
    if (step > 0 && (instance->shortest_step == 0 || step < instance->shortest_step))
        instance->shortest_step = step;
    instance->time = time;
    instance->has_time = true;
}

static bool set_controls(const struct instance *instance, struct blurd_chain *chain,
                         struct blurd_error *error)
{
    const struct viewer *viewer = &instance->viewer;
    int count = control_count(&filter) - (filter.has_region ? REGION_CONTROLS : 0);
    for (int i = 0; i < count; i++) {
        const struct control *control = &filter.controls[i];
        double value = control->low + instance->sliders[i] * (control->high - control->low);
        if (!blurd_chain_set_number(chain, 0, control->key,
                                    control->is_integer ? round(value) : value, error))
            return false;
    }
    blurd_chain_set_linear(chain, filter.is_linear);
    if (viewer->previous &&
        !blurd_chain_set_number(chain, 0, "scale", 1 / viewer->steps_back, error))
        return false;
    const double *sides = instance->sliders + count;
    if (!filter.has_region || (sides[0] == 0 && sides[1] == 0 && sides[2] == 1 && sides[3] == 1))
        return true;
    struct blurd_region region = {sides[0] * viewer->width, sides[1] * viewer->height,
                                  sides[2] * viewer->width, .height = sides[3] * viewer->height};
    return blurd_chain_set_regions(chain, 0, &region, 1, error);
}

static bool render(struct instance *instance, const uint32_t *input, struct blurd_error *error)
{
    struct viewer *viewer = &instance->viewer;
    if (!viewer_begin(viewer, instance->time, input, error))
        return false;
    if (filter.takes_previous)
        viewer_find_previous(viewer);
    if (!instance->output &&
        !(instance->output = connection_allocate(viewer->width, viewer->height, error)))
        return false;
    const struct blurd_frame frames[] = {
        {sizeof *frames, .input = viewer->previous ? viewer->previous->pixels : NULL},
        {sizeof *frames, viewer->current->pixels, .number = 1,
         .time = instance->time / (instance->shortest_step > MAX_STEP_SECONDS ? 1000 : 1)}};
    struct blurd_chain *chain = blurd_chain_parse(filter.effect, error);
    bool done = chain && set_controls(instance, chain, error) &&
                connection_render(chain, frames, instance->output, error);
    blurd_chain_destroy(chain);
    return done;
}

void f0r_update(f0r_instance_t handle, double when, const uint32_t *input, uint32_t *output)
{
    struct instance *instance = handle;
    struct blurd_error error;
    take_time(instance, when);
    bool done = render(instance, input, &error);
    viewer_end(&instance->viewer);
    size_t count = (size_t)instance->viewer.width * instance->viewer.height;
    if (done || !filter.can_hide)
        memmove(output, done ? blurd_buffer_data(instance->output) : input, count * sizeof *output);
    for (size_t i = 0; !done && filter.can_hide && i < count; i++)
        output[i] = OPAQUE_BLACK;
    if (!done && !instance->has_complained)
        fprintf(stderr, "%s: frames %s: %s\n", filter.name,
                filter.can_hide ? "are black" : "pass through unchanged", error.message);
    instance->has_complained = !done;
}
