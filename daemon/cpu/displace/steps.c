/* Renders a displacement. A tile is cut into parts that are outside the glass, flat, along a
 * straight side, or anything else. Only the last kind is traced pixel by pixel. */
#include "cpu/displace/straight.h"

/* The side of a block that is traced together. */
#define BLOCK_SIDE 32
/* Rays are gathered once there are this many. */
#define BATCH_RAYS 4096

static bool render_block(struct tiler *tiler, const struct pass *pass, struct field field,
                         const struct view *to)
{
    size_t area = (size_t)rect_area(to->rect);
    struct gathered *rays = tile_allocate(tiler, (BATCH_RAYS + MAX_RAYS) * sizeof *rays);
    struct traced *traced = tile_allocate(tiler, area * sizeof *traced);
    vec4 *means = tile_allocate(tiler, area * sizeof *means);
    size_t corners = area + (size_t)(rect_width(to->rect) + rect_height(to->rect) + 1);
    field.corners = tile_allocate(tiler, corners * sizeof *field.corners);
    field.block = to->rect;
    if (!rays || !traced || !means || !field.corners ||
        (field.how->field != FIELD_REGIONS &&
         !tile_fetch(tiler, pass, 1, pass_reads(pass, 1, to->rect), &field.image)))
        return false;
    for (size_t i = 0; i < corners; i++)
        field.corners[i][3] = UNKNOWN_PROBE;
    int count = 0, width = rect_width(to->rect);
    for (int i = 0; i < (int)area; i++) {
        means[i] = (vec4){0};
        traced[i] = trace_pixel(&field, to->rect.x.start + i % width, to->rect.y.start + i / width,
                                rays + count);
        for (int n = 0; n < traced[i].ray_count; n++)
            rays[count++].sum = &means[i];
        if (count < BATCH_RAYS && i + 1 < (int)area)
            continue;
        if (!gather(tiler, pass, rays, count))
            return false;
        count = 0;
    }
    for (int i = 0; i < (int)area; i++) {
        if (traced[i].ray_count)
            finish_pixel(to, to->rect.x.start + i % width, to->rect.y.start + i / width, means[i],
                         traced[i], field.how->is_bright);
    }
    return true;
}

/* Returns the pixels that lie wholly further than `margin` inside every side of a region. */
static struct rect inside_of(const struct region *region, float margin)
{
    return (struct rect){{(int)ceilf(region->left + margin), (int)floorf(region->right - margin)},
                         {(int)ceilf(region->top + margin), (int)floorf(region->bottom - margin)}};
}

/* Returns a pane's core: the part that lies past both its rim and its corners. */
static struct rect core_of(const struct region *region, float bevel)
{
    const float *radii = region->corners;
    return inside_of(region,
                     fmaxf(fmaxf(fmaxf(radii[0], radii[1]), fmaxf(radii[2], radii[3])), bevel));
}

/* Returns the offset at which the first end of `core` cuts a span, or 0 if neither does. */
static int cut_at_ends(struct span span, struct span core)
{
    int at = core.start > span.start ? core.start : core.end;
    return span_length(core) > 0 && at > span.start && at < span.end ? at - span.start : 0;
}

static bool render_part(struct tiler *tiler, const struct pass *pass, struct field field,
                        const struct view *to);

/* Renders a view in two parts along an axis, the first of which is `size` long. */
static bool render_split(struct tiler *tiler, const struct pass *pass, struct field field,
                         enum axis axis, int size, const struct view *to)
{
    struct rect first = to->rect, second = to->rect;
    if (axis == AXIS_X)
        first.x.end = second.x.start = first.x.start + size;
    else
        first.y.end = second.y.start = first.y.start + size;
    struct view a = view_part(to, first), b = view_part(to, second);
    return render_part(tiler, pass, field, &a) && render_part(tiler, pass, field, &b);
}

