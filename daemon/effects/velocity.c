#include "effects/effect.h"

#include <math.h>

enum {
    MAP,
    DEPTH,
    PREVIOUS,
    PREVIOUS_MAP,
    SHUTTER,
    PHASE,
    AT,
    SCALE,
    SCALE_Y,
    UNITS,
    NEARER,
    METHOD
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
    METHOD_EXPOSE,
    METHOD_SMEAR
};

static const char *const units[] = {[UNITS_PIXELS] = "pixels", [UNITS_UV] = "uv", NULL};
static const char *const orders[] = {[NEARER_LESS] = "less", [NEARER_MORE] = "more", NULL};
static const char *const methods[] = {[METHOD_EXPOSE] = "expose", [METHOD_SMEAR] = "smear", NULL};

static const struct parameter parameters[] = {
    [MAP] = {.name = "map",
             .type = PARAMETER_IMAGE,
             .data = true,
             .mapped = true,
             .required = true,
             .help = "How far each pixel has moved since the previous frame: a .flo file, floats, "
                     "or an image with x in red and y in green."},
    [DEPTH] = {.name = "depth",
               .type = PARAMETER_IMAGE,
               .data = true,
               .mapped = true,
               .help = "Each pixel's depth, in the first channel. Only its order matters."},
    [PREVIOUS] = {.name = "previous",
                  .type = PARAMETER_IMAGE,
                  .help =
                      "The previous frame, which shows what lies behind moving things. A stream "
                      "keeps it by itself."},
    [PREVIOUS_MAP] = {.name = "previous-map",
                      .type = PARAMETER_IMAGE,
                      .data = true,
                      .mapped = true,
                      .help =
                          "The previous frame's own map. It helps where three surfaces overlap."},
    [SHUTTER] = {.name = "shutter",
                 .type = PARAMETER_NUMBER,
                 .unit = "frames",
                 .max = 8,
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
            .optional = true,
            .help = "Gives the one sharp frame at this time instead. The previous frame is at -1."},
    [SCALE] = {.name = "scale",
               .type = PARAMETER_NUMBER,
               .min = -1e6,
               .max = 1e6,
               .fallback = 1,
               .help = "Multiplies every vector. An image's vectors run from -1 to 1 before that."},
    [SCALE_Y] = {.name = "scale-y",
                 .type = PARAMETER_NUMBER,
                 .min = -1e6,
                 .max = 1e6,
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
};

static bool check(const struct call *call, struct error *error)
{
    if (call_count(call, AT) && (call_count(call, SHUTTER) || call_count(call, PHASE)))
        return fail(error, ERROR_INVALID, "velocity: at gives one instant, so it takes no %s",
                    call_count(call, SHUTTER) ? "shutter" : "phase");
    return true;
}

static bool check_images(const struct call *call, const struct pass *input, struct error *error)
{
    for (int key = MAP; key <= PREVIOUS_MAP; key++) {
        const struct image *image = call_image(call, key);
        if (image && !call_check_size(call, parameters[key].name, image, input, error))
            return false;
        if (image && (key == MAP || key == PREVIOUS_MAP) &&
            format_info(image->format)->channels < 2)
            return fail(error, ERROR_BUFFER, "velocity: %s has one channel, but needs x and y",
                        parameters[key].name);
    }
    if (call_image(call, PREVIOUS_MAP) && !call_image(call, PREVIOUS) && !call->history &&
        call_integer(call, METHOD) == METHOD_EXPOSE)
        return fail(error, ERROR_INVALID, "velocity: previous-map needs previous, or a stream");
    return true;
}

static struct exposure describe(const struct call *call, const struct pass *input)
{
    double scale = call_number(call, SCALE), shutter = call_number(call, SHUTTER);
    bool uv = call_integer(call, UNITS) == UNITS_UV, instant = call_count(call, AT);
    double open = instant ? call_number(call, AT) : call_number(call, PHASE) * shutter;
    struct exposure exposure = {
        .map = call_image(call, MAP),
        .scale = {scale * (uv ? rect_width(input->frame) : 1),
                  scale * (uv ? rect_height(input->frame) : 1) * call_number(call, SCALE_Y)},
        .open = open,
        .close = instant ? open : open + shutter,
        .smear = call_integer(call, METHOD) == METHOD_SMEAR,
        .more_is_nearer = call_integer(call, NEARER) == NEARER_MORE,
    };
    if (!exposure.smear) {
        exposure.depth = call_image(call, DEPTH);
        exposure.previous_map = call_image(call, PREVIOUS_MAP);
    }
    return exposure;
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    if (!check_images(call, input, &plan->error))
        return NULL;
    struct exposure exposure = describe(call, input);
    struct pass *previous = NULL;
    if (!exposure.smear && call->history)
        history_recall(call->history, plan, input, 1, &previous);
    if (!exposure.smear && call_image(call, PREVIOUS))
        previous = plan_source(plan, call_image(call, PREVIOUS));
    plan_reach(plan, INFINITY, INFINITY);
    if ((exposure.open == 0 && exposure.close == 0) || exposure.scale.x == 0)
        return input;

    struct pass *pass = plan_pass(plan, PASS_EXPOSURE, input);
    if (!pass)
        return NULL;
    pass->exposure = exposure;
    if (previous)
        pass->inputs[pass->input_count++] = previous;
    return pass;
}

const struct effect effect_velocity = {
    .name = "velocity",
    .summary = "Blurs each object along its own motion, as a camera's exposure would.",
    .example = "velocity:map=velocity.flo,depth=depth.png,previous=previous.png",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .keeps_frames = true,
    .check = check,
    .lower = lower,
};
