/* The shadow effect: a drop shadow of the picture's alpha. */
#include "effects/colour.h"
#include "effects/gaussian.h"

/* In sigmas: a border this wide holds all of a gaussian's rim, which ends at 6.5. */
#define BORDER_SIGMAS 7

enum {
    SIGMA,
    X,
    Y,
    COLOUR
};

#define OFFSET_PARAMETER(axis, way)                                                            \
    {                                                                                          \
        .name = (axis), .type = PARAMETER_NUMBER, .unit = "pixels", .min = -4096, .max = 4096, \
        .useful = 60, .help = "The shadow falls this far " way "."                             \
    }

static const struct parameter parameters[] = {
    [SIGMA] = {.name = "sigma",
               .type = PARAMETER_NUMBER,
               .unit = "pixels",
               .max = 2048,
               .useful = 40,
               .help = "The shadow is blurred with this sigma, like the third length in the "
                       "drop-shadow() of CSS."},
    [X] = OFFSET_PARAMETER("x", "to the right"),
    [Y] = OFFSET_PARAMETER("y", "down"),
    [COLOUR] = {.name = "colour",
                .type = PARAMETER_COLOUR,
                .optional = true,
                .help = "The shadow has this colour, by default opaque black."},
};

/* Blurs and shifts the picture into its shadow's shape. Nothing past the picture casts a shadow,
 * whatever the edge mode. A border keeps the soft rim that the shift brings back into the
 * picture. */
static struct pass *cast(struct plan *plan, struct pass *input, const struct call *call)
{
    double x = call_number(call, X), y = call_number(call, Y), sigma = call_number(call, SIGMA);
    int across = (int)ceil(fmin(fabs(x) + 1, BORDER_SIGMAS * sigma)),
        down = (int)ceil(fmin(fabs(y) + 1, BORDER_SIGMAS * sigma));
    int left = x > 0 ? across : 0, top = y > 0 ? down : 0;
    plan_reach(plan, fabs(x) + 1, fabs(y) + 1);
    struct pass *padded = sigma > 0 ? plan_place(plan, input, left, top) : input;
    if (!padded)
        return NULL;
    padded->frame =
        rect_of_size(rect_width(input->frame) + across, rect_height(input->frame) + down);
    enum edge edge = plan->edge;
    plan->edge = EDGE_TRANSPARENT;
    struct pass *soft = gaussian_blur(plan, padded, sigma);
    plan->edge = edge;
    struct pass *placed = plan_place(plan, soft, x - left, y - top);
    if (placed)
        placed->frame = input->frame;
    return placed;
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double colour[4] = {0, 0, 0, 1};
    if (call_count(call, COLOUR))
        call_colour(plan, call, COLOUR, colour);
    if (colour[3] == 0 || input->opaque)
        return input;
    struct pass *shape = cast(plan, input, call), *painted = plan_pass(plan, PASS_COLOUR, shape);
    if (!painted)
        return NULL;
    shape->taps.list->weight = (float)colour[3];
    painted->colour =
        (struct colouring){1, 1, 1, .linear = plan->linear,
                           .tint = {(float)colour[0], (float)colour[1], (float)colour[2]}};
    return plan_mix(plan, MIX_OVER, painted, input);
}

const struct effect effect_shadow = {
    .name = "shadow",
    .summary = "Puts the picture's own shadow behind it. Use pad first, to give that room.",
    .example = "shadow:sigma=8,y=4,colour=00000080",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .draws = true,
    .lower = lower,
};
