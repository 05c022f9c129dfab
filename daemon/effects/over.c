/* The over effect: composites another picture on top of the input. */
#include "effects/effect.h"

enum {
    IMAGE,
    LEFT,
    TOP
};

#define POSITION_PARAMETER(side)                                                            \
    {                                                                                       \
        .name = (side), .type = PARAMETER_NUMBER, .unit = "pixels", .min = -IMAGE_MAX_SIDE, \
        .max = IMAGE_MAX_SIDE,                                                              \
        .help = "The image's " side " edge goes here. It may be fractional.",               \
    }

static const struct parameter parameters[] = {
    [IMAGE] = {.name = "image",
               .type = PARAMETER_IMAGE,
               .required = true,
               .help = "This image is laid on top. What falls outside the input is cut off."},
    [LEFT] = POSITION_PARAMETER("left"),
    [TOP] = POSITION_PARAMETER("top"),
};

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    struct pass *layer = plan_place(plan, plan_source(plan, call_image(call, IMAGE)),
                                    call_number(call, LEFT), call_number(call, TOP));
    return plan_mix(plan, MIX_OVER, input, pass_unbounded(layer));
}

const struct effect effect_over = {
    .name = "over",
    .summary = "Composites another picture on top: sharp actors on a blurred background.",
    .example = "over:image=sprite.png,left=100,top=50",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .draws = true,
    .lower = lower,
};
