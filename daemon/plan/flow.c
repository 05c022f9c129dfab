/* Turns estimated flows into pictures: vector maps, pairs, motion blur and in-between frames. */
#include "plan/estimate.h"

#include "plan/filter.h"

#include <math.h>
#include <stdio.h>

/* In texels: unverified vectors are smoothed over this reach, then over a third of it, and so
 * on. */
#define CALM_REACH 9
/* The blurs that make an in-between frame's half-size and quarter-size copies, each in the pixels
 * of its own input. */
#define MEDIUM_SIGMA 1.8
#define COARSE_SIGMA 2.2

static struct pass *merge_flows(struct estimate *estimate)
{
    const struct pyramid *frames = estimate->frames;
    return STEP(FLOW_MERGE, estimate->flows[0]->frame, frames[0].levels[0], frames[1].levels[0],
                estimate->flows[0],
                frames[2].count ? estimate->flows[1] : NULL, [VERDICT] = estimate->verdict,
                estimate->bounds, [THIRD] = frames[2].levels[0]);
}

struct pass *plan_flow(struct plan *plan, struct footage footage, bool as_wheel)
{
    struct estimate state, *estimate = &state;
    if (!estimate_flows(estimate, plan, footage))
        return NULL;
    plan->gives_numbers = !as_wheel;
    return STEP(as_wheel ? FLOW_WHEEL : FLOW_VECTORS,
                footage.current->frame, [FLOW] = merge_flows(estimate), [BOUNDS] = state.bounds);
}

/* Keeps only the earlier neighbour, or only the later one. */
static struct footage toward(struct footage footage, bool earlier)
{
    *(earlier ? &footage.next : &footage.previous) = NULL;
    *(earlier ? &footage.next_pair : &footage.previous_pair) = NULL;
    return footage;
}