/* Narrows a field's regions down to those that reach the rectangle. */
static bool narrow_down(struct tiler *tiler, struct field *field, struct rect rect)
{
    const struct region **near =
        tile_allocate(tiler, (size_t)field->near_count * sizeof(const struct region *));
    int count = 0, overhang = displacement_overhang(field->how);
    for (int i = 0; near && i < field->near_count; i++) {
        near[count] = field->near ? field->near[i] : &field->how->regions[i];
        count += !rect_is_empty(
            rect_intersection(rect_grow(region_bounds(near[count]), overhang, overhang), rect));
    }
    field->near = near;
    field->near_count = count;
    return near;
}

/* Whether a mask's outline is too far from all of the rectangle to bend it. */
static bool is_off_the_rim(const struct tiler *tiler, const struct pass *pass, struct rect rect)
{
    struct view distances = tile_data_view(tiler, pass->inputs[1], rect);
    for (int y = rect.y.start; y < rect.y.end; y++) {
        for (int x = rect.x.start; x < rect.x.end; x++) {
            float distance = *view_at(&distances, x, y);
            if (distance >= -1 && distance <= pass->displace.glass.bevel + 1)
                return false;
        }
    }
    return true;
}

static bool classify_part(struct tiler *tiler, const struct pass *pass, struct field field,
                          const struct view *to)
{
    struct rect rect = to->rect, core = {0};
    bool has_regions = field.how->field == FIELD_REGIONS;
    if (has_regions && !narrow_down(tiler, &field, rect))
        return false;
    bool is_flat = field.how->field == FIELD_DISTANCE && is_off_the_rim(tiler, pass, rect);
    for (int i = 0; has_regions && i < field.near_count; i++)
        is_flat |= rect_contains(core_of(field.near[i], field.how->glass.bevel), rect);
    bool has_one_region = has_regions && field.near_count == 1;
    if (has_one_region)
        core = core_of(field.near[0], field.how->glass.bevel);
    if (is_flat)
        return tile_render(tiler, pass->inputs[0], pass->edge, to);
    if (has_regions && (!field.near_count ||
                        (field.near_count == 1 &&
                         rect_is_empty(rect_intersection(region_bounds(field.near[0]), rect)))))
        return tile_render(tiler, pass->inputs[1], pass->edge, to);

    /* A lone pane is cut at its bounds and at its core, which leaves sides and corners. */
    for (int i = 0; has_one_region && i < 4; i++) {
        struct rect box = i < 2 ? region_bounds(field.near[0]) : core;
        int size = i % 2 ? cut_at_ends(rect.x, box.x) : cut_at_ends(rect.y, box.y);
        if (size)
            return render_split(tiler, pass, field, i % 2 ? AXIS_X : AXIS_Y, size, to);
    }
    bool is_row = span_contains(core.x, rect.x), is_column = span_contains(core.y, rect.y);
    enum axis longer = rect_width(rect) > rect_height(rect) ? AXIS_X : AXIS_Y;
    int length = max_int(rect_width(rect), rect_height(rect));
    if (is_row || is_column)
        return render_straight_side(tiler, pass, &field, is_row ? AXIS_X : AXIS_Y, to);
    if (length > BLOCK_SIDE)
        return render_split(tiler, pass, field, longer, length / 2, to);
    return (!has_regions || tile_render(tiler, pass->inputs[1], pass->edge, to)) &&
           render_block(tiler, pass, field, to);
}

static bool render_part(struct tiler *tiler, const struct pass *pass, struct field field,
                        const struct view *to)
{
    unsigned char *mark = tiler->scratch;
    bool done = classify_part(tiler, pass, field, to);
    tiler->scratch = mark;
    return done;
}

bool DISPLACE_SYMBOL(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    struct point scale = displacement_field_scale(pass);
    return render_part(tiler, pass,
                       (struct field){&pass->displace, .near_count = pass->displace.region_count,
                                      .scale = vec2(scale.x, scale.y)},
                       to);
}
