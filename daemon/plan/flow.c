#include "plan/flow.h"

#include "plan/filter.h"
#include "shaders/flow/layout.h"

#include <math.h>
#include <stdio.h>

#define MOST_LEVELS 12
/* The width plus the height of the coarsest level, at most. */
#define COARSEST 80

struct pyramid {
    int count;
    struct pass *levels[MOST_LEVELS]; /* finest first */
};

struct estimate {
    struct plan *plan;
    Flow settings; /* of the next step */
    struct pass *bounds;
};

/* Of the steps that cost far more than most, in samples for each pixel or patch that they write. */
static const int costs[FLOW_WHEEL + 1] = {
    [FLOW_SEARCH] = 2000, [FLOW_SPREAD] = 2000, [FLOW_DENSIFY] = 40,
    [FLOW_REFINE] = 20,   [FLOW_FILL] = 300,    [FLOW_MIDDLE] = 1000,
    [FLOW_WARP] = 300,    [FLOW_STRETCH] = 50,  [FLOW_EXPOSE] = 150};

/* `inputs` goes by role. A step that fails makes the plan fail, so later ones need no care. */
static struct pass *add_step(struct estimate *estimate, int step, struct rect frame,
                             struct pass *const inputs[FLOW_INPUTS])
{
    struct pass *pass =
        estimate->plan->error.code
            ? NULL
            : plan_pass(estimate->plan, PASS_FLOW, inputs[ONE] ? inputs[ONE] : inputs[FLOW]);
    if (!pass)
        return NULL;
    pass->step = (struct method_step){
        step, step == FLOW_MIDDLE || step == FLOW_WARP ? METHOD_IN_BETWEEN : METHOD_ESTIMATION,
        .settings.flow = estimate->settings};
    pass->type = step == FLOW_WARP || step == FLOW_EXPOSE || step >= FLOW_VECTORS ? TYPE_COLOUR
                                                                                  : TYPE_RECORDS;
    pass->opaque = step == FLOW_VECTORS || step == FLOW_WHEEL;
    pass->step.cost = costs[step];
    pass->frame = frame;
    pass_take_roles(pass, inputs, FLOW_INPUTS);
    return pass;
}

#define STEP(step, frame, ...) \
    add_step(estimate, step, frame, (struct pass *[FLOW_INPUTS]){__VA_ARGS__})

static struct rect shrunk(struct rect frame, int ratio)
{
    return rect_of_size(divide_up(rect_width(frame), ratio), divide_up(rect_height(frame), ratio));
}

static int girth(struct rect frame)
{
    return rect_width(frame) + rect_height(frame);
}

static int flow_scale(struct footage footage)
{
    int scale = 1;
    while ((double)rect_area(shrunk(footage.current->frame, scale)) > footage.most_pixels)
        scale *= 2;
    return scale;
}

static struct pass *find_features(struct estimate *estimate, struct pass *picture)
{
    int scale = (int)estimate->settings.scale;
    struct rect frame = shrunk(picture->frame, scale);
    if (scale > 1) {
        struct kernel kernel = bell_kernel(0.4 * scale);
        const struct filter_spec specs[] = {{kernel, scale, frame.x, .clips = true},
                                            {kernel, scale, frame.y, .clips = true}};
        picture = plan_filter(estimate->plan, picture, specs, EDGE_CLAMP);
    }
    return STEP(FLOW_FEATURES, frame, [ONE] = picture);
}

/* For two pictures, or three. The first two say where the bars are. */
static bool build_pyramids(struct estimate *estimate, struct pass *const pictures[3],
                           struct pyramid pyramids[3])
{
    struct pass *features[3] = {0};
    for (int i = 0; i < 3 && pictures[i]; i++)
        features[i] = find_features(estimate, pictures[i]);
    if (!features[0] || estimate->plan->error.code)
        return false;
    int width = rect_width(features[0]->frame), height = rect_height(features[0]->frame);
    estimate->settings.width = (float)width;
    estimate->settings.height = (float)height;
    struct pass *lines =
        STEP(FLOW_LINES, rect_of_size(max_int(width, height), 2), features[0], features[1]);
    estimate->bounds = STEP(FLOW_BOUNDS, rect_of_size(1, 1), lines);
    for (int i = 0; i < 3 && pictures[i]; i++) {
        struct rect frame = features[i]->frame;
        struct pyramid *pyramid = &pyramids[i];
        *pyramid = (struct pyramid){
            1, {STEP(FLOW_UNBAR, frame, features[i], [BOUNDS] = estimate->bounds)}};
        for (; girth(frame) > COARSEST && pyramid->count < MOST_LEVELS; pyramid->count++) {
            frame = shrunk(frame, 2);
            pyramid->levels[pyramid->count] =
                STEP(FLOW_HALVE, frame, [ONE] = pyramid->levels[pyramid->count - 1]);
        }
    }
    return pyramids[0].levels[0] && !estimate->plan->error.code;
}

