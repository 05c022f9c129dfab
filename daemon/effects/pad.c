/* The pad effect: adds a transparent border. */
#include "effects/effect.h"

enum {
    SIZE
};

static const struct parameter parameters[] = {
    [SIZE] = {.name = "size",
              .type = PARAMETER_INTEGER,
              .unit = "pixels",
              .max = 4096,
              .useful = 200,
              .required = true,
              .help = "The border is this wide on each side."},
};

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    int size = call_integer(call, SIZE);
    if (size == 0)
        return input;
    plan_reach(plan, size, size); /* the picture moves by that much */
    struct pass *pass = plan_place(plan, input, size, size);
    if (pass)
        pass->frame =
            rect_of_size(rect_width(input->frame) + 2 * size, rect_height(input->frame) + 2 * size);
    return pass;
}

const struct effect effect_pad = {
    .name = "pad",
    .summary = "Adds a transparent border, so that a sprite's blur has room.",
    .example = "pad:size=32",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .resizes = true,
    .lower = lower,
};
