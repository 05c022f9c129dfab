/* The camera effect: a blur along the move from one pose to another, or along keyframes. */
#include "effects/keyframes.h"
#include "effects/pose.h"
#include "plan/trace.h"

/* The keys of the from pose. Those of the to pose follow in the same order. */
enum {
    X,
    Y,
    ANGLE,
    SCALE,
    SCALE_Y,
    POSE_KEYS
};
/* The keys of the keyframed pose follow the pivot's, and lack SCALE_Y. */
enum {
    PIVOT = 2 * POSE_KEYS,
    TIMED = PIVOT + 2,
    EXPOSURE = TIMED + SCALE_Y
};

static const struct parameter parameters[] = {
    {.name = "from-x",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "The picture is shifted this far right when the shutter opens."},
    {.name = "from-y",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "The picture is shifted this far down when the shutter opens."},
    {.name = "from-angle",
     .type = PARAMETER_NUMBER,
     .unit = "degrees",
     .min = -3600,
     .max = 3600,
     .useful = 30,
     .help = "The picture is turned this far about the pivot when the shutter opens."},
    {.name = "from-scale",
     .type = PARAMETER_NUMBER,
     .min = 0.01,
     .max = 100,
     .useful = 2,
     .fallback = 1,
     .help = "The picture has this scale about the pivot when the shutter opens."},
    {.name = "from-scale-y",
     .type = PARAMETER_NUMBER,
     .min = 0.01,
     .max = 100,
     .useful = 2,
     .optional = true,
     .help = "The height has this scale instead of from-scale."},
    {.name = "to-x",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "The picture is shifted this far right when the shutter closes."},
    {.name = "to-y",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "The picture is shifted this far down when the shutter closes."},
    {.name = "to-angle",
     .type = PARAMETER_NUMBER,
     .unit = "degrees",
     .min = -3600,
     .max = 3600,
     .useful = 30,
     .help = "The picture is turned this far about the pivot when the shutter closes."},
    {.name = "to-scale",
     .type = PARAMETER_NUMBER,
     .min = 0.01,
     .max = 100,
     .useful = 2,
     .fallback = 1,
     .help = "The picture has this scale about the pivot when the shutter closes."},
    {.name = "to-scale-y",
     .type = PARAMETER_NUMBER,
     .min = 0.01,
     .max = 100,
     .useful = 2,
     .optional = true,
     .help = "The height has this scale instead of to-scale."},
    PIVOT_PARAMETER("x"),
    PIVOT_PARAMETER("y"),
    {.name = "x",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "A third pose, which adds to the from and to poses, shifts the picture this far "
             "right. With keyframes that pose moves during the exposure, and blurs."},
    {.name = "y",
     .type = PARAMETER_NUMBER,
     .unit = "pixels",
     .min = -IMAGE_MAX_SIDE,
     .max = IMAGE_MAX_SIDE,
     .useful = 200,
     .help = "The third pose shifts the picture this far down."},
    {.name = "angle",
     .type = PARAMETER_NUMBER,
     .unit = "degrees",
     .min = -36000,
     .max = 36000,
     .useful = 30,
     .help = "The third pose turns the picture this far about the pivot."},
    {.name = "scale",
     .type = PARAMETER_NUMBER,
     .min = 0.01,
     .max = 100,
     .useful = 2,
     .fallback = 1,
     .help = "The third pose scales the picture by this about the pivot."},
    {.name = "exposure",
     .type = PARAMETER_NUMBER,
     .unit = "seconds",
     .max = 10,
     .useful = 0.1,
     .fallback = 0.0167,
     .help = "The shutter opens on the third pose this long before the clock. 0 moves without "
             "blurring."},
};

struct move {
    struct pose from, to;
    struct point pivot;
    const struct call *call;
};

static struct pose read_pose(const struct call *call, int first)
{
    return (struct pose){
        call_number(call, first + X), call_number(call, first + Y),
        call_number(call, first + ANGLE), call_number(call, first + SCALE),
        call_number(call, first + (call_count(call, first + SCALE_Y) ? SCALE_Y : SCALE))};
}

static double clamp_scale(double scale)
{
    return fmin(fmax(scale, parameters[SCALE].min), parameters[SCALE].max);
}

static struct affine pose_at(const void *context, double time)
{
    const struct move *move = context;
    struct pose a = move->from, b = move->to;
    const struct call *call = move->call;
    double clock = call->clock - (1 - time) * call_number(call, EXPOSURE);
    double scale = call_number_at(call, TIMED + SCALE, clock);
    return pose_undo(
        (struct pose){a.x + time * (b.x - a.x) + call_number_at(call, TIMED + X, clock),
                      a.y + time * (b.y - a.y) + call_number_at(call, TIMED + Y, clock),
                      a.degrees + time * (b.degrees - a.degrees) +
                          call_number_at(call, TIMED + ANGLE, clock),
                      clamp_scale((a.scale_x + time * (b.scale_x - a.scale_x)) * scale),
                      clamp_scale((a.scale_y + time * (b.scale_y - a.scale_y)) * scale)},
        move->pivot);
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    return plan_trace(plan, input, pose_at,
                      &(struct move){read_pose(call, 0), read_pose(call, POSE_KEYS),
                                     call_pivot(call, PIVOT, input->frame), call});
}

const struct effect effect_camera = {
    .name = "camera",
    .summary = "Blurs the picture as it moves from one pose to another, or along keyframes.",
    .example = "camera:from-x=-20,from-angle=-1,to-scale=1.04",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .moves = true,
    .lower = lower,
};