/* Far neighbours first, so that a few steps carry a vector a long way. */
static struct pass *polish(struct estimate *estimate, struct pass *one, struct pass *other,
                           struct pass *flow)
{
    static const int reaches[] = {1, 2, 1, 1};
    for (int i = 0; i < COUNT_OF(reaches); i++) {
        estimate->settings.reach = (float)reaches[i];
        flow = STEP(FLOW_REFINE, one->frame, one, other, flow);
    }
    return flow;
}

/* Small, fast things are lost in the coarsest levels, so the next few are searched widely too. */
static int search_reach(struct rect frame)
{
    return girth(frame) <= COARSEST       ? 4
           : girth(frame) <= 2 * COARSEST ? 8
           : girth(frame) <= 4 * COARSEST ? 16
                                          : 0;
}

/* Two flows at once, each of which offers the other its vectors. */
static void find_flows(struct estimate *estimate, const struct pyramid *const ones[2],
                       const struct pyramid *const others[2], struct pass *flows[2])
{
    flows[0] = flows[1] = NULL;
    for (int level = ones[0]->count - 1; level >= 0; level--) {
        struct pass *coarse[] = {flows[0], flows[1]};
        for (int i = 0; i < 2; i++) {
            struct pass *one = ones[i]->levels[level], *other = others[i]->levels[level];
            struct rect grid = shrunk(one->frame, PATCH_STRIDE);
            estimate->settings.width = (float)rect_width(one->frame);
            estimate->settings.height = (float)rect_height(one->frame);
            estimate->settings.reach = (float)search_reach(one->frame);
            struct pass *patches =
                STEP(FLOW_SEARCH, grid, one, other, [REVERSE] = coarse[!i], [COARSE] = coarse[i]);
            for (int turn = 0; turn < (level ? 2 : 1); turn++)
                patches = STEP(FLOW_SPREAD, grid, one, other, patches);
            flows[i] =
                polish(estimate, one, other, STEP(FLOW_DENSIFY, one->frame, one, other, patches));
        }
    }
}

/* Of two flows that are each other's reverse. */
static struct pass *fill(struct estimate *estimate, struct pass *one, struct pass *flow,
                         struct pass *reverse)
{
    return STEP(FLOW_FILL, one->frame, one, [FLOW] = flow, reverse);
}

static struct estimate begin(struct plan *plan, struct footage footage)
{
    return (struct estimate){plan, .settings = {.scale = (float)flow_scale(footage),
                                                .linear = plan->linear,
                                                .bright = plan->bright,
                                                .side = footage.previous ? -1 : 1}};
}

/* All at the finest level. A frame that is missing is NULL. */
struct motion {
    struct pass *map, *verdict, *previous, *next;
};

static struct motion find_motion(struct estimate *estimate, struct footage footage)
{
    bool three = footage.previous && footage.next;
    estimate->settings.three_frames = three;
    struct pyramid pyramids[3], *current = pyramids, *other = pyramids + 1, *next = pyramids + 2;
    struct pass *pictures[] = {footage.current, footage.previous ? footage.previous : footage.next,
                               three ? footage.next : NULL};
    if (!build_pyramids(estimate, pictures, pyramids))
        return (struct motion){0};
    struct pass *flows[2], *one = current->levels[0], *two = other->levels[0];
    find_flows(estimate, (const struct pyramid *[]){current, three ? current : other},
               (const struct pyramid *[]){other, three ? next : current}, flows);
    struct pass *verdict = STEP(FLOW_JUDGE, rect_of_size(2, 1), [FLOW] = flows[0], flows[1]);
    if (!three)
        flows[0] = fill(estimate, one, flows[0], flows[1]);
    return (struct motion){STEP(FLOW_MERGE, one->frame, [FLOW] = flows[0],
                                flows[1], [VERDICT] = verdict, estimate->bounds),
                           verdict, footage.previous ? two : NULL,
                           three          ? next->levels[0]
                           : footage.next ? two
                                          : NULL};
}

