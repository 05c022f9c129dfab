/* Builds the luma pyramids and the coarse-to-fine search for optical flow. */
#include "plan/estimate.h"

/* In pixels: the maximum of the coarsest level's width plus height. */
#define COARSEST 80
/* In pixels: the maximum width plus height of the level at which cuts are detected. */
#define JUDGED_LEVEL 320
/* Iterations of FLOW_REFINE and FLOW_SPREAD. The finest level, which costs the most, gets fewer. */
#define COARSE_REFINEMENTS 4
#define FINEST_REFINEMENTS 3
#define COARSE_SPREADS 3
#define FINEST_SPREADS 1

/* The CPU cost of the unusually expensive steps, in samples per pixel or patch written. */
static const int costs[FLOW_WHEEL + 1] = {
    [FLOW_SEARCH] = 1000, [FLOW_SPREAD] = 500, [FLOW_DENSIFY] = 20, [FLOW_REFINE] = 10,
    [FLOW_FILL] = 200,    [FLOW_VOTE] = 100,   [FLOW_MARK] = 2000,  [FLOW_GROW] = 100,
    [FLOW_MIDDLE] = 300,  [FLOW_WARP] = 150,   [FLOW_STRETCH] = 50, [FLOW_EXPOSE] = 150};

static enum pass_type type_of(int step)
{
    if (step == FLOW_LUMA || step == FLOW_HALVE || step == FLOW_UNBAR)
        return TYPE_SCALAR;
    return step == FLOW_SOFTEN || step >= FLOW_EXPOSE ? TYPE_COLOUR : TYPE_RECORDS;
}

struct pass *estimate_step(struct estimate *estimate, int step, struct rect frame,
                           struct pass *const inputs[FLOW_INPUTS])
{
    struct pass *first = NULL;
    for (int role = 0; role < FLOW_INPUTS && !first; role++)
        first = inputs[role];
    struct pass *pass =
        estimate->plan->error.code ? NULL : plan_pass(estimate->plan, PASS_FLOW, first);
    if (!pass)
        return NULL;
    pass->step = (struct method_step){
        step, step >= FLOW_MIDDLE && step <= FLOW_SOFTEN ? METHOD_IN_BETWEEN : METHOD_ESTIMATION,
        .settings.flow = estimate->settings};
    pass->type = type_of(step);
    pass->opaque = step == FLOW_VECTORS || step == FLOW_WHEEL;
    pass->step.cost = costs[step];
    pass->frame = frame;
    pass_take_roles(pass, inputs, FLOW_INPUTS);
    return pass;
}

int pair_scale(struct rect pair, struct rect frame)
{
    for (int scale = 1; scale <= IMAGE_MAX_SIDE; scale *= 2) {
        struct rect own = shrunk(frame, scale);
        if (rect_contains(own, pair) && rect_contains(pair, own))
            return scale;
    }
    return 0;
}

static int finest_scale(struct footage footage)
{
    struct pass *pair = footage.previous_pair ? footage.previous_pair : footage.next_pair;
    if (pair)
        return pair_scale(pair->frame, footage.current->frame);
    int scale = 1;
    while ((double)rect_area(shrunk(footage.current->frame, scale)) > footage.max_pixels)
        scale *= 2;
    return scale;
}

static int half_perimeter(struct rect frame)
{
    return rect_width(frame) + rect_height(frame);
}

/* Whether a picture is a plane of luma with the same codes as the current frame's. */
static bool has_luma_like(const struct pass *picture, const struct pass *current)
{
    if (picture->kind != PASS_SOURCE || !picture->opaque || !image_is_yuv(picture->source))
        return false;
    const struct image *own = picture->source, *model = current->source;
    return own->format == model->format && own->transfer == model->transfer &&
           own->yuv.matrix == model->yuv.matrix && own->yuv.full_range == model->yuv.full_range;
}

/* Makes each frame's full-size luma. YUV frames have it as a plane, and then need no conversion to
 * RGB. */
static void take_lumas(struct estimate *estimate, struct pass *const pictures[3])
{
    bool has_planes = true;
    for (int i = 0; i < 3 && pictures[i]; i++)
        has_planes = has_planes && has_luma_like(pictures[i], pictures[0]);
    if (has_planes) {
        struct levels levels = image_levels(pictures[0]->source, 0);
        estimate->settings.black = (float)levels.zero;
        estimate->settings.white = (float)levels.one;
    }
    for (int i = 0; i < 3 && pictures[i]; i++)
        estimate->frames[i].octaves[0] =
            STEP(FLOW_LUMA, pictures[i]->frame,
                 has_planes ? plan_typed_source(estimate->plan, pictures[i]->source, TYPE_SCALAR)
                            : pictures[i]);
}

