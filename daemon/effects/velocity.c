#include "plan/velocity.h"
#include "effects/region.h"
#include "plan/flow.h"

enum {
    KEY_MAP,
    KEY_DEPTH,
    KEY_PREVIOUS,
    KEY_PREVIOUS_MAP,
    KEY_NEXT,
    KEY_NEXT_MAP,
    SHUTTER,
    PHASE,
    AT,
    SCALE,
    SCALE_Y,
    UNITS,
    NEARER,
    METHOD,
    ENGINE,
    SKY,
    LOOKAHEAD,
    QUALITY,
    SHOW
};
enum {
    UNITS_PIXELS,
    UNITS_UV
};
enum {
    NEARER_LESS,
    NEARER_MORE
};
enum {
    EXPOSES,
    SMEARS
};

enum {
    ENGINE_NONE,
    ENGINE_BLENDER,
    ENGINE_UNITY,
    ENGINE_GODOT
};
enum {
    SKY_STILL,
    SKY_FOLLOW
};
enum {
    LOOKAHEAD_NO,
    LOOKAHEAD_YES,
    LOOKAHEAD_END
};

enum {
    QUALITY_FAST,
    QUALITY_NORMAL,
    QUALITY_BEST
};

enum {
    SHOW_PICTURE,
    SHOW_VECTORS,
    SHOW_WHEEL
};

#define LARGEST_HALF 65504.0F
#define LONGEST_TIME 16

static const char *const qualities[] = {
    [QUALITY_FAST] = "fast", [QUALITY_NORMAL] = "normal", [QUALITY_BEST] = "best", NULL};
static const char *const shows[] = {
    [SHOW_PICTURE] = "picture", [SHOW_VECTORS] = "vectors", [SHOW_WHEEL] = "wheel", NULL};
static const char *const engines[] = {[ENGINE_NONE] = "none",
                                      [ENGINE_BLENDER] = "blender",
                                      [ENGINE_UNITY] = "unity",
                                      [ENGINE_GODOT] = "godot",
                                      NULL};
static const char *const skies[] = {[SKY_STILL] = "still", [SKY_FOLLOW] = "follow", NULL};
static const char *const lookaheads[] = {
    [LOOKAHEAD_NO] = "no", [LOOKAHEAD_YES] = "yes", [LOOKAHEAD_END] = "end", NULL};
static const char *const units[] = {[UNITS_PIXELS] = "pixels", [UNITS_UV] = "uv", NULL};
static const char *const orders[] = {[NEARER_LESS] = "less", [NEARER_MORE] = "more", NULL};
static const char *const methods[] = {[EXPOSES] = "expose", [SMEARS] = "smear", NULL};

