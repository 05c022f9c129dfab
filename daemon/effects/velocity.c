/* The velocity effect: motion blur along a velocity map, or along estimated motion. */
#include "plan/velocity.h"
#include "effects/earlier.h"
#include "effects/region.h"
#include "effects/velocity_keys.h"
#include "plan/flow.h"

#define LARGEST_HALF 65504.0F
/* In frames: an exposure along estimated motion is clamped to this far from the current frame. */
#define LONGEST_TIME 16
/* In pixels: motion that the vectors miss is first searched for in a picture of about this area. */
#define COARSE_PIXELS 8100

static bool smears(const struct call *call)
{
    return call_integer(call, METHOD) == SMEARS;
}

/* With lookahead, a stream keeps three histories: frames, maps and depths. */
static int histories(const struct call *call)
{
    return call_integer(call, LOOKAHEAD) == LOOKAHEAD_NO ? 1 : 3;
}

static int implies(const struct call *call, struct implied list[MAX_IMPLIED])
{
    static const struct implied passes[] = {{KEY_MAP, THE_INPUT, CONTENT_VECTORS, false},
                                            {KEY_DEPTH, THE_INPUT, CONTENT_DEPTH, true},
                                            {KEY_PREVIOUS_MAP, KEY_PREVIOUS, CONTENT_VECTORS, true},
                                            {KEY_NEXT_MAP, KEY_NEXT, CONTENT_VECTORS, true}};
    int count =
        call_integer(call, ENGINE) != ENGINE_BLENDER && call_integer(call, ENGINE) != ENGINE_UNREAL
            ? 0
        : smears(call) ? 1
                       : COUNT_OF(passes);
    for (int i = 0; i < count; i++)
        list[i] = passes[i];
    return count;
}

static bool check(const struct call *call, struct error *error)
{
    static const int of_maps[] = {KEY_DEPTH, KEY_PREVIOUS_MAP, KEY_NEXT_MAP, SCALE_Y, UNITS,
                                  NEARER,    METHOD,           ENGINE,       SKY,     REST};
    static const int of_estimates[] = {SHOW, KEY_PREVIOUS_PAIR, KEY_NEXT_PAIR, KEY_OUTER_PAIR,
                                       OVERLAYS};
    for (int i = 0; !call_count(call, KEY_MAP) && i < COUNT_OF(of_maps); i++) {
        if (call_count(call, of_maps[i]))
            return fail(error, ERROR_INVALID,
                        "velocity: %s needs a map (engine=blender takes it from an input that is "
                        "an EXR file)",
                        of_maps[i] == METHOD && smears(call)
                            ? "method=smear"
                            : velocity_parameters[of_maps[i]].name);
    }
    for (int i = 0; call_count(call, KEY_MAP) && i < COUNT_OF(of_estimates); i++) {
        if (call_count(call, of_estimates[i]))
            return fail(error, ERROR_INVALID,
                        "velocity: %s is for estimated motion, so it takes no map",
                        velocity_parameters[of_estimates[i]].name);
    }
    if (call_integer(call, SHOW) == SHOW_PAIR && call_is_confined(call))
        return fail(error, ERROR_INVALID, "velocity: show=pair takes no region, corner or mask");
    for (int i = 0; i < 2 && call_count(call, KEY_PREVIOUS_PAIR) + call_count(call, KEY_NEXT_PAIR);
         i++) {
        if (call_count(call, i ? KEY_NEXT : KEY_PREVIOUS) !=
            call_count(call, KEY_PREVIOUS_PAIR + i))
            return fail(error, ERROR_INVALID,
                        "velocity: give a pair for each of previous and next that is given, or for "
                        "neither");
    }
    if (call_count(call, AT) && call_count(call, PHASE))
        return fail(error, ERROR_INVALID,
                    "velocity: at is the middle of the exposure, so it takes no phase");
    if (call_count(call, KEY_NEXT_MAP) && !call_count(call, KEY_NEXT))
        return fail(error, ERROR_INVALID, "velocity: next-map needs next");
    for (int key = KEY_PREVIOUS; key <= KEY_NEXT && histories(call) > 1; key++) {
        if (call_count(call, key))
            return fail(error, ERROR_INVALID, "velocity: with lookahead the stream supplies %s",
                        velocity_parameters[key].name);
    }
    return true;
}

static bool is_map(int key)
{
    return key == KEY_MAP || key == KEY_PREVIOUS_MAP || key == KEY_NEXT_MAP;
}

