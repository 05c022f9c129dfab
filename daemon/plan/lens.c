/* Builds the passes for depth of field and highlights, and fits maps and masks to a picture. */
#include "plan/lens.h"

#include "plan/filter.h"
#include "shaders/lens/layout.h"

#include <math.h>

struct steps {
    struct plan *plan;
    struct pass *picture;
    enum method method;
    Lens settings;
};

static struct steps begin(struct plan *plan, struct pass *picture, enum method method,
                          Lens settings)
{
    settings.width = (float)rect_width(picture->frame);
    settings.height = (float)rect_height(picture->frame);
    settings.linear = plan->linear;
    settings.edge = (float)plan->edge;
    plan->bright |= settings.highlights > 0;
    return (struct steps){plan, picture, method, settings};
}

/* Adds a step. `inputs` is indexed by role. A failure makes the plan fail, so later steps need no
 * checks. */
static struct pass *add_step(struct steps *steps, int step, enum pass_type type,
                             struct pass *const inputs[LENS_INPUTS])
{
    struct pass *pass =
        steps->plan->error.code ? NULL : plan_pass(steps->plan, PASS_LENS, steps->picture);
    if (!pass)
        return NULL;
    pass->step = (struct method_step){step, steps->method, .settings.lens = steps->settings};
    pass->type = type;
    pass->opaque &= type == TYPE_COLOUR;
    pass_take_roles(pass, inputs, LENS_INPUTS);
    return pass;
}

#define STEP(step, type, ...) \
    add_step(&steps, step, type, (struct pass *[LENS_INPUTS]){__VA_ARGS__})

static struct pass *resample(struct plan *plan, struct pass *pass, struct rect frame)
{
    if (!pass || (rect_contains(pass->frame, frame) && rect_contains(frame, pass->frame)))
        return pass;
    struct filter_spec specs[2];
    for (int axis = 0; axis < 2; axis++) {
        struct span from = axis == AXIS_X ? pass->frame.x : pass->frame.y,
                    to = axis == AXIS_X ? frame.x : frame.y;
        double ratio = (double)span_length(from) / span_length(to);
        specs[axis] = (struct filter_spec){tent_kernel(fmax(ratio, 1)), ratio, to, .clips = true};
    }
    return plan_filter(plan, pass, specs, EDGE_CLAMP);
}

static struct pass *disparity_of(struct plan *plan, struct pass *depth, struct rect frame,
                                 bool reads_focus, Lens settings)
{
    struct steps steps = begin(plan, depth, METHOD_DEPTH_OF_FIELD, settings);
    Lens *own = &steps.settings;
    own->focus_x = fminf(floorf((own->focus_x + 0.5F) * own->width / (float)rect_width(frame)),
                         own->width - 1);
    own->focus_y = fminf(floorf((own->focus_y + 0.5F) * own->height / (float)rect_height(frame)),
                         own->height - 1);
    return STEP(LENS_DISPARITY,
                TYPE_RECORDS, [SCALED] = depth, [FOCUS] = reads_focus ? depth : NULL);
}

struct pass *plan_depth_of_field(struct plan *plan, struct pass *picture, struct pass *depth,
                                 bool reads_focus, Lens settings, const struct mover *mover)
{
    if (rect_area(depth->frame) < rect_area(picture->frame)) {
        depth = disparity_of(plan, depth, picture->frame, reads_focus, settings);
        settings.focus = settings.disparity = 1;
        settings.nearest = 0;
        reads_focus = false;
    }
    depth = plan_fit_map(plan, depth, picture, true);
    struct steps steps = begin(plan, picture, METHOD_DEPTH_OF_FIELD, settings);
    plan_reach(plan, INFINITY, INFINITY);
    struct pass *radii =
        STEP(LENS_RADII, TYPE_SCALAR, [SCALED] = depth, [FOCUS] = reads_focus ? depth : NULL);
    if (mover) {
        struct pass *moved =
            resample(plan, STEP(LENS_TO_COLOUR, TYPE_COLOUR, [RADII] = radii), mover->frame);
        moved = moved ? mover->move(plan, moved, mover->user) : NULL;
        radii = STEP(LENS_FROM_COLOUR, TYPE_SCALAR, resample(plan, moved, picture->frame));
    }
    struct pass *light = STEP(LENS_LIGHT, TYPE_RECORDS, picture, [RADII] = radii);
    /* Each executor rewrites this step, with plan_lens_bands. */
    return STEP(LENS_COMPOSE, TYPE_COLOUR, [RADII] = radii, light);
}

