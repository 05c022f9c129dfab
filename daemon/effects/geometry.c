/* The effects that only move whole pixels: crop, rotate and flip. */
#include "effects/effect.h"

#include <math.h>

static struct pass *rearrange(struct plan *plan, struct pass *input, struct affine transform,
                              int width, int height)
{
    plan_reach(plan, INFINITY, INFINITY);
    struct pass *pass = plan_taps(plan, input, &(struct tap){transform, 1, 0}, 1);
    if (pass) {
        pass->frame = rect_of_size(width, height);
        pass->edge = EDGE_CLAMP;
        pass->opaque = input->opaque;
    }
    return pass;
}

enum {
    LEFT,
    TOP,
    WIDTH,
    HEIGHT
};

#define LENGTH(key, lowest, text)                                                     \
    {                                                                                 \
        .name = (key), .type = PARAMETER_INTEGER, .unit = "pixels", .min = (lowest),  \
        .max = IMAGE_MAX_SIDE, .relative = true, .optional = (lowest), .help = (text) \
    }

static const struct parameter crop_parameters[] = {
    [LEFT] = LENGTH("left", 0,
                    "The crop starts at this column. Each of the four keys may be a percentage of "
                    "the picture's side."),
    [TOP] = LENGTH("top", 0, "The crop starts at this row."),
    [WIDTH] = LENGTH("width", 1, "By default the crop reaches the right edge."),
    [HEIGHT] = LENGTH("height", 1, "By default the crop reaches the bottom."),
};

static double length_of(const struct call *call, int parameter, int side)
{
    const struct argument *argument = call_argument(call, parameter, 0);
    return call_number(call, parameter) * (argument && argument->is_share ? side : 1);
}

static struct span cropped_span(const struct call *call, int start, int length, int side)
{
    double from = length_of(call, start, side);
    return (struct span){(int)lround(from), call_count(call, length)
                                                ? (int)lround(from + length_of(call, length, side))
                                                : side};
}

static struct rect cropped(const struct call *call, struct rect frame)
{
    return (struct rect){cropped_span(call, LEFT, WIDTH, frame.x.end),
                         cropped_span(call, TOP, HEIGHT, frame.y.end)};
}

static struct pass *lower_crop(struct plan *plan, struct pass *input, const struct call *call)
{
    struct rect rect = cropped(call, input->frame);
    if (!rect_is_empty(rect) && rect_contains(input->frame, rect))
        return rearrange(plan, input, affine_shift(rect.x.start, rect.y.start), rect_width(rect),
                         rect_height(rect));
    error_set(&plan->error, ERROR_INVALID,
              "crop: %dx%d pixels at %d/%d are no part of the %dx%d picture",
              max_int(rect_width(rect), 0), max_int(rect_height(rect), 0), rect.x.start,
              rect.y.start, input->frame.x.end, input->frame.y.end);
    return NULL;
}

const struct effect effect_crop = {
    .name = "crop",
    .summary = "Keeps a rectangle of the picture.",
    .example = "crop:left=120,top=40,width=400,height=300",
    .parameters = crop_parameters,
    .parameter_count = COUNT_OF(crop_parameters),
    .resizes = true,
    .crop = cropped,
    .lower = lower_crop,
};

static const struct parameter angle = {
    .name = "angle",
    .type = PARAMETER_INTEGER,
    .unit = "degrees",
    .min = -360,
    .max = 360,
    .step = 90,
    .required = true,
    .help = "The angle is clockwise, and a multiple of 90. The camera effect turns by any angle."};

static struct pass *lower_rotate(struct plan *plan, struct pass *input, const struct call *call)
{
    int width = input->frame.x.end, height = input->frame.y.end,
        turns = (call_integer(call, 0) / 90 + 4) % 4;
    const struct affine transforms[] = {{1, 0, 0, 0, 1, 0},
                                        {0, 1, 0, -1, 0, height},
                                        {-1, 0, width, 0, -1, height},
                                        {0, -1, width, 1, 0, 0}};
    return turns ? rearrange(plan, input, transforms[turns], turns % 2 ? height : width,
                             turns % 2 ? width : height)
                 : input;
}

const struct effect effect_rotate = {
    .name = "rotate",
    .summary = "Turns the picture by quarter turns.",
    .example = "rotate:angle=90",
    .parameters = &angle,
    .parameter_count = 1,
    .resizes = true,
    .lower = lower_rotate,
};

static const struct parameter axis = {
    .name = "axis",
    .type = PARAMETER_CHOICE,
    .choices = (const char *const[]){[AXIS_X] = "x", [AXIS_Y] = "y", NULL},
    .help = "x swaps left and right, and y top and bottom."};

static struct pass *lower_flip(struct plan *plan, struct pass *input, const struct call *call)
{
    int width = input->frame.x.end, height = input->frame.y.end;
    const struct affine transforms[] = {
        [AXIS_X] = {-1, 0, width, 0, 1, 0}, [AXIS_Y] = {1, 0, 0, 0, -1, height}};
    return rearrange(plan, input, transforms[call_integer(call, 0)], width, height);
}

const struct effect effect_flip = {
    .name = "flip",
    .summary = "Mirrors the picture.",
    .example = "flip:axis=x",
    .parameters = &axis,
    .parameter_count = 1,
    .resizes = true,
    .lower = lower_flip,
};