static const struct parameter parameters[] = {
    [KEY_MAP] = {.name = "map",
                 .pass = "Vector",
                 .type = PARAMETER_IMAGE,
                 .data = true,
                 .help =
                     "How far each pixel has moved since the previous frame: a .flo file, floats, "
                     "or an image with x in red and y in green. With engine=blender it defaults to "
                     "the input's Vector pass."},
    [KEY_DEPTH] = {.name = "depth",
                   .pass = "Depth",
                   .type = PARAMETER_IMAGE,
                   .data = true,
                   .help = "Each pixel's depth, in the first channel. Only its order matters, "
                           "except to sky=follow."},
    [KEY_PREVIOUS] =
        {.name = "previous",
         .type = PARAMETER_IMAGE,
         .help = "The previous frame, which shows what lies behind moving things. A stream "
                 "keeps it by itself."},
    [KEY_PREVIOUS_MAP] =
        {.name = "previous-map",
         .pass = "Vector",
         .type = PARAMETER_IMAGE,
         .data = true,
         .help = "The previous frame's own map. It helps where three surfaces overlap."},
    [KEY_NEXT] = {.name = "next",
                  .type = PARAMETER_IMAGE,
                  .help = "The next frame, which shows more of what lies behind."},
    [KEY_NEXT_MAP] = {.name = "next-map",
                      .pass = "Vector",
                      .type = PARAMETER_IMAGE,
                      .data = true,
                      .help = "The next frame's own map, with which paths are curves."},
    [SHUTTER] = {.name = "shutter",
                 .type = PARAMETER_NUMBER,
                 .unit = "frames",
                 .max = 8,
                 .useful = 2,
                 .fallback = 1,
                 .help = "How long the shutter is open. 0.5 is film's 180 degrees."},
    [PHASE] = {.name = "phase",
               .type = PARAMETER_NUMBER,
               .min = -1,
               .max = 0,
               .fallback = -1,
               .help = "Where the exposure lies: -1 ends at this frame, -0.5 is centred on it."},
    [AT] = {.name = "at",
            .type = PARAMETER_NUMBER,
            .unit = "frames",
            .min = -8,
            .max = 8,
            .useful = 1,
            .optional = true,
            .help = "Gives the one sharp frame at this time instead, or with shutter an exposure "
                    "around it. The previous frame is at -1."},
    [SCALE] = {.name = "scale",
               .type = PARAMETER_NUMBER,
               .min = -1e6,
               .max = 1e6,
               .useful = 4,
               .fallback = 1,
               .help = "Multiplies every vector. An image's vectors run from -1 to 1 before that."},
    [SCALE_Y] = {.name = "scale-y",
                 .type = PARAMETER_NUMBER,
                 .min = -1e6,
                 .max = 1e6,
                 .useful = 4,
                 .fallback = 1,
                 .help = "Multiplies y as well: -1 for a map whose y points up."},
    [UNITS] = {.name = "units",
               .type = PARAMETER_CHOICE,
               .choices = units,
               .help = "With uv, vectors are fractions of the picture's size."},
    [NEARER] = {.name = "nearer",
                .type = PARAMETER_CHOICE,
                .choices = orders,
                .help = "Which depth is nearer. A reversed depth buffer needs more."},
    [METHOD] = {.name = "method",
                .type = PARAMETER_CHOICE,
                .choices = methods,
                .help = "expose rebuilds the scene through the exposure. smear averages each pixel "
                        "along its own vector, and uses only the map."},
    [ENGINE] =
        {.name = "engine",
         .type = PARAMETER_CHOICE,
         .choices = engines,
         .help =
             "Takes the units, signs and depth order of that source, unless other keys are given. "
             "blender also centres the shutter, and reads each EXR's Vector and Depth passes."},
    [SKY] = {.name = "sky",
             .type = PARAMETER_CHOICE,
             .choices = skies,
             .help = "Where depth says that nothing was hit and the vector is zero, follow moves "
                     "it as the camera turns. It is the default for blender and godot."},
    [LOOKAHEAD] = {.name = "lookahead",
                   .type = PARAMETER_CHOICE,
                   .choices = lookaheads,
                   .help =
                       "With yes, a stream answers each frame with the one before it, for which "
                       "this one is next. end gives the last one, and ignores the input."},
    [QUALITY] = {.name = "quality",
                 .type = PARAMETER_CHOICE,
                 .choices = qualities,
                 .fallback = QUALITY_NORMAL,
                 .help = "With no map, motion is estimated, in a picture of up to 0.04, 0.33 or "
                         "2.2 megapixels."},
    [SHOW] = {.name = "show",
              .type = PARAMETER_CHOICE,
              .choices = shows,
              .help = "Gives the estimated map instead: as numbers for a float output, or on a "
                      "colour wheel."},
};

/* What an engine's keys default to, where that is not what the table says. */
static const struct {
    int engine, key;
    double value;
} conventions[] = {
    {ENGINE_BLENDER, SCALE, -1},         {ENGINE_BLENDER, SCALE_Y, -1},
    {ENGINE_BLENDER, PHASE, -0.5},       {ENGINE_BLENDER, SKY, SKY_FOLLOW},
    {ENGINE_UNITY, UNITS, UNITS_UV},     {ENGINE_UNITY, SCALE_Y, -1},
    {ENGINE_UNITY, NEARER, NEARER_MORE}, {ENGINE_GODOT, UNITS, UNITS_UV},
    {ENGINE_GODOT, SCALE, -1},           {ENGINE_GODOT, NEARER, NEARER_MORE},
    {ENGINE_GODOT, SKY, SKY_FOLLOW},
};

static double setting(const struct call *call, int key)
{
    for (int i = 0; i < COUNT_OF(conventions) && !call_count(call, key); i++) {
        if (conventions[i].engine == call_integer(call, ENGINE) && conventions[i].key == key)
            return conventions[i].value;
    }
    return call_number(call, key);
}

static bool smears(const struct call *call)
{
    return call_integer(call, METHOD) == SMEARS;
}

/* A frame, its map and its depth. */
static int histories(const struct call *call)
{
    return call_integer(call, LOOKAHEAD) == LOOKAHEAD_NO ? 1 : 3;
}