static struct rect shrunk(struct rect frame, int side, int texels)
{
    return rect_of_size(divide_up(rect_width(frame), side),
                        divide_up(rect_height(frame), side) * texels);
}

struct pass *plan_lens_bands(struct plan *plan, const struct pass *compose, struct pass **inputs)
{
    struct rect grid = shrunk(compose->frame, CELL_SIDE, 1);
    struct pass like = *compose, *levels[LEVELS];
    inputs[CELLS] = plan_step(plan, compose, LENS_CELLS, TYPE_RECORDS, grid, inputs);
    struct pass *nearby = plan_step(plan, compose, LENS_NEARBY, TYPE_RECORDS, grid,
                                    (struct pass *[PASS_MAX_INPUTS]){[CELLS] = inputs[CELLS]});
    for (int i = 0; i < LEVELS; i++) {
        struct rect frame = shrunk(compose->frame, 2 << i, LEVEL_TEXELS);
        like.step.settings.lens.level = (float)(i + 1);
        struct pass *split = plan_step(plan, &like, LENS_SPLIT, TYPE_RECORDS, frame, inputs);
        levels[i] =
            plan_step(plan, &like, LENS_SPREAD, TYPE_RECORDS, frame,
                      (struct pass *[PASS_MAX_INPUTS]){
                          [OUTLINES] = inputs[SURFACES] ? inputs[OUTLINES] : NULL, nearby, split});
    }
    inputs[CELLS] = nearby;
    for (int i = 0; i < LEVELS; i++)
        inputs[LEVEL + i] = levels[i];
    return plan_step(plan, compose, LENS_COMPOSE, TYPE_COLOUR, compose->frame, inputs);
}

struct pass *plan_highlights(struct plan *plan, struct pass *picture, Lens settings)
{
    struct steps steps = begin(plan, picture, METHOD_HIGHLIGHTS, settings);
    return settings.highlights > 0 ? STEP(LENS_LIGHT, TYPE_COLOUR, picture) : picture;
}

struct pass *plan_fit_map(struct plan *plan, struct pass *map, struct pass *picture,
                          bool follows_edges)
{
    if (!map ||
        (rect_contains(map->frame, picture->frame) && rect_contains(picture->frame, map->frame)))
        return map;
    follows_edges &= rect_area(map->frame) < rect_area(picture->frame);
    if (map->type == TYPE_MASK && !follows_edges)
        return resample(plan, map, picture->frame);
    /* A blend of two depths belongs to neither surface, so without a guide the nearest pixel is
     * taken. */
    struct steps steps = begin(plan, picture, METHOD_MAP_FITTING, (Lens){0});
    if (!follows_edges)
        return STEP(LENS_FIT, map->type, [SCALED] = map);
    plan_reach(plan, INFINITY, INFINITY);
    return STEP(LENS_FIT, map->type, picture, map, [GUIDE] = resample(plan, picture, map->frame));
}

struct pass *plan_stretch_mask(struct plan *plan, struct pass *mask, struct region box,
                               struct rect frame)
{
    if (!mask)
        return NULL;
    double width = fmax(box.right - box.left, 1), height = fmax(box.bottom - box.top, 1);
    struct rect enough = rect_of_size(min_int(rect_width(mask->frame), (int)ceil(width)),
                                      min_int(rect_height(mask->frame), (int)ceil(height)));
    if (!rect_contains(enough, mask->frame))
        mask = resample(plan, mask, enough);
    double across = rect_width(enough) / width, down = rect_height(enough) / height;
    struct tap tap = {{across, 0, -box.left * across, 0, down, -box.top * down}, 1, 0};
    struct pass *pass = plan_taps(plan, mask, &tap, 1);
    if (pass) {
        pass->frame = frame;
        pass->edge = EDGE_CLAMP;
    }
    return pass;
}