static bool check_images(const struct call *call, struct error *error)
{
    for (int key = KEY_MAP; key <= KEY_NEXT_MAP; key++) {
        const struct image *image = call_image(call, key);
        const struct image *map = call_image(call, KEY_MAP);
        if (!call_check_in_place(call, key, error))
            return false;
        if (image && map && is_map(key) &&
            (image->width != map->width || image->height != map->height))
            return fail(error, ERROR_BUFFER, "velocity: %s is %dx%d, but map is %dx%d",
                        velocity_parameters[key].name, image->width, image->height, map->width,
                        map->height);
        if (image && is_map(key) && format_info(image->format)->channels < 2)
            return fail(error, ERROR_BUFFER, "velocity: %s has one channel, but needs x and y",
                        velocity_parameters[key].name);
    }
    if (call_image(call, KEY_PREVIOUS_MAP) && !call_image(call, KEY_PREVIOUS) && !call->history &&
        !smears(call))
        return fail(error, ERROR_INVALID, "velocity: previous-map needs previous, or a stream");
    if (!call_image(call, KEY_MAP) && !call_image(call, KEY_PREVIOUS) &&
        !call_image(call, KEY_NEXT) && !call->history)
        return fail(error, ERROR_INVALID,
                    "velocity: map is missing, and there is no previous, next or stream to "
                    "estimate it from (for example, %s)",
                    call->effect->example);
    if (histories(call) > 1 && !call->history)
        return fail(error, ERROR_INVALID,
                    "velocity: lookahead needs a stream; otherwise give next");
    return true;
}

/* Whether a map also leads to the next frame, as Blender's Vector pass does in two more
 * channels. */
static bool leads_both_ways(const struct call *call, int key)
{
    const struct image *map = call_image(call, key);
    return !map || (call_integer(call, ENGINE) == ENGINE_BLENDER && map->alpha != ALPHA_OPAQUE &&
                    format_info(map->format)->floating && format_info(map->format)->channels == 4);
}

/* The depth at which nothing was hit: infinity for a distance, and for a depth buffer 1, or 0 if it
 * is reversed. */
static float far_depth(const struct call *call)
{
    const struct image *depth = call_image(call, KEY_DEPTH);
    int engine = call_integer(call, ENGINE);
    bool is_distance = engine != ENGINE_UNITY && engine != ENGINE_GODOT && depth &&
                       format_info(depth->format)->floating;
    return call_integer(call, NEARER) == NEARER_MORE ? 0.0F : is_distance ? LARGEST_HALF : 1.0F;
}

static Velocity describe(const struct call *call, const struct pass *input)
{
    double scale = call_number(call, SCALE), shutter = call_number(call, SHUTTER);
    bool uv = call_integer(call, UNITS) == UNITS_UV, instant = call_count(call, AT);
    shutter = instant && !call_count(call, SHUTTER) ? 0 : shutter;
    double open =
        instant ? call_number(call, AT) - shutter / 2 : call_number(call, PHASE) * shutter;
    bool two_way = leads_both_ways(call, KEY_MAP);
    const struct image *map = call_image(call, KEY_MAP);
    struct rect shown = call_shown(call, input);
    struct point size = map ? (struct point){map->width, map->height}
                            : (struct point){rect_width(input->frame), rect_height(input->frame)};
    int quality = call_integer(call, QUALITY), coarser = quality == QUALITY_BEST ? 4 : 2;
    double shrink = sqrt((double)rect_area(input->frame) / COARSE_PIXELS) / coarser;
    return (Velocity){
        .shrink = quality == QUALITY_FAST ? 0 : (float)fmax(round(shrink), 1),
        .coarser = (float)coarser,
        .open = (float)open,
        .close = (float)(open + shutter),
        .scale_x = (float)(scale * (uv ? rect_width(shown) : rect_width(input->frame) / size.x)),
        .scale_y = (float)(scale * (uv ? rect_height(shown) : rect_height(input->frame) / size.y) *
                           call_number(call, SCALE_Y)),
        .map_width = (float)size.x,
        .map_height = (float)size.y,
        .in_fractions = uv,
        .rest = map && format_info(map->format)->floating ? (float)call_number(call, REST) : 0,
        .two_way = two_way,
        .all_two_way = (float)(two_way && leads_both_ways(call, KEY_PREVIOUS_MAP) &&
                               leads_both_ways(call, KEY_NEXT_MAP)),
        .nearer = call_integer(call, NEARER) == NEARER_MORE ? 1 : -1,
        .far = far_depth(call),
        .sky_follows = (float)(call_integer(call, SKY) == SKY_FOLLOW),
    };
}

/* Delays a stream by a frame: the previous input becomes the current frame, and this input the
 * next. */