struct pass *plan_pair(struct plan *plan, struct footage footage)
{
    struct estimate state, *estimate = &state;
    int forward = footage.previous != NULL;
    if (!estimate_flows(estimate, plan, toward(footage, forward)))
        return NULL;
    plan->gives_numbers = true;
    return STEP(FLOW_PACK, state.flows[0]->frame, [FLOW] = state.flows[forward],
                state.flows[!forward], [VERDICT] = state.verdict);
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

/* The FLOW_BORDER step for a neighbouring frame, or NULL without one. Also NULL with a mask, which
 * makes the frames' edges unfit for filling in. */
static struct pass *border_of(struct estimate *estimate, struct footage footage,
                              struct pass *picture)
{
    return picture && !footage.mask ? STEP(FLOW_BORDER, estimate->flows[0]->frame,
                                           picture, [VERDICT] = estimate->verdict, estimate->bounds)
                                    : NULL;
}

struct pass *plan_flow_blur(struct plan *plan, struct footage footage, double open, double close)
{
    struct estimate state, *estimate = &state;
    footage.is_exposed = true;
    if (!estimate_flows(estimate, plan, footage))
        return NULL;
    plan_watch(plan, state.verdict, warn_of_a_cut);
    state.settings.open = (float)open;
    state.settings.close = (float)close;
    struct rect frame = footage.current->frame, grid = shrunk(state.flows[0]->frame, CELL_SIDE);
    struct pass *map = merge_flows(estimate), *overlay = estimate_overlays(estimate, map);
    struct pass *cells = STEP(FLOW_CELLS, grid, [FLOW] = map, [VERDICT] = state.verdict);
    struct pass *occluders = STEP(FLOW_OCCLUDERS, grid, [FLOW] = cells, [VERDICT] = state.verdict);
    struct pass *stretched =
        STEP(FLOW_STRETCH, frame,
             without_overlay(plan, footage, footage.current), [FLOW] = map, [BOUNDS] = state.bounds,
             overlay);
    struct pass *before = border_of(estimate, footage, footage.previous),
                *after = border_of(estimate, footage, footage.next);
    struct pass *result = STEP(FLOW_EXPOSE, frame, stretched, before, map,
                               occluders, [VERDICT] = state.verdict, state.bounds, overlay, after);
    return finish(plan, footage, result, footage.current->opaque);
}

/* Finds how the paths of an in-between frame curve. NULL unless both adjacent pairs are known. */
static struct pass *find_bends(struct estimate *estimate, struct pass *behind, struct pass *beyond)
{
    if (!behind || !beyond)
        return NULL;
    struct rect grid = shrunk(estimate->flows[0]->frame, BEND_SIDE);
    struct pass *bends = STEP(
        FLOW_BEND, grid, [FLOW] = estimate->flows[0], estimate->flows[1],
        STEP(FLOW_COPY, beyond->frame, beyond), [THIRD] = STEP(FLOW_COPY, behind->frame, behind));
    for (int reach = 1; reach <= 2; reach++) {
        estimate->settings.reach = (float)reach;
        bends = STEP(FLOW_MEDIAN, grid, [FLOW] = bends);
    }
    return bends;
}

/* A picture at half its size, after a gaussian of that sigma. */
static struct pass *halved(struct estimate *estimate, struct pass *picture, double sigma)
{
    if (!picture)
        return NULL;
    struct rect frame = shrunk(picture->frame, 2);
    struct kernel kernel = bell_kernel(sigma);
    const struct filter_spec specs[] = {{kernel, 2, frame.x, .clips = true},
                                        {kernel, 2, frame.y, .clips = true}};
    return plan_filter(estimate->plan, picture, specs, EDGE_CLAMP);
}

/* Blurs an in-between frame where its two source frames disagree. */
static struct pass *soften(struct estimate *estimate, struct pass *picture, struct pass *middle,
                           struct pass *overlay)
{
    if (!picture || !middle)
        return NULL;
    struct pass *shares = NULL;
    for (int band = 0; band < SOFT_BANDS; band += SOFT_BANDS - 1) {
        estimate->settings.reach = (float)(1 << band);
        shares = STEP(FLOW_DISAGREE, middle->frame, estimate->frames[0].octaves[band],
                      estimate->frames[1].octaves[band],
                      middle, [GRID] = shares, [BOUNDS] = estimate->bounds);
    }
    struct pass *softness = STEP(FLOW_SOFTNESS, middle->frame, [FLOW] = shares,
                                 middle, [VERDICT] = estimate->verdict, estimate->bounds, overlay);
    struct pass *half = halved(estimate, picture, MEDIUM_SIGMA),
                *quarter = halved(estimate, half, COARSE_SIGMA);
    if (!quarter)
        return NULL;
    /* The copies are needed because a step reads floats, and a filter may store 16 bits. */
    return STEP(FLOW_SOFTEN, picture->frame, picture, STEP(FLOW_COPY, half->frame, half),
                softness, [THIRD] = STEP(FLOW_COPY, quarter->frame, quarter));
}

struct pass *plan_in_between(struct plan *plan, struct footage footage, double time)
{
    struct estimate state, *estimate = &state;
    struct pass *neighbour = time < 0 ? footage.previous : footage.next;
    if (!estimate_flows(estimate, plan, toward(footage, time < 0)))
        return NULL;
    state.settings.time = (float)fabs(time);
    struct rect frame = footage.current->frame, level = state.flows[0]->frame;
    struct pass *overlay = estimate_overlays(estimate, state.flows[0]);
    struct pass *bends = find_bends(estimate, time < 0 ? footage.next_pair : footage.previous_pair,
                                    footage.outer_pair);
    struct pass *middle = STEP(FLOW_MIDDLE, shrunk(level, MIDDLE_SIDE), state.frames[0].levels[0],
                               state.frames[1].levels[0], state.flows[0],
                               state.flows[1], [VERDICT] = state.verdict, state.bounds);
    for (int reach = CALM_REACH; middle && reach > 0; reach /= 3) {
        state.settings.reach = (float)reach;
        middle = STEP(FLOW_CALM, middle->frame, [FLOW] = middle);
    }
    struct pass *blocks = STEP(
        FLOW_BLOCKS, shrunk(level, BLOCK_SIDE), [FLOW] = middle, [BOUNDS] = state.bounds, overlay);
    struct pass *first = STEP(FLOW_COPY, frame, without_overlay(plan, footage, footage.current)),
                *second = STEP(FLOW_COPY, frame, without_overlay(plan, footage, neighbour));
    struct pass *sharp = STEP(FLOW_WARP, frame, first, second, middle, bends, blocks, state.verdict,
                              state.bounds, overlay);
    return finish(plan, footage, soften(estimate, sharp, middle, overlay),
                  footage.current->opaque && neighbour->opaque);
}
