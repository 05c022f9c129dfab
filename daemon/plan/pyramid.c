/* Chooses the size and the filter of a pyramid's level. */
#include "plan/pyramid.h"

#include "plan/filter.h"

#include <math.h>

/* Below this minification nothing is filtered: a neighbouring pixel would weigh under 0.0001. */
#define MIN_MINIFICATION 1.15
/* The maximum of a level's pixels per output pixel, along an axis. With fewer, the level's grid
 * would start to show. Motion hides the grid, so the figure falls to MOVING_OVERSAMPLING as the
 * blur grows from SHORT_TRAVEL to LONG_TRAVEL output pixels. */
#define OVERSAMPLING 2.52
#define MOVING_OVERSAMPLING 1.26
#define SHORT_TRAVEL 10.0
#define LONG_TRAVEL 40.0
/* Pixels of a level beyond each edge. The outer one sees nothing of the picture but that edge. */
#define MARGIN 5

struct point pyramid_minification(const struct affine *pose)
{
    return (struct point){fmax(sqrt(pose->xx * pose->xx + pose->xy * pose->xy), 1),
                          fmax(sqrt(pose->yx * pose->yx + pose->yy * pose->yy), 1)};
}

/* Fills in one axis of a level's filter. Returns the picture's pixels per pixel of the level. */
static double specify_axis(struct filter_spec *spec, int side, double minification,
                           double oversampling, bool repeats)
{
    if (minification < MIN_MINIFICATION)
        return 1;
    /* The ratio is rounded to thirds of an octave, so that an animation reuses its textures. */
    double wanted = fmax(exp2(ceil(3 * log2(minification / oversampling) - 1e-6) / 3), 1);
    int reduced = (int)ceil(side / wanted), margin = repeats ? 0 : MARGIN;
    /* Mirrored and wrapped edges repeat in a level only if its pixels divide the side evenly. */
    double ratio = repeats ? (double)side / reduced : wanted;
    /* Sampling the level adds the rest of the variance, but too late to keep the level from
     * aliasing. */
    double variance = fmax(minification * minification - ratio * ratio, ratio * ratio - 1) / 6;
    *spec = (struct filter_spec){bell_kernel(sqrt(variance)), ratio,
                                 .outputs = {-margin, reduced + margin}};
    /* One pixel that repeats looks the same at any size. */
    return reduced == 1 ? wanted : ratio;
}

struct level pyramid_level(struct plan *plan, struct pass *picture, struct point minification,
                           double travel)
{
    double moving = fmin(fmax((travel - SHORT_TRAVEL) / (LONG_TRAVEL - SHORT_TRAVEL), 0), 1);
    double oversampling = OVERSAMPLING + moving * (MOVING_OVERSAMPLING - OVERSAMPLING);
    bool repeats = plan->edge == EDGE_MIRROR || plan->edge == EDGE_WRAP;
    struct filter_spec specs[2] = {0};
    double x = specify_axis(&specs[AXIS_X], rect_width(picture->frame), minification.x,
                            oversampling, repeats);
    double y = specify_axis(&specs[AXIS_Y], rect_height(picture->frame), minification.y,
                            oversampling, repeats);
    bool filters = specs[AXIS_X].kernel.weight || specs[AXIS_Y].kernel.weight;
    return (struct level){
        filters ? plan_filter(plan, picture, specs, plan->edge) : picture,
        {.xx = 1 / x, .yy = 1 / y},
        {specs[AXIS_X].kernel.radius + x - 1, specs[AXIS_Y].kernel.radius + y - 1}};
}
