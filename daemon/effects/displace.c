/* The displace effect: moves each pixel by a vector map. */
#include "effects/region.h"
#include "plan/glass.h"
#include "plan/lens.h"

enum {
    MAP,
    SCALE,
    SCALE_Y
};

static const struct parameter parameters[] = {
    [MAP] = {.name = "map",
             .type = PARAMETER_IMAGE,
             .data = true,
             .required = true,
             .help = "The map says how far what each pixel shows has moved: right in red, and "
                     "down in green. An 8- or 16-bit image goes from -1 to 1, with 0 at its "
                     "middle grey."},
    [SCALE] = {.name = "scale",
               .type = PARAMETER_NUMBER,
               .unit = "pixels",
               .min = -4096,
               .max = 4096,
               .useful = 60,
               .fallback = 1,
               .help = "A value of 1 in the map moves a pixel this far."},
    [SCALE_Y] = {.name = "scale-y",
                 .type = PARAMETER_NUMBER,
                 .min = -4096,
                 .max = 4096,
                 .useful = 1,
                 .fallback = 1,
                 .help = "Green alone is also multiplied by this. -1 suits a map whose y points "
                         "up."},
};

static struct pass *lower(struct plan *plan, struct pass *input, const struct call *call)
{
    double scale = call_number(call, SCALE);
    struct pass *map = call_unfitted_map(plan, input, call, MAP, TYPE_VECTORS);
    if (map && scale == 0)
        return input;
    if (map && rect_area(map->frame) > rect_area(input->frame))
        map = plan_fit_map(plan, map, input, false);
    return plan_displace(plan, input, map,
                         (struct point){scale, scale * call_number(call, SCALE_Y)});
}

const struct effect effect_displace = {
    .name = "displace",
    .summary = "Moves each pixel by a map, for ripples, heat haze or patterned glass.",
    .example = "displace:map=ripples.png,scale=12",
    .parameters = parameters,
    .parameter_count = COUNT_OF(parameters),
    .moves = true,
    .lower = lower,
};
