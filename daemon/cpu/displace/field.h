/* Traces the rays of a displacement's pixels, with the arithmetic of shaders/rays.h. */
#pragma once

#include "cpu/displace/gather.h"

/* Each of these files uses those before it. */
/* clang-format off */
#include "shaders/maths.h"
#include "shaders/region.h"
#include "shaders/rays.h"
/* clang-format on */

/* The number of strata along each axis may be rounded up. */
_Static_assert((int)MAX_STRATA + (int)MAX_STRATA_ALONG + 4 <= MAX_RAYS, "a pixel's rays fit");

/* This value in a probe's last number, which is otherwise 0, marks it as not yet traced. */
#define UNKNOWN_PROBE 1

/* A displacement's field, as far as one rectangle needs it. */
struct field {
    const struct displacement *how;
    const struct region *const *near; /* the regions that reach the rectangle */
    int near_count;
    struct view image; /* the map or the distance field */
    vec2 scale;        /* that image's pixels for each of the picture's */
    /* An optional cache of the probes at the corners of a block's pixels, which neighbours
     * share. */
    vec4 *corners;
    struct rect block;
};

struct traced {
    int ray_count; /* 0 if the cover is 0 */
    float cover;   /* how much of the pixel the glass covers */
    float shine;
};

INLINE vec4 distance_to(const struct region *region, vec2 point)
{
    return region_distance(point, region_sides(region), region_corners(region));
}

INLINE vec4 image_at_point(const struct field *field, vec2 point)
{
    const struct view *image = &field->image;
    vec2 at = point * field->scale - 0.5F;
    int left = floor_int(at[0]), top = floor_int(at[1]);
    vec4 around[4];
    for (int i = 0; i < 4; i++)
        around[i] =
            view_read(image, clampi(left + i % 2, image->rect.x.start, image->rect.x.end - 1),
                      clampi(top + i / 2, image->rect.y.start, image->rect.y.end - 1));
    return bilinear_field(around[0], around[1], around[2], around[3], at - vec2(left, top));
}

INLINE vec4 field_at(const struct field *field, vec2 point)
{
    if (field->how->field != FIELD_REGIONS)
        return image_at_point(field, point);
    if (field->near_count == 1)
        return distance_to(field->near[0], point);
    vec4 sum = ZERO4;
    for (int i = 0; i < field->near_count; i++)
        sum = add_pane(sum, distance_to(field->near[i], point), field->how->glass.blend);
    return merged_panes(sum, field->how->glass.blend);
}

/* Looks up bend_at for a distance whose gradient has length 1, as a lone pane's does. */
INLINE vec4 bend_from_table(const struct displacement *how, float depth)
{
    float place = RIM_TABLE * sqrtf(clampf(depth / how->glass.bevel, 0, 1));
    int index = min_int((int)place, RIM_TABLE - 1);
    return how->rim[index] + (place - (float)index) * (how->rim[index + 1] - how->rim[index]);
}

INLINE Ray ray_at(const struct field *field, vec2 corner, vec4 stratum)
{
    const struct displacement *how = field->how;
    vec4 value = field_at(field, corner + xy(stratum));
    if (how->field == FIELD_MAP)
        return map_ray(value, how->map_scale, how->glass.reach);
    if (field->near_count != 1)
        return glass_ray(how->glass, value, zw(stratum));
    vec2 inward = vec2(value[1], value[2]), inside = part_inside(value[0], inward, zw(stratum));
    return bent_ray(how->glass, bend_from_table(how, inside[0]), inward, inside[1]);
}

/* Returns the probe at a pixel's top left corner. */
INLINE vec4 corner_probe(const struct field *field, int x, int y)
{
    vec4 probe, *kept = &probe;
    probe[3] = UNKNOWN_PROBE;
    if (field->corners)
        kept = &field->corners[(y - field->block.y.start) * (rect_width(field->block) + 1) + x -
                               field->block.x.start];
    if ((*kept)[3] == UNKNOWN_PROBE)
        *kept = probe_of(ray_at(field, vec2(x, y), ZERO4));
    return *kept;
}

INLINE float cover_of(const struct field *field, vec2 corner, vec4 outline)
{
    float sum = 0;
    for (int i = 0; i < field->near_count; i++)
        sum += region_cover(corner, region_sides(field->near[i]), region_corners(field->near[i]));
    return glass_cover(field->how->glass, sum, outline);
}

/* Fills in up to MAX_RAYS rays, whose weights sum to 1. The caller sets each one's `sum`. */
static struct traced trace_pixel(const struct field *field, int x, int y,
                                 struct gathered *restrict rays)
{
    const struct displacement *how = field->how;
    struct traced traced = {.cover = 1};
    vec2 corner = vec2(x, y), axes = vec2(1, 1);
    if (how->field != FIELD_MAP) {
        vec4 outline = field_at(field, corner + 0.5F);
        if (is_past_rim(how->glass, outline) ||
            (how->field == FIELD_DISTANCE && is_outside(outline))) {
            rays[0] = (struct gathered){ZERO4 + corner[0], ZERO4 + corner[1], .weight = 1};
            return (struct traced){1, 1, 0};
        }
        if (how->field == FIELD_REGIONS && (traced.cover = cover_of(field, corner, outline)) == 0)
            return traced;
        axes = inward_of(outline);
    }
    vec4 probes[4];
    for (int i = 0; i < COUNT_OF(probes); i++)
        probes[i] = corner_probe(field, x + i % 2, y + i / 2);
    vec2 strata = choose_strata(probe_of(ray_at(field, corner, probe_place(0))), probes[0],
                                probes[1], probes[2], probes[3], axes);
    vec2 size = 1 / strata;
    float total = 0;
    for (int row = 0; (float)row < strata[1]; row++) {
        for (int column = 0; (float)column < strata[0]; column++) {
            vec4 stratum = stratum_of(column, row, size);
            Ray ray = ray_at(field, corner, stratum);
            if (ray.weight == OUTSIDE_WEIGHT && traced.ray_count)
                continue;
            float weight = ray.weight * stratum[2] * stratum[3];
            rays[traced.ray_count++] =
                (struct gathered){ray.x + corner[0], ray.y + corner[1], .weight = weight};
            traced.shine += weight * ray.shine;
            total += weight;
        }
    }
    for (int i = 0; i < traced.ray_count; i++)
        rays[i].weight *= 1 / total;
    traced.shine /= total;
    return traced;
}

/* Lays the mean of a pixel's rays over what the view holds there. */
INLINE void finish_pixel(const struct view *to, int x, int y, vec4 mean, struct traced traced,
                         bool is_bright)
{
    vec4 colour = with_shine(mean, traced.shine, is_bright);
    if (traced.cover < 1)
        colour += (1 - traced.cover) * (view_read(to, x, y) - colour);
    view_write(to, x, y, colour);
}