static int implies(const struct call *call, struct implied list[MOST_IMPLIED])
{
    static const struct implied passes[] = {{KEY_MAP, THE_INPUT, CONTENT_VECTORS, false},
                                            {KEY_DEPTH, THE_INPUT, CONTENT_DEPTH, true},
                                            {KEY_PREVIOUS_MAP, KEY_PREVIOUS, CONTENT_VECTORS, true},
                                            {KEY_NEXT_MAP, KEY_NEXT, CONTENT_VECTORS, true}};
    int count = call_integer(call, ENGINE) != ENGINE_BLENDER ? 0
                : smears(call)                               ? 1
                                                             : COUNT_OF(passes);
    for (int i = 0; i < count; i++)
        list[i] = passes[i];
    return count;
}

static bool check(const struct call *call, struct error *error)
{
    static const int of_maps[] = {KEY_DEPTH, KEY_PREVIOUS_MAP, KEY_NEXT_MAP, SCALE_Y, UNITS,
                                  NEARER,    METHOD,           ENGINE,       SKY};
    static const int of_estimates[] = {QUALITY, SHOW};
    for (int i = 0; !call_count(call, KEY_MAP) && i < COUNT_OF(of_maps); i++) {
        if (call_count(call, of_maps[i]))
            return fail(error, ERROR_INVALID,
                        "velocity: %s needs a map (engine=blender takes it from an input that is "
                        "an EXR file)",
                        parameters[of_maps[i]].name);
    }
    for (int i = 0; call_count(call, KEY_MAP) && i < COUNT_OF(of_estimates); i++) {
        if (call_count(call, of_estimates[i]))
            return fail(error, ERROR_INVALID,
                        "velocity: %s is for estimated motion, so it takes no map",
                        parameters[of_estimates[i]].name);
    }
    if (call_count(call, AT) && call_count(call, PHASE))
        return fail(error, ERROR_INVALID,
                    "velocity: at is the middle of the exposure, so it takes no phase");
    if (call_count(call, KEY_NEXT_MAP) && !call_count(call, KEY_NEXT))
        return fail(error, ERROR_INVALID, "velocity: next-map needs next");
    for (int key = KEY_PREVIOUS; key <= KEY_NEXT && histories(call) > 1; key++) {
        if (call_count(call, key))
            return fail(error, ERROR_INVALID, "velocity: with lookahead the stream supplies %s",
                        parameters[key].name);
    }
    return true;
}

static bool is_map(int key)
{
    return key == KEY_MAP || key == KEY_PREVIOUS_MAP || key == KEY_NEXT_MAP;
}

