/* The lens effect: defocus by a disc or a polygon, evenly or by depth. */
#include "plan/lens.h"
#include "effects/earlier.h"
#include "effects/region.h"
#include "plan/aperture.h"

#include <math.h>

enum {
    RADIUS,
    DEPTH,
    FOCUS,
    FOCUS_AT,
    NEARER,
    BLADES,
    ROTATION,
    HIGHLIGHTS
};
enum {
    NEARER_LESS,
    NEARER_MORE
};

static const char *const orders[] = {[NEARER_LESS] = "less", [NEARER_MORE] = "more", NULL};

static const struct parameter parameters[] = {
    [RADIUS] = {.name = "radius",
                .type = PARAMETER_NUMBER,
                .unit = "pixels",
                .max = 256,
                .useful = 60,
                .required = true,
                .help = "Each pixel's light is spread over a disc of this radius. With depth, "
                        "that holds for what is furthest away: at distance z the disc has radius "
                        "times abs(1 - focus/z)."},
    [DEPTH] = {.name = "depth",
               .pass = "Depth",
               .type = PARAMETER_IMAGE,
               .data = true,
               .help = "The first channel holds each pixel's distance. An image's greys run from "
                       "0 to 1. Given a focus, depth defaults to the input's Depth pass, or a "
                       "portrait's own depth."},
    [FOCUS] = {.name = "focus",
               .type = PARAMETER_NUMBER,
               .min = 1e-6,
               .max = 1e9,
               .useful = 50,
               .optional = true,
               .help = "This depth is sharp, in the depth's own units."},
    [FOCUS_AT] = {.name = "focus-at",
                  .type = PARAMETER_POINT,
                  .help = "The depth at this pixel is sharp. Give it in place of focus."},
    [NEARER] = {.name = "nearer",
                .type = PARAMETER_CHOICE,
                .choices = orders,
                .help = "With more, depth is a disparity, the inverse of a distance, as phones "
                        "and depth networks give; that is the default for a portrait's own. A "
                        "disparity of 8 or 16 bits has no scale, so radius applies to black or "
                        "to white, whichever is further from the focus."},
    [BLADES] = {.name = "blades",
                .type = PARAMETER_INTEGER,
                .max = 16,
                .help = "The aperture is a polygon inside the disc with this many corners, from "
                        "3 up. 0 is the disc itself."},
    [ROTATION] = {.name = "rotation",
                  .type = PARAMETER_NUMBER,
                  .unit = "degrees",
                  .min = -360,
                  .max = 360,
                  .useful = 90,
                  .help = "The polygon is turned this far clockwise. At 0 a corner points up."},
    [HIGHLIGHTS] = {.name = "highlights",
                    .type = PARAMETER_NUMBER,
                    .max = 1,
                    .help = "Nearly white pixels are brightened by this much before the blur, to "
                            "restore lights that the file clipped."},
};

static bool has_focus(const struct call *call)
{
    return call_count(call, FOCUS) || call_count(call, FOCUS_AT);
}

static bool has_disparity(const struct call *call)
{
    const struct image *depth = call_image(call, DEPTH);
    return call_count(call, NEARER) ? call_integer(call, NEARER) == NEARER_MORE
                                    : depth && depth->is_disparity;
}

static int implies(const struct call *call, struct implied list[MAX_IMPLIED])
{
    list[0] = (struct implied){DEPTH, THE_INPUT, CONTENT_DEPTH, false};
    return has_focus(call);
}

static bool check(const struct call *call, struct error *error)
{
    if (call_integer(call, BLADES) == 1 || call_integer(call, BLADES) == 2)
        return fail(error, ERROR_INVALID,
                    "lens: a polygon needs at least 3 blades; 0 gives a disc");
    if (call_count(call, FOCUS) && call_count(call, FOCUS_AT))
        return fail(error, ERROR_INVALID, "lens: give focus or focus-at, not both");
    if (call_count(call, DEPTH) && !has_focus(call))
        return fail(error, ERROR_INVALID,
                    "lens: depth needs focus or focus-at, to say what is sharp");
    return call_count(call, DEPTH) || (!has_focus(call) && !call_count(call, NEARER)) ||
           fail(error, ERROR_INVALID,
                "lens: %s needs depth, or an input file that has its own, as a render or a "
                "portrait does",
                parameters[call_count(call, FOCUS)      ? FOCUS
                           : call_count(call, FOCUS_AT) ? FOCUS_AT
                                                        : NEARER]
                    .name);
}

static struct pass *repeat_exposure(struct plan *plan, struct pass *picture, const void *earlier)
{
    struct call call = *(const struct call *)earlier;
    call.outcome = &(struct outcome){call.outcome->exposure, .is_repeated = true};
    return call_lower(plan, picture, &call);
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    struct iris iris = {call_number(call, RADIUS), call_integer(call, BLADES),
                        call_number(call, ROTATION) * M_PI / 180};
    const struct argument *at = call_argument(call, FOCUS_AT, 0);
    struct rect shown = call_shown(call, input);
    struct region point =
        at ? argument_region(at, rect_of_size(rect_width(shown), rect_height(shown)))
           : (struct region){0};
    Lens settings = {.radius = (float)iris.radius,
                     .focus = (float)call_number(call, FOCUS),
                     .focus_x = floorf(point.left),
                     .focus_y = floorf(point.top),
                     .disparity = (float)has_disparity(call),
                     .blades = (float)iris.blades,
                     .rotation = (float)iris.rotation,
                     .highlights = (float)call_number(call, HIGHLIGHTS)};
    int width = rect_width(shown), height = rect_height(shown);
    if (settings.focus_x < 0 || settings.focus_y < 0 || settings.focus_x >= (float)width ||
        settings.focus_y >= (float)height) {
        error_set(&plan->error, ERROR_INVALID, "lens: focus-at=%g/%g is outside the %dx%d picture",
                  settings.focus_x, settings.focus_y, width, height);
        return NULL;
    }
    settings.focus_x += (float)shown.x.start;
    settings.focus_y += (float)shown.y.start;
    struct pass *depth = call_unfitted_map(plan, input, call, DEPTH, TYPE_SCALAR);
    if (plan->error.code || iris.radius == 0)
        return plan->error.code ? NULL : input;
    if (depth && !format_info(call_image(call, DEPTH)->format)->floating)
        settings.nearest = 1;
    if (!depth)
        return plan_aperture(plan, plan_highlights(plan, input, settings), iris);
    const struct call *blur = call_earlier_exposure(call, &plan->error);
    if (plan->error.code || !call_check_in_place(call, DEPTH, &plan->error))
        return NULL;
    return plan_depth_of_field(
        plan, input, depth, at, settings,
        blur ? &(struct mover){blur->outcome->exposure->frame, repeat_exposure, blur} : NULL);
}

/* The side of a square with the disc's area. With depth, what is in focus stays sharp. */
static double grain(const struct call *call)
{
    return has_focus(call) ? 1 : sqrt(M_PI) * call_number(call, RADIUS);
}

const struct effect effect_lens = {
    .name = "lens",
    .summary = "Defocuses as a lens does: evenly, or by each pixel's depth.",
    .example = "lens:radius=12,blades=6",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .follows_edges = true,
    .grain = grain,
    .implies = implies,
    .check = check,
    .is_stationary = true,
    .lower = lower,
};
