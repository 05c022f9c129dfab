/* Renders a rectangle of any step of estimating motion. This file is built once for each
 * instruction set. */
#include "cpu/flow/lumas.h"

#include "cpu/flow/refine.h"
#include "cpu/flow/streaks.h"
#include "cpu/flow/warp.h"

/* Renders a part of ONE, which is a colour and so may not be stored as floats. */
static bool fetch_colour(struct tiler *tiler, const struct pass *pass, struct rect rect)
{
    struct view view;
    if (!tile_allocate_view(tiler, rect_intersection(rect, pass->inputs[0]->frame), &view))
        return false;
    inputs[ONE].values = view_at(&view, 0, 0);
    inputs[ONE].stride = view.stride;
    return tile_render(tiler, pass->inputs[0], EDGE_CLAMP, &view);
}

static bool touches_border(struct rect rect)
{
    bool touches = false;
    for (int i = 0; i < 4; i++)
        touches |= is_border(
            vec2(i % 2 ? rect.x.end - 1 : rect.x.start, i / 2 ? rect.y.end - 1 : rect.y.start), 2);
    return touches;
}

static void bind_inputs(const struct tiler *tiler, const struct pass *pass)
{
    flow = pass->step.settings.flow;
    for (int role = 0; role < FLOW_INPUTS; role++)
        inputs[role].width = 0;
    for (int i = 0; i < pass->input_count; i++) {
        const struct pass *input = pass->inputs[i];
        const struct store *store = &tiler->stores[input->index];
        inputs[pass->step.roles[i]] = (struct input){
            (const float *)(const void *)store->memory, (ptrdiff_t)(store->stride / sizeof(float)),
            rect_width(input->frame), rect_height(input->frame)};
    }
}

/* Renders a step that has no SIMD version, pixel by pixel. */
static void render_pixels(const struct view *to, int number)
{
    /* Under GCC each step gets a loop of its own, which clang would refuse with a warning. */
#ifndef __clang__
#pragma GCC unroll 40
#endif
    for (int step = FLOW_LINES; step <= FLOW_WHEEL; step++) {
        for (int y = to->rect.y.start; step == number && y < to->rect.y.end; y++) {
            for (int x = to->rect.x.start; x < to->rect.x.end; x++)
                PIXEL(view_at(to, x, y)) = flow_step(step, x, y);
        }
    }
}

bool FLOW_SYMBOL(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    struct rect rect = to->rect;
    bind_inputs(tiler, pass);
    if (pass->type == TYPE_SCALAR)
        return render_lumas(tiler, pass, to);
    switch (pass->step.number) {
    case FLOW_COPY:
        return tile_render(tiler, pass->inputs[0], EDGE_CLAMP, to);
    case FLOW_DENSIFY:
        render_densify(to);
        return true;
    case FLOW_REFINE:
        return render_refine(tiler, to);
    case FLOW_WARP:
        return render_warp(tiler, to);
    case FLOW_SOFTEN:
        render_soften(to);
        return true;
    case FLOW_STRETCH: {
        /* The fetch reaches along each axis only as far as the pixels move along it. */
        struct range range = flow_range(rect, flow.scale);
        vec4 sizes = max4(range.high, -range.low) * (flow.scale * tap_time(false));
        int across = (int)min(max(sizes[0], sizes[2]), LONGEST_STRETCH / 2.0F) + 2,
            down = (int)min(max(sizes[1], sizes[3]), LONGEST_STRETCH / 2.0F) + 2;
        if (!fetch_colour(tiler, pass, rect_grow(rect, across, down)))
            return false;
        render_streaks(to, false);
        return true;
    }
    case FLOW_EXPOSE:
        render_streaks(to, true);
        return true;
    case FLOW_BORDER: {
        int side = (int)flow.scale;
        if (touches_border(rect) &&
            !fetch_colour(tiler, pass,
                          (struct rect){{rect.x.start * side, rect.x.end * side},
                                        {rect.y.start * side, rect.y.end * side}}))
            return false;
        break;
    }
    default:
        break;
    }
    render_pixels(to, pass->step.number);
    return true;
}