static bool check_images(const struct call *call, const struct pass *input, struct error *error)
{
    for (int key = KEY_MAP; key <= KEY_NEXT_MAP; key++) {
        const struct image *image = call_image(call, key);
        if (image && key != KEY_DEPTH &&
            !call_check_size(call, parameters[key].name, image, input, error))
            return false;
        if (image && is_map(key) && format_info(image->format)->channels < 2)
            return fail(error, ERROR_BUFFER, "velocity: %s has one channel, but needs x and y",
                        parameters[key].name);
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

/* Blender's Vector pass has two more channels, toward the next frame. */
static bool leads_both_ways(const struct call *call, int key)
{
    const struct image *map = call_image(call, key);
    return !map || (call_integer(call, ENGINE) == ENGINE_BLENDER && map->alpha != ALPHA_OPAQUE &&
                    format_info(map->format)->floating && format_info(map->format)->channels == 4);
}

/* A distance ends at infinity, and a depth buffer at 1, or if it is reversed at 0. */
static float far_depth(const struct call *call)
{
    const struct image *depth = call_image(call, KEY_DEPTH);
    bool is_distance = call_integer(call, ENGINE) <= ENGINE_BLENDER && depth &&
                       format_info(depth->format)->floating;
    return (int)setting(call, NEARER) == NEARER_MORE ? 0.0F : is_distance ? LARGEST_HALF : 1.0F;
}

static Velocity describe(const struct call *call, const struct pass *input)
{
    double scale = setting(call, SCALE), shutter = setting(call, SHUTTER);
    bool uv = (int)setting(call, UNITS) == UNITS_UV, instant = call_count(call, AT);
    shutter = instant && !call_count(call, SHUTTER) ? 0 : shutter;
    double open = instant ? setting(call, AT) - shutter / 2 : setting(call, PHASE) * shutter;
    bool two_way = leads_both_ways(call, KEY_MAP);
    return (Velocity){
        .open = (float)open,
        .close = (float)(open + shutter),
        .scale_x = (float)(scale * (uv ? rect_width(input->frame) : 1)),
        .scale_y = (float)(scale * (uv ? rect_height(input->frame) : 1) * setting(call, SCALE_Y)),
        .two_way = two_way,
        .all_two_way = (float)(two_way && leads_both_ways(call, KEY_PREVIOUS_MAP) &&
                               leads_both_ways(call, KEY_NEXT_MAP)),
        .nearer = (int)setting(call, NEARER) == NEARER_MORE ? 1 : -1,
        .far = far_depth(call),
        .sky_follows = (float)((int)setting(call, SKY) == SKY_FOLLOW),
    };
}

/* Makes the frame that came last the current one, and the input the next. */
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

static struct pass *estimate(struct plan *plan, const struct call *call, struct pass **inputs,
                             Velocity settings)
{
    static const double pixels[] = {
        [QUALITY_FAST] = 40e3, [QUALITY_NORMAL] = 330e3, [QUALITY_BEST] = 2.2e6};
    struct footage footage = {inputs[PREVIOUS], inputs[FRAME], inputs[NEXT],
                              .most_pixels = pixels[call_integer(call, QUALITY)]};
    int show = call_integer(call, SHOW);
    bool alone = !footage.previous && !footage.next; /* as the first frame of a stream is */
    if (show != SHOW_PICTURE) {
        footage.previous = alone ? footage.current : footage.previous;
        return plan_flow(plan, footage, show == SHOW_WHEEL);
    }
    if (alone || changes_nothing(settings))
        return inputs[FRAME];
    footage.mask =
        call_map(plan, inputs[FRAME], call, call->effect->parameter_count + SHARED_MASK, TYPE_MASK);
    double time = settings.open * settings.scale_x;
    if (settings.open == settings.close && fabs(time) <= 1 &&
        (time < 0 ? footage.previous : footage.next))
        return plan_in_between(plan, footage, time);
    double open = fmax(fmin(time, LONGEST_TIME), -LONGEST_TIME);
    double close = fmax(fmin(settings.close * settings.scale_x, LONGEST_TIME), -LONGEST_TIME);
    return plan_flow_blur(plan, footage, fmin(open, close), fmax(open, close));
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    if (!check_images(call, input, &plan->error))
        return NULL;
    struct pass *inputs[DEPTH + 1] = {
        [FRAME] = input,
        [PREVIOUS] = plan_typed_source(plan, call_image(call, KEY_PREVIOUS), TYPE_COLOUR),
        [NEXT] = plan_typed_source(plan, call_image(call, KEY_NEXT), TYPE_COLOUR),
        [MAP] = plan_typed_source(plan, call_image(call, KEY_MAP), TYPE_VECTORS),
        [PREVIOUS_MAP] = plan_typed_source(plan, call_image(call, KEY_PREVIOUS_MAP), TYPE_VECTORS),
        [NEXT_MAP] = plan_typed_source(plan, call_image(call, KEY_NEXT_MAP), TYPE_VECTORS),
        [DEPTH] = call_map(plan, input, call, KEY_DEPTH, TYPE_SCALAR),
    };
    if (plan->error.code)
        return NULL;
    struct pass *kept = NULL;
    if (histories(call) > 1)
        look_ahead(plan, call, inputs);
    else if (call->history && !smears(call))
        history_recall(call->history, plan, input, 1, &kept);
    if (!inputs[PREVIOUS])
        inputs[PREVIOUS] = kept;
    plan_reach(plan, INFINITY, INFINITY);

    Velocity settings = describe(call, input);
    if (!inputs[MAP])
        return estimate(plan, call, inputs, settings);
    if (changes_nothing(settings))
        return inputs[FRAME];
    return smears(call) ? plan_smear(plan, inputs[FRAME], inputs[MAP], settings)
                        : plan_exposure(plan, inputs, settings);
}

const struct effect effect_velocity = {
    .name = "velocity",
    .summary = "Blurs each object along its own motion, as a camera's exposure would.",
    .example = "velocity:map=velocity.flo,depth=depth.png,previous=previous.png",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .keeps_frames = true,
    .histories = histories,
    .implies = implies,
    .check = check,
    .lower = lower,
};
