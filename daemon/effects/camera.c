#include "effects/pose.h"
#include "plan/trace.h"

/* Those of the first pose. The last pose's follow them. */
enum {
    X,
    Y,
    ANGLE,
    SCALE,
    SCALE_Y,
    POSE_KEYS
};

static const struct parameter parameters[] = {
    {.name = "from-x",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "The shift to the right when the shutter opens."},
    {.name = "from-y",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "The shift down."},
    {.name = "from-angle",
     .type = PARAMETER_NUMBER,
     .unit = "degrees",
     .min = -3600,
     .max = 3600,
     .useful = 30,
     .help = "The turn about the pivot."},
    {.name = "from-scale",
     .type = PARAMETER_NUMBER,
     .min = 0.01,
     .max = 100,
     .useful = 2,
     .fallback = 1,
     .help = "The size, about the pivot."},
    {.name = "from-scale-y",
     .type = PARAMETER_NUMBER,
     .min = 0.01,
     .max = 100,
     .useful = 2,
     .optional = true,
     .help = "The height, where it differs from the width."},
    {.name = "to-x",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "The shift to the right when the shutter closes."},
    {.name = "to-y",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "The shift down."},
    {.name = "to-angle",
     .type = PARAMETER_NUMBER,
     .unit = "degrees",
     .min = -3600,
     .max = 3600,
     .useful = 30,
     .help = "The turn about the pivot."},
    {.name = "to-scale",
     .type = PARAMETER_NUMBER,
     .min = 0.01,
     .max = 100,
     .useful = 2,
     .fallback = 1,
     .help = "The size, about the pivot."},
    {.name = "to-scale-y",
     .type = PARAMETER_NUMBER,
     .min = 0.01,
     .max = 100,
     .useful = 2,
     .optional = true,
     .help = "The height, where it differs from the width."},
    PIVOT_PARAMETER("x"),
    PIVOT_PARAMETER("y"),
};

struct move {
    struct pose from, to;
    struct point pivot;
};

static struct pose read_pose(const struct call *call, int first)
{
    return (struct pose){
        call_number(call, first + X), call_number(call, first + Y),
        call_number(call, first + ANGLE), call_number(call, first + SCALE),
        call_number(call, first + (call_count(call, first + SCALE_Y) ? SCALE_Y : SCALE))};
}

static struct affine pose_at(const void *context, double time)
{
    const struct move *move = context;
    struct pose a = move->from, b = move->to;
    return pose_undo((struct pose){a.x + time * (b.x - a.x), a.y + time * (b.y - a.y),
                                   a.degrees + time * (b.degrees - a.degrees),
                                   a.scale_x + time * (b.scale_x - a.scale_x),
                                   a.scale_y + time * (b.scale_y - a.scale_y)},
                     move->pivot);
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    return plan_trace(plan, input, pose_at,
                      &(struct move){read_pose(call, 0), read_pose(call, POSE_KEYS),
                                     call_pivot(call, 2 * POSE_KEYS, input->frame)});
}

const struct effect effect_camera = {
    .name = "camera",
    .summary = "Blurs the picture as it moves evenly from one pose to another.",
    .example = "camera:from-x=-20,from-angle=-1,to-scale=1.04",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .moves = true,
    .lower = lower,
};