/* The finest level whose width plus height is at most `size`. */
static int first_level_up_to(struct rect finest, int size)
{
    int level = 0;
    while (level + 1 < MAX_PYRAMID_LEVELS && half_perimeter(shrunk(finest, 1 << level)) > size)
        level++;
    return level;
}

/* Builds each frame's pyramid, without the black bars that the first two frames show. */
static void build_pyramids(struct estimate *estimate, struct rect full)
{
    int scale = (int)estimate->settings.scale;
    struct rect frame = shrunk(full, scale);
    struct pass *lumas[3];
    for (int i = 0; i < 3; i++) {
        struct pass **octaves = estimate->frames[i].octaves, *luma = lumas[i] = octaves[0];
        for (int n = 1; luma && (n < SOFT_BANDS || 1 << n <= scale); n++) {
            luma = STEP(FLOW_HALVE, shrunk(full, 1 << n), luma);
            lumas[i] = 1 << n <= scale ? luma : lumas[i];
            if (n < SOFT_BANDS)
                octaves[n] = luma;
        }
    }
    estimate->settings.width = (float)rect_width(frame);
    estimate->settings.height = (float)rect_height(frame);
    struct pass *lines =
        STEP(FLOW_LINES, rect_of_size(max_int(rect_width(frame), rect_height(frame)), 2), lumas[0],
             lumas[1]);
    estimate->bounds = STEP(FLOW_BOUNDS, rect_of_size(1, 1), lines);
    for (int i = 0; i < 3 && lumas[i]; i++) {
        struct pyramid *pyramid = &estimate->frames[i];
        pyramid->count = first_level_up_to(frame, COARSEST) + 1;
        pyramid->levels[0] = STEP(FLOW_UNBAR, frame, lumas[i], [BOUNDS] = estimate->bounds);
        for (int level = 1; level < pyramid->count; level++)
            pyramid->levels[level] =
                STEP(FLOW_HALVE, shrunk(frame, 1 << level), pyramid->levels[level - 1]);
    }
}

/* Refines a dense flow. On coarse levels one iteration reaches further, to carry a vector a long
 * way. */
static struct pass *polish(struct estimate *estimate, struct pass *one, struct pass *other,
                           struct pass *flow, bool is_finest)
{
    for (int i = 0; i < (is_finest ? FINEST_REFINEMENTS : COARSE_REFINEMENTS); i++) {
        estimate->settings.reach = i == 1 && !is_finest ? 2 : 1;
        flow = STEP(FLOW_REFINE, one->frame, one, other, flow);
    }
    return flow;
}

/* The search window's reach at a level. Small, fast objects vanish in the coarsest levels, so the
 * next few are searched widely too. */
static int search_reach(struct rect frame)
{
    int size = half_perimeter(frame);
    return size <= COARSEST        ? WIDEST_WINDOW / 4
           : size <= 2 * COARSEST  ? WIDEST_WINDOW / 2
           : size <= 16 * COARSEST ? WIDEST_WINDOW
                                   : 0;
}

/* Computes both flows at `level` from the coarser ones. Each takes candidates from the other
 * too. */
static void search_level(struct estimate *estimate, int level)
{
    const struct pyramid *frames = estimate->frames;
    struct pass *coarse[] = {estimate->flows[0], estimate->flows[1]};
    bool three = frames[2].count > 0;
    for (int i = 0; i < 2 && !estimate->plan->error.code; i++) {
        struct pass *one = frames[three ? 0 : i].levels[level],
                    *other = frames[three ? 1 + i : !i].levels[level];
        struct rect grid = shrunk(one->frame, PATCH_STRIDE);
        estimate->settings.width = (float)rect_width(one->frame);
        estimate->settings.height = (float)rect_height(one->frame);
        estimate->settings.reach = (float)search_reach(one->frame);
        struct pass *patches =
            STEP(FLOW_SEARCH, grid, one, other, [REVERSE] = coarse[!i], [COARSE] = coarse[i]);
        for (int turn = 0; turn < (level ? COARSE_SPREADS : FINEST_SPREADS); turn++)
            patches = STEP(FLOW_SPREAD, grid, one, other, patches);
        estimate->flows[i] = polish(
            estimate, one, other, STEP(FLOW_DENSIFY, one->frame, one, other, patches), level == 0);
    }
}