static void look_ahead(struct plan *plan, const struct call *call, struct pass **inputs)
{
    struct pass *frames[2] = {0}, *maps[2] = {0}, *depth = NULL;
    history_recall(&call->history[0], plan, inputs[FRAME], 2, frames);
    if (inputs[MAP])
        history_recall(&call->history[1], plan, inputs[MAP], 2, maps);
    if (inputs[DEPTH])
        history_recall(&call->history[2], plan, inputs[DEPTH], 1, &depth);
    if (!frames[0] || (inputs[MAP] && !maps[0]))
        return;
    bool ends = call_integer(call, LOOKAHEAD) == LOOKAHEAD_END;
    inputs[NEXT] = ends ? NULL : inputs[FRAME];
    inputs[NEXT_MAP] = ends ? NULL : inputs[MAP];
    inputs[FRAME] = frames[0];
    inputs[MAP] = maps[0];
    inputs[DEPTH] = depth;
    inputs[PREVIOUS] = frames[1];
    inputs[PREVIOUS_MAP] = frames[1] ? maps[1] : NULL;
}

static bool changes_nothing(Velocity settings)
{
    return (settings.open == 0 && settings.close == 0) || settings.scale_x == 0;
}

/* Adds the call's pairs to `footage`. Returns false if they do not suit the frame, or each
 * other. */
static bool take_pairs(struct plan *plan, const struct call *call, struct footage *footage)
{
    struct pass **pairs[] = {&footage->previous_pair, &footage->next_pair, &footage->outer_pair};
    struct rect frame = footage->current->frame;
    for (int i = 0, scale = 0; i < COUNT_OF(pairs); i++) {
        const struct image *image = call_image(call, KEY_PREVIOUS_PAIR + i);
        if (!image)
            continue;
        int own = pair_scale(rect_of_size(image->width, image->height), frame);
        if (!own || (scale && own != scale) || !format_info(image->format)->floating ||
            format_info(image->format)->channels < 4)
            return fail(&plan->error, ERROR_BUFFER,
                        "velocity: %s is not the four floats that show=pair gives for a %dx%d "
                        "frame, at one quality",
                        velocity_parameters[KEY_PREVIOUS_PAIR + i].name, rect_width(frame),
                        rect_height(frame));
        scale = own;
        *pairs[i] = plan_typed_source(plan, image, TYPE_RECORDS);
    }
    /* A stream's earlier frame has no pair. */
    if (footage->next_pair && !footage->previous_pair)
        footage->previous = NULL;
    return !plan->error.code;
}

static struct pass *estimate(struct plan *plan, const struct call *call, struct pass **inputs,
                             Velocity settings)
{
    /* The maximum area of the finest level that is searched, which sets the cost. */
    static const double pixels[] = {
        [QUALITY_FAST] = 40e3, [QUALITY_NORMAL] = 330e3, [QUALITY_BEST] = 2.2e6};
    struct footage footage = {inputs[PREVIOUS], inputs[FRAME], inputs[NEXT],
                              .max_pixels = pixels[call_integer(call, QUALITY)],
                              .finds_overlays = call_integer(call, OVERLAYS) == OVERLAYS_FIND};
    if (!take_pairs(plan, call, &footage))
        return NULL;
    int show = call_integer(call, SHOW);
    bool alone = !footage.previous && !footage.next; /* as the first frame of a stream is */
    if (show != SHOW_PICTURE) {
        footage.previous = alone ? footage.current : footage.previous;
        return show == SHOW_PAIR ? plan_pair(plan, footage)
                                 : plan_flow(plan, footage, show == SHOW_WHEEL);
    }
    if (alone || changes_nothing(settings))
        return inputs[FRAME];
    footage.mask =
        call_map(plan, inputs[FRAME], call, call->effect->parameter_count + SHARED_MASK, TYPE_MASK);
    footage.finds_overlays &= !footage.mask || call_count(call, OVERLAYS);
    double time = settings.open * settings.scale_x;
    if (settings.open == settings.close && fabs(time) <= 1 &&
        (time < 0 ? footage.previous : footage.next))
        return plan_in_between(plan, footage, time);
    double open = fmax(fmin(time, LONGEST_TIME), -LONGEST_TIME);
    double close = fmax(fmin(settings.close * settings.scale_x, LONGEST_TIME), -LONGEST_TIME);
    return plan_flow_blur(plan, footage, fmin(open, close), fmax(open, close));
}

static struct pass *neighbour(struct plan *plan, const struct pass *input, const struct call *call,
                              int key)
{
    struct pass *pass = plan->error.code ? NULL : call_neighbour(plan, call, key);
    struct image size = {.width = pass ? rect_width(pass->frame) : 0,
                         .height = pass ? rect_height(pass->frame) : 0};
    return pass && call_check_size(call, velocity_parameters[key].name, &size, input, &plan->error)
               ? pass
               : NULL;
}

