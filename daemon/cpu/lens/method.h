/* The text of shaders/lens/, and how it reaches its inputs on the CPU. As in a
 * shader these are globals, which each thread has for as long as it works on one rectangle. */
#pragma once

#include "cpu/kernels/simd.h"
#include "cpu/lens/steps.h"

struct input {
    const float *origin; /* where pixel (0, 0) is, or would be */
    ptrdiff_t stride, step;
    int width, height; /* the width is 0 if there is none */
};

static _Thread_local Lens lens;
static _Thread_local struct input inputs[LENS_INPUTS];

#define HAS(role) (inputs[role].width > 0)
#define READ(role, x, y) \
    ((const vec4 *)(const void *)(inputs[role].origin + (y)*inputs[role].stride))[x]
#define READ_ONE(role, x, y) \
    inputs[role].origin[(y)*inputs[role].stride + (x) * ((role) >= RADII ? 1 : inputs[role].step)]
#define WIDTH_OF(role) (inputs[role].width)
#define HEIGHT_OF(role) (inputs[role].height)

/* The order matters. */
/* clang-format off */
#include "shaders/maths.h"
#include "shaders/lens/tuning.h"
#include "shaders/lens/fit.h"
#include "shaders/lens/scene.h"
#include "shaders/lens/octaves.h"
#include "shaders/lens/hidden.h"
/* clang-format on */

INLINE Surfaces surfaces_at(int x, int y)
{
    float matte = READ_ONE(MATTE, x, y);
    return (Surfaces){READ_ONE(RADII, x, y), matte, matte > 0 ? READ(HIDDEN, x, y) : ZERO4};
}

/* clang-format off */
#include "shaders/lens/bands.h"
#include "shaders/lens/cells.h"
#include "shaders/lens/shapes.h"
#include "shaders/lens/compose.h"
/* clang-format on */

/* The pixels of a picture or a map that lie about those of `rect`. */
static struct rect part_to_fetch(int role, struct rect rect, struct rect frame)
{
    if (role == FOCUS)
        return (struct rect){{(int)lens.focus_x, (int)lens.focus_x + 1},
                             {(int)lens.focus_y, (int)lens.focus_y + 1}};
    if (role == PICTURE)
        return rect;
    double across = frame.x.end / (double)lens.width, down = frame.y.end / (double)lens.height;
    rect = (struct rect){
        {(int)((rect.x.start + 0.5) * across), (int)((rect.x.end - 0.5) * across) + 1},
        {(int)((rect.y.start + 0.5) * down), (int)((rect.y.end - 0.5) * down) + 1}};
    return rect_intersection(rect_grow(rect, FIT_REACH + 1, FIT_REACH + 1), frame);
}

static bool open_inputs(struct tiler *tiler, const struct pass *pass, struct rect rect)
{
    lens = pass->step.settings.lens;
    for (int role = 0; role < LENS_INPUTS; role++)
        inputs[role].width = 0;
    for (int i = 0; i < pass->input_count; i++) {
        const struct pass *from = pass->inputs[i];
        const struct store *store = &tiler->stores[from->index];
        int role = pass->step.roles[i];
        struct input *input = &inputs[role];
        *input = (struct input){
            (const float *)(const void *)store->memory, (ptrdiff_t)(store->stride / sizeof(float)),
            from->type == TYPE_SCALAR ? 1 : 4, from->frame.x.end, from->frame.y.end};
        struct view part;
        if (store->memory && pass_is_data(from))
            continue;
        if (!tile_fetch(tiler, pass, i, part_to_fetch(role, rect, from->frame), &part))
            return false;
        *input = (struct input){view_at(&part, 0, 0), part.stride, 4, input->width, input->height};
    }
    return true;
}
