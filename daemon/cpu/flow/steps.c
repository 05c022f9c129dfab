#include "cpu/flow/pixels.h"

#include "cpu/flow/streaks.h"

/* These two read a colour, and only where they write. */
static bool convert(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    if (!tile_render(tiler, pass->inputs[0], EDGE_CLAMP, to))
        return false;
    for (int y = to->rect.y.start; pass->step.number == FLOW_FEATURES && y < to->rect.y.end; y++) {
        for (int x = to->rect.x.start; x < to->rect.x.end; x++)
            PIXEL(view_at(to, x, y)) = features(PIXEL(view_at(to, x, y)));
    }
    return true;
}

/* FLOW_STRETCH reads a colour too, and only a little around where it writes. */
static bool fetch_near(struct tiler *tiler, const struct pass *pass, struct rect rect)
{
    const int reach = LONGEST_STRETCH / 2 + 2;
    struct view near;
    if (!tile_allocate_view(tiler, rect_intersection(rect_grow(rect, reach, reach), pass->frame),
                            &near))
        return false;
    inputs[ONE].pixels = (const vec4 *)(const void *)view_at(&near, 0, 0);
    inputs[ONE].stride = near.stride / 4;
    return tile_render(tiler, pass->inputs[0], EDGE_CLAMP, &near);
}

bool FLOW_SYMBOL(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    flow = pass->step.settings.flow;
    if (pass->step.number <= FLOW_COPY)
        return convert(tiler, pass, to);
    copied = vec2(ENDLESS, 0);
    for (int role = 0; role < FLOW_INPUTS; role++)
        inputs[role].width = 0;
    for (int i = 0; i < pass->input_count; i++) {
        const struct pass *input = pass->inputs[i];
        const struct store *store = &tiler->stores[input->index];
        inputs[pass->step.roles[i]] = (struct input){
            (const vec4 *)(const void *)store->memory, (ptrdiff_t)(store->stride / sizeof(vec4)),
            rect_width(input->frame), rect_height(input->frame)};
    }
    if (pass->step.number == FLOW_STRETCH && !fetch_near(tiler, pass, to->rect))
        return false;
        /* Under GCC each step gets a loop of its own, which clang would refuse with a warning. A
         * run returns the pixels that it leaves to the plain text. */
#ifndef __clang__
#pragma GCC unroll 32
#endif
    for (int step = FLOW_HALVE; step <= FLOW_WHEEL; step++) {
        for (int y = to->rect.y.start; step == pass->step.number && y < to->rect.y.end; y++) {
            vec4 *row = (vec4 *)(void *)view_at(to, to->rect.x.start, y);
            for (int x = to->rect.x.start; x < to->rect.x.end; x += (int)VEC_FLOATS) {
                int count = min_int((int)VEC_FLOATS, to->rect.x.end - x);
                unsigned left = step == FLOW_REFINE    ? refine_run(row, x, y, count)
                                : step == FLOW_STRETCH ? stretch_run(row, x, y, count)
                                : step == FLOW_EXPOSE  ? expose_run(row, x, y, count)
                                                       : ALL_LANES;
                for (left &= (1U << count) - 1; left; left &= left - 1)
                    row[__builtin_ctz(left)] = flow_step(step, x + __builtin_ctz(left), y);
                row += count;
            }
        }
    }
    return true;
}
