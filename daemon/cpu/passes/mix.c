#include "cpu/tile/tile.h"

#include <math.h>
#include <string.h>

/* The order matters. */
/* clang-format off */
#include "shaders/maths.h"
#include "shaders/region.h"
/* clang-format on */

/* Pixels further in than this are not touched by a corner. */
static int border_of(const struct region *region)
{
    const float *radii = region->corners;
    return (int)ceilf(fmaxf(fmaxf(radii[0], radii[1]), fmaxf(radii[2], radii[3]))) + 1;
}

static void add_cover(float *shares, struct span columns, int y, const struct region *region)
{
    float down = min((float)y + 1, region->bottom) - max((float)y, region->top);
    if (down <= 0)
        return;
    struct rect bounds = region_bounds(region);
    int border = border_of(region);
    for (int x = max_int(columns.start, bounds.x.start); x < min_int(columns.end, bounds.x.end);
         x++) {
        shares[x - columns.start] +=
            x >= bounds.x.start + border && x < bounds.x.end - border
                ? down
                : region_cover(vec2(x, y), region_sides(region), region_corners(region));
    }
}

/* The lowest and the highest value of a ramp at the centres of a rectangle's pixels. */
static vec2 ramp_range(const struct ramp *ramp, struct rect rect)
{
    vec4 box = vec4(rect.x.start, rect.y.start, rect.x.end - 1, rect.y.end - 1) + 0.5F;
    float low = ramp_at(ramp, clampf(ramp->x, box[0], box[2]), clampf(ramp->y, box[1], box[3]));
    float high = low;
    for (int i = 0; i < 4; i++) {
        float corner = ramp_at(ramp, box[i & 2], box[1 + 2 * (i & 1)]);
        low = min(low, corner);
        high = max(high, corner);
    }
    return vec2(low, high);
}

static void follow_ramp(float *shares, struct span columns, int y, const struct mix *mix)
{
    float gain = 1 / (mix->mask_high - mix->mask_low);
    for (int x = columns.start; x < columns.end; x++) {
        float value = ramp_at(&mix->ramp, (float)x + 0.5F, (float)y + 0.5F);
        shares[x - columns.start] *= clampf((value - mix->mask_low) * gain, 0, 1);
    }
}

static bool mix_within(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct mix *mix = &pass->mix;
    struct rect rect = mix_touches(mix, to->rect);
    if (rect_is_empty(rect) ||
        (mix->ramp.shape && ramp_range(&mix->ramp, rect)[1] <= mix->mask_low))
        return true;
    struct view second, mask = {0};
    int width = rect_width(rect), x = rect.x.start, count = 0;
    float *shares = tile_allocate(tiler, 2 * (size_t)width * sizeof *shares);
    int *near = tile_allocate(tiler, (size_t)mix->region_count * sizeof *near);
    if (!shares || !near || !tile_fetch(tiler, pass, 1, rect, &second) ||
        (pass->input_count > 2 && !tile_fetch(tiler, pass, 2, rect, &mask)))
        return false;
    for (int i = 0; i < mix->region_count; i++) {
        near[count] = i;
        count += !rect_is_empty(rect_intersection(region_bounds(&mix->regions[i]), rect));
    }
    for (int y = rect.y.start; y < rect.y.end; y++) {
        float *own = shares + width;
        memset(shares, 0, 2 * (size_t)width * sizeof *shares);
        for (int i = 0; i < count; i++)
            add_cover(mix->joins && i == count - 1 ? own : shares, rect.x, y,
                      &mix->regions[near[i]]);
        for (int i = 0; mix->joins && i < width; i++)
            shares[i] = own[i] > 0 ? own[i] / fminf(own[i] + shares[i], 1) : 0;
        if (mix->ramp.shape)
            follow_ramp(shares, rect.x, y, mix);
        tiler->kernels->fade(view_at(to, x, y), view_at(&second, x, y), shares,
                             pass->input_count > 2 ? view_at(&mask, x, y) : NULL, mix, width);
    }
    return true;
}

static bool is_covered(const struct pass *pass, struct rect rect)
{
    const struct mix *mix = &pass->mix;
    if (mix->ramp.shape && ramp_range(&mix->ramp, rect)[0] < mix->mask_high)
        return false;
    for (int i = mix->joins ? mix->region_count - 1 : 0;
         pass->input_count == 2 && i < mix->region_count; i++) {
        const struct region *region = &mix->regions[i];
        struct rect whole = {{(int)ceilf(region->left), (int)floorf(region->right)},
                             {(int)ceilf(region->top), (int)floorf(region->bottom)}};
        if (rect_contains(whole, rect) &&
            (rect_contains(rect_grow(whole, -border_of(region), 0), rect) ||
             rect_contains(rect_grow(whole, 0, -border_of(region)), rect)))
            return true;
    }
    return false;
}

static bool render(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    if (is_covered(pass, to->rect))
        return tile_render(tiler, pass->inputs[1], pass->edge, to);
    if (!tile_render(tiler, pass->inputs[0], pass->edge, to))
        return false;
    if (pass->mix.mode == MIX_WITHIN)
        return mix_within(tiler, pass, to);
    struct view second;
    if (!tile_fetch(tiler, pass, 1, to->rect, &second))
        return false;
    int x = to->rect.x.start;
    for (int y = to->rect.y.start; y < to->rect.y.end; y++)
        tiler->kernels->mix(view_at(to, x, y), view_at(&second, x, y), rect_width(to->rect),
                            pass->mix);
    return true;
}

static int roundings(const struct pass *pass)
{
    bool fades = pass->mix.mode == MIX_BLEND || pass->mix.mode == MIX_WITHIN;
    return fades && pass->input_count == 2 ? 1 : NEEDS_FLOATS;
}

const struct cpu_kind cpu_mix = {.roundings = roundings, .render = render};
