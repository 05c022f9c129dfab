/* The shake effect: a camera on a smooth random path. docs/effects.md defines that path, and
 * programs may rely on it. */
#include "effects/pose.h"
#include "plan/trace.h"

enum {
    TRAUMA,
    TIME,
    SEED,
    EXPOSURE,
    OFFSET,
    ROLL,
    FREQUENCY,
    BORDER,
    PIVOT_X,
    PIVOT_Y
};
enum {
    BORDER_SHOW,
    BORDER_HIDE
};

static const char *const borders[] = {[BORDER_SHOW] = "show", [BORDER_HIDE] = "hide", NULL};

static const struct parameter parameters[] = {
    [TRAUMA] = {.name = "trauma",
                .type = PARAMETER_NUMBER,
                .max = 1,
                .required = true,
                .help = "Trauma is how hard the camera shakes. The amplitude is its square."},
    [TIME] = {.name = "time",
              .type = PARAMETER_NUMBER,
              .unit = "seconds",
              .min = -1e10,
              .max = 1e10,
              .useful = 10,
              .help = "The exposure ends at this time plus the clock."},
    [SEED] = {.name = "seed",
              .type = PARAMETER_INTEGER,
              .max = UINT32_MAX,
              .useful = 100,
              .help = "The seed chooses the path."},
    [EXPOSURE] = {.name = "exposure",
                  .type = PARAMETER_NUMBER,
                  .unit = "seconds",
                  .max = 0.25,
                  .fallback = 0.0167,
                  .help = "The shutter is open this long. 0 shakes without blurring."},
    [OFFSET] = {.name = "offset",
                .type = PARAMETER_NUMBER,
                .unit = "pixels",
                .max = 1024,
                .useful = 200,
                .fallback = 40,
                .help = "At trauma 1 the picture moves up to this far along each axis."},
    [ROLL] = {.name = "roll",
              .type = PARAMETER_NUMBER,
              .unit = "degrees",
              .max = 45,
              .useful = 10,
              .fallback = 1.5,
              .help = "At trauma 1 the picture turns up to this far."},
    [FREQUENCY] = {.name = "frequency",
                   .type = PARAMETER_NUMBER,
                   .unit = "hertz",
                   .max = 120,
                   .useful = 60,
                   .fallback = 20,
                   .help = "The path passes this many random points each second."},
    [BORDER] = {.name = "border",
                .type = PARAMETER_CHOICE,
                .choices = borders,
                .help = "hide zooms in just enough that no pose of this trauma shows what lies "
                        "past the edges."},
    [PIVOT_X] = PIVOT_PARAMETER("x"),
    [PIVOT_Y] = PIVOT_PARAMETER("y"),
};

struct shake {
    uint32_t seed;
    double start, length; /* the exposure, in points of the path */
    double offset, roll, zoom;
    struct point pivot;
};

/* The pseudo-random value of one of the path's points, from -1 to 1. */
static double point_value(uint32_t seed, uint32_t channel, int64_t point)
{
    uint32_t bits = (uint32_t)point * 3 + channel + seed * 0x9e3779b9U;
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 16) * 0x45d9f3bU;
    return bits / 0x1p31 - 1;
}

static double noise(uint32_t seed, uint32_t channel, double position)
{
    /* The channels' points are staggered, or all three would come to rest together. */
    position += channel / 3.0;
    double point = floor(position), t = position - point;
    double from = point_value(seed, channel, (int64_t)point),
           to = point_value(seed, channel, (int64_t)point + 1);
    return from + (to - from) * t * t * (3 - 2 * t);
}

static struct affine pose_at(const void *context, double time)
{
    const struct shake *shake = context;
    double position = shake->start + time * shake->length;
    return pose_undo((struct pose){shake->offset * noise(shake->seed, 0, position),
                                   shake->offset * noise(shake->seed, 1, position),
                                   shake->roll * noise(shake->seed, 2, position), shake->zoom,
                                   shake->zoom},
                     shake->pivot);
}

/* The zoom at which a side, `along` pixels from the pivot, still covers the frame's corner pixels
 * under any pose. */
static double zoom_for(double along, double across, double offset, double radians)
{
    double near = along - 0.5 + offset, far = across - 0.5 + offset;
    double worst = fmin(radians, atan2(far, near));
    return (near * cos(worst) + far * sin(worst)) / fmax(along - 0.5, 0.5);
}

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double amplitude = call_number(call, TRAUMA) * call_number(call, TRAUMA);
    double frequency = call_number(call, FREQUENCY), exposure = call_number(call, EXPOSURE);
    struct shake shake = {
        .seed = (uint32_t)call_number(call, SEED),
        .start = (call_number(call, TIME) + call->clock - exposure) * frequency,
        .length = exposure * frequency,
        .offset = amplitude * call_number(call, OFFSET),
        .roll = amplitude * call_number(call, ROLL),
        .zoom = 1,
        .pivot = call_pivot(call, PIVOT_X, input->frame),
    };
    /* A warm-up lengthens the exposure, which takes more passes, so that no later frame is the
     * first to need them. */
    if (plan->rehearsal)
        shake.length *= 1 + 2 * (call->clock - floor(call->clock));
    if (call_integer(call, BORDER) == BORDER_HIDE) {
        double sides[] = {shake.pivot.x, shake.pivot.y, input->frame.x.end - shake.pivot.x,
                          input->frame.y.end - shake.pivot.y};
        for (int i = 0; i < 4; i++) {
            if (sides[i] < 0.5) {
                error_set(&plan->error, ERROR_INVALID,
                          "shake: border=hide needs a pivot inside the picture");
                return NULL;
            }
            shake.zoom =
                fmax(shake.zoom, zoom_for(sides[i], fmax(sides[(i + 1) % 4], sides[(i + 3) % 4]),
                                          shake.offset, shake.roll * M_PI / 180));
        }
    }
    return plan_trace(plan, input, pose_at, &shake);
}

const struct effect effect_shake = {
    .name = "shake",
    .summary = "Shakes the camera along a smooth random path, blurred along that path.",
    .example = "shake:trauma=0.8,time=1.25,border=hide",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .moves = true,
    .has_clock = true,
    .lower = lower,
};