/* Adds the step that detects cuts and flashes. */
static void judge(struct estimate *estimate)
{
    const struct pyramid *frames = estimate->frames;
    if (estimate->plan->error.code)
        return;
    int level = first_level_up_to(frames->levels[0]->frame, JUDGED_LEVEL);
    estimate->settings.reach = 1.0F / (float)(1 << level);
    estimate->verdict =
        STEP(FLOW_JUDGE, rect_of_size(VERDICT_TEXELS, 1), frames[0].levels[level],
             frames[1].levels[level], estimate->flows[0],
             estimate->flows[1], [BOUNDS] = estimate->bounds, [THIRD] = frames[2].levels[level]);
}

struct pass *estimate_overlays(struct estimate *estimate, struct pass *motion)
{
    const struct pyramid *frames = estimate->frames;
    if (!estimate->finds_overlays || estimate->plan->error.code)
        return NULL;
    struct rect cells = shrunk(frames->octaves[0]->frame, OVERLAY_SIDE);
    estimate->settings.toward = motion->step.number == FLOW_MERGE ? estimate->settings.side : 1;
    struct pass *found =
        STEP(FLOW_SURROUND,
             shrunk(cells, SURROUND_CELLS), [FLOW] = motion, [VERDICT] = estimate->verdict);
    for (int step = FLOW_VOTE; step <= FLOW_MARK; step++)
        found =
            STEP(step, cells, frames[0].octaves[0], frames[1].octaves[0], motion, [GRID] = found,
                 estimate->verdict, estimate->bounds, [THIRD] = frames[2].octaves[0]);
    return STEP(FLOW_GROW, cells, [OVERLAY] = found);
}

static void search(struct estimate *estimate, bool is_for_exposure)
{
    const struct pyramid *frames = estimate->frames;
    for (int level = frames->count - 1; level >= 0; level--)
        search_level(estimate, level);
    judge(estimate);
    struct pass *there = estimate->flows[0], *back = estimate->flows[1];
    for (int i = 0; i < 2 && !frames[2].count; i++) {
        /* An in-between frame does better with the motion of a thing that was not matched, and an
         * exposure with that of the background. */
        estimate->settings.reach = is_for_exposure;
        estimate->settings.toward = i ? -estimate->settings.side : estimate->settings.side;
        estimate->flows[i] = STEP(FLOW_FILL, frames->levels[0]->frame,
                                  frames[i].levels[0], [FLOW] = i ? back : there,
                                  i ? there : back, [VERDICT] = estimate->verdict);
    }
}

/* Extracts from a pair the flow from frame `from` to frame `to`. `side` is -1 if `to` is the
 * earlier frame, and 1 if it is the later. */
static struct pass *unpack(struct estimate *estimate, struct pass *pair, int from, int to,
                           float side)
{
    float usual = estimate->settings.side;
    estimate->settings.side = side;
    struct pass *flow =
        STEP(FLOW_UNPACK, estimate->frames->levels[0]->frame, estimate->frames[from].levels[0],
             estimate->frames[to].levels[0], pair);
    estimate->settings.side = usual;
    return flow;
}

bool estimate_flows(struct estimate *estimate, struct plan *plan, struct footage footage)
{
    bool three = footage.previous && footage.next;
    *estimate = (struct estimate){plan,
                                  {.scale = (float)finest_scale(footage),
                                   .linear = plan->linear,
                                   .bright = plan->bright,
                                   .side = footage.previous ? -1 : 1,
                                   .three_frames = three},
                                  .finds_overlays = footage.finds_overlays};
    take_lumas(estimate, (struct pass *[]){footage.current,
                                           footage.previous ? footage.previous : footage.next,
                                           three ? footage.next : NULL});
    build_pyramids(estimate, footage.current->frame);
    if (plan->error.code)
        return false;
    struct pass *given = footage.previous ? footage.previous_pair : footage.next_pair;
    if (!given) {
        search(estimate, footage.is_exposed);
        return !plan->error.code;
    }
    struct pass *pair = STEP(FLOW_COPY, given->frame, given);
    float side = estimate->settings.side;
    estimate->flows[0] = unpack(estimate, pair, 0, 1, side);
    estimate->flows[1] =
        three ? unpack(estimate, STEP(FLOW_COPY, given->frame, footage.next_pair), 0, 2, 1)
              : unpack(estimate, pair, 1, 0, -side);
    judge(estimate);
    return !plan->error.code;
}