struct pass *plan_flow(struct plan *plan, struct footage footage, bool as_wheel)
{
    struct estimate state = begin(plan, footage), *estimate = &state;
    struct pass *map = find_motion(estimate, footage).map;
    plan->gives_numbers = !as_wheel;
    return STEP(as_wheel ? FLOW_WHEEL : FLOW_VECTORS,
                footage.current->frame, [FLOW] = map, [BOUNDS] = state.bounds);
}

static void warn_of_a_cut(const float *verdict, char line[WATCH_LINE])
{
    if (verdict[0] > 0 || verdict[1] > 0)
        snprintf(
            line, WATCH_LINE,
            "velocity: there is a cut or a flash beside this frame, so that neighbour is not used");
}

/* What a mask leaves out is no part of the scene, and must not be moved with it. */
static struct pass *without_overlay(struct plan *plan, struct footage footage, struct pass *picture)
{
    return footage.mask ? plan_mix(plan, MIX_MASKED, picture, footage.mask) : picture;
}

static struct pass *finish(struct plan *plan, struct footage footage, struct pass *result,
                           bool opaque)
{
    if (!result)
        return NULL;
    result->opaque = opaque && !footage.mask;
    plan->divides |= footage.mask != NULL;
    return footage.mask ? plan_mix(plan, MIX_KEEP_ALPHA, footage.current, result) : result;
}

struct pass *plan_flow_blur(struct plan *plan, struct footage footage, double open, double close)
{
    struct estimate state = begin(plan, footage), *estimate = &state;
    struct motion motion = find_motion(estimate, footage);
    if (!motion.map)
        return NULL;
    plan_watch(plan, motion.verdict, warn_of_a_cut);
    state.settings.open = (float)open;
    state.settings.close = (float)close;
    struct rect frame = footage.current->frame, grid = shrunk(motion.map->frame, CELL_SIDE);
    struct pass *cells = STEP(FLOW_CELLS, grid, [FLOW] = motion.map, [VERDICT] = motion.verdict);
    struct pass *passers = STEP(FLOW_PASSING, grid, [FLOW] = cells, [VERDICT] = motion.verdict);
    if (footage.mask)
        motion.previous = motion.next = NULL;
    struct pass *stretched =
        STEP(FLOW_STRETCH, frame, without_overlay(plan, footage, footage.current),
             [FLOW] = motion.map, [BOUNDS] = state.bounds);
    struct pass *result = STEP(FLOW_EXPOSE, frame, stretched, motion.previous, motion.map, passers,
                               motion.next, motion.verdict, state.bounds);
    return finish(plan, footage, result, footage.current->opaque);
}

struct pass *plan_in_between(struct plan *plan, struct footage footage, double time)
{
    struct estimate state = begin(plan, footage), *estimate = &state;
    struct pass *neighbour = time < 0 ? footage.previous : footage.next;
    struct pyramid pyramids[3], *current = pyramids, *other = pyramids + 1;
    if (!build_pyramids(estimate, (struct pass *[3]){footage.current, neighbour}, pyramids))
        return NULL;
    struct pass *flows[2], *one = current->levels[0], *two = other->levels[0];
    find_flows(estimate, (const struct pyramid *[]){current, other},
               (const struct pyramid *[]){other, current}, flows);
    struct pass *verdict = STEP(FLOW_JUDGE, rect_of_size(2, 1), [FLOW] = flows[0], flows[1]);
    state.settings.time = (float)fabs(time);
    struct pass *middle =
        STEP(FLOW_MIDDLE, one->frame, one, two, fill(estimate, one, flows[0], flows[1]),
             fill(estimate, two, flows[1], flows[0]), [BOUNDS] = state.bounds);
    struct rect frame = footage.current->frame;
    struct pass *first = STEP(FLOW_COPY, frame, without_overlay(plan, footage, footage.current)),
                *second = STEP(FLOW_COPY, frame, without_overlay(plan, footage, neighbour));
    struct pass *result =
        STEP(FLOW_WARP, frame, first, second, middle, [VERDICT] = verdict, state.bounds);
    return finish(plan, footage, result, footage.current->opaque && neighbour->opaque);
}