/* The map or the depth of `frame`, in the size and the form that the steps expect. */
static struct pass *prepared(struct plan *plan, const struct call *call, int key,
                             struct pass *frame, Velocity settings)
{
    struct pass *map =
        frame && !plan->error.code
            ? call_unfitted_map(plan, frame, call, key, is_map(key) ? TYPE_VECTORS : TYPE_SCALAR)
            : NULL;
    if (!map)
        return NULL;
    settings.rest = is_map(key) ? settings.rest : 0;
    settings.has_gaps = (float)(is_map(key) && call_integer(call, ENGINE) == ENGINE_GODOT &&
                                format_info(call_image(call, key)->format)->floating);
    bool fits = rect_contains(map->frame, frame->frame) && rect_contains(frame->frame, map->frame);
    return fits && settings.rest == 0 && settings.has_gaps == 0
               ? map
               : plan_prepared_map(plan, map, frame, settings);
}

/* With bleed=no, what a mask leaves out is no part of the scene, and must not be moved with it. */
static struct pass *expose_masked(struct plan *plan, const struct call *call, struct pass **inputs,
                                  struct pass *mask, Velocity settings)
{
    struct pass *frame = inputs[FRAME];
    for (int role = FRAME; role <= NEXT; role++)
        inputs[role] = inputs[role] ? plan_mix(plan, MIX_MASKED, inputs[role], mask) : NULL;
    struct pass *left_out = plan_mix(plan, MIX_LEFT_OUT, frame, mask);
    if (plan->error.code)
        return NULL;
    plan->divides = true;
    struct pass *kept = smears(call)
                            ? plan_smear(plan, inputs[FRAME], inputs[MAP], settings)
                            : plan_exposure(plan, inputs, settings, &call->outcome->exposure);
    if (!kept || (frame->opaque && plan->edge != EDGE_TRANSPARENT))
        return kept ? plan_mix(plan, MIX_KEEP_ALPHA, frame, kept) : NULL;
    return plan_mix(plan, MIX_RESTORED, kept,
                    smears(call) ? plan_smear(plan, left_out, inputs[MAP], settings)
                                 : plan_exposure_like(plan, call->outcome->exposure, left_out));
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    if (call->outcome->is_repeated)
        return plan_exposure_like(plan, call->outcome->exposure, input);
    if (!check_images(call, &plan->error))
        return NULL;
    Velocity settings = describe(call, input);
    struct pass *inputs[DEPTH + 1] = {[FRAME] = input}, *kept = NULL;
    inputs[PREVIOUS] = neighbour(plan, input, call, KEY_PREVIOUS);
    inputs[NEXT] = neighbour(plan, input, call, KEY_NEXT);
    inputs[MAP] = prepared(plan, call, KEY_MAP, input, settings);
    inputs[DEPTH] = prepared(plan, call, KEY_DEPTH, input, settings);
    if (plan->error.code)
        return NULL;
    if (histories(call) > 1) {
        look_ahead(plan, call, inputs);
    } else {
        if (call->history && !smears(call))
            history_recall(call->history, plan, input, 1, &kept);
        inputs[PREVIOUS] = inputs[PREVIOUS] ? inputs[PREVIOUS] : kept;
        inputs[PREVIOUS_MAP] = prepared(plan, call, KEY_PREVIOUS_MAP, inputs[PREVIOUS], settings);
        inputs[NEXT_MAP] = prepared(plan, call, KEY_NEXT_MAP, inputs[NEXT], settings);
    }
    plan_reach(plan, INFINITY, INFINITY);
    if (plan->error.code)
        return NULL;
    if (!inputs[MAP])
        return estimate(plan, call, inputs, settings);
    if (changes_nothing(settings))
        return inputs[FRAME];
    int shared = call->effect->parameter_count;
    struct pass *mask = call_integer(call, shared + SHARED_BLEED) == BLEED_NO
                            ? call_map(plan, inputs[FRAME], call, shared + SHARED_MASK, TYPE_MASK)
                            : NULL;
    if (mask)
        return expose_masked(plan, call, inputs, mask, settings);
    return smears(call) ? plan_smear(plan, inputs[FRAME], inputs[MAP], settings)
                        : plan_exposure(plan, inputs, settings, &call->outcome->exposure);
}

const struct effect effect_velocity = {
    .name = "velocity",
    .summary = "Blurs each object along its own motion, as a camera's exposure would.",
    .example = "velocity:map=velocity.flo,depth=depth.png,previous=previous.png",
    .parameters = velocity_parameters,
    .defaults = {ENGINE, velocity_conventions, CONVENTIONS},
    .parameter_count = VELOCITY_KEYS,
    .frames_before = 1,
    .frames_after = 1,
    .histories = histories,
    .implies = implies,
    .check = check,
    .is_stationary = true,
    .lower = lower,
};
