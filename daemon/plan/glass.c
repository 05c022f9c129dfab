/* Builds the passes for displacement maps, glass panes, and rims along a mask's outline. */
#include "plan/glass.h"

/* These headers depend on each other in this order. */
/* clang-format off */
#include "shaders/maths.h"
#include "shaders/rays.h"
/* clang-format on */

/* A factor on the rim's reach: rays between the table's entries may go a little further. */
#define REACH_SLACK 1.05F
/* In pixels: a distance is needed this far past the rim, for its gradient. */
#define DISTANCE_MARGIN 3

static struct pass *add_displacement(struct plan *plan, struct pass *picture, struct pass *second,
                                     struct displacement how)
{
    struct pass *pass = second ? plan_pass(plan, PASS_DISPLACE, picture) : NULL;
    if (!pass)
        return NULL;
    pass->inputs[pass->input_count++] = second;
    pass->displace = how;
    pass->displace.is_bright = plan->bright;
    if (how.glass.reach > 0)
        plan_reach(plan, how.glass.reach + 1, how.glass.reach + 1);
    return pass;
}

struct pass *plan_displace(struct plan *plan, struct pass *picture, struct pass *map,
                           struct point scale)
{
    if (!map)
        return NULL;
    const struct pass *source = map->kind == PASS_SOURCE ? map : map->inputs[0];
    /* A float map has no bound, but past twice the picture's side every edge mode repeats
     * itself. */
    double reach = format_info(source->source->format)->floating
                       ? 2 * max_int(rect_width(picture->frame), rect_height(picture->frame))
                       : fmax(fabs(scale.x), fabs(scale.y));
    return add_displacement(plan, picture, map,
                            (struct displacement){FIELD_MAP, .glass.reach = (float)reach,
                                                  .map_scale = vec2(-scale.x, -scale.y)});
}

/* Describes a displacement by glass: tabulates the rim's refraction, and finds its reach. */
static struct displacement with_rim(struct plan *plan, int field, Glass glass)
{
    vec4 *rim = plan_allocate(plan, RIM_TABLE + 1, sizeof *rim);
    float furthest = 0;
    glass.reach = INFINITY;
    for (int i = 0; rim && i <= RIM_TABLE; i++) {
        float root = (float)i / RIM_TABLE;
        rim[i] = bend_at(glass, glass.bevel * root * root, 1);
        furthest = max(furthest, rim[i][2]);
    }
    glass.reach = REACH_SLACK * furthest;
    return (struct displacement){field, glass, .rim = rim};
}

static int crowding_of(const struct displacement *how)
{
    int crowding = 1;
    float gap = 2 * (float)displacement_overhang(how);
    for (int i = 0; i < how->region_count; i++) {
        vec4 grown = region_sides(&how->regions[i]) + vec4(-gap, -gap, gap, gap);
        int near = 0;
        for (int n = 0; n < how->region_count; n++)
            near += bounds_meet(grown, region_sides(&how->regions[n]));
        crowding = max_int(crowding, near);
    }
    return crowding;
}

struct pass *plan_panes(struct plan *plan, struct pass *below, struct pass *picture, Glass glass,
                        const struct region *regions, int count)
{
    struct displacement how = with_rim(plan, FIELD_REGIONS, glass);
    how.regions = regions;
    how.region_count = count;
    how.crowding = crowding_of(&how);
    struct pass *pass = add_displacement(plan, picture, how.rim ? below : NULL, how);
    if (pass)
        pass->opaque &= below->opaque;
    return pass;
}

struct pass *plan_rim_of_mask(struct plan *plan, struct pass *picture, Glass glass,
                              struct pass *mask)
{
    struct pass *field = mask;
    for (enum distance_step step = DISTANCE_GREY; step <= DISTANCE_GRADIENT; step++) {
        if (!(field = plan_pass(plan, PASS_DISTANCE, field)))
            return NULL;
        field->type =
            step == DISTANCE_GREY || step == DISTANCE_NEAREST ? TYPE_SCALAR : TYPE_RECORDS;
        field->edge = EDGE_CLAMP;
        field->opaque = false;
        field->distance.step = step;
        field->distance.limit = (int)ceilf(glass.bevel) + DISTANCE_MARGIN;
    }
    return add_displacement(plan, picture, field, with_rim(plan, FIELD_DISTANCE, glass));
}
