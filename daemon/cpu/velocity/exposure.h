/* A tile's exposure, a layer at a time. It
 * cuts the layer out once, blurs it by its stretch once, and samples that at each instant. */
#pragma once

#include "cpu/velocity/patch.h"

/* Instants share a patch while it has no more pixels than this. */
#define PATCH_PIXELS 16384
#define TILE_AREA (TILE_SIDE * TILE_SIDE)
/* A sample glides if this many pixels in a row lie at one whole offset from their sources. */
#define MIN_GLIDE 8
/* In pixels. It is within the slack of a footprint. */
#define HAIR 0.002F

struct exposure {
    struct tiler *tiler;
    Camera camera;
    Tile tile;
    struct rect rect;
    struct view sum;
    float (*open)[TILE_AREA]; /* by instant; NULL for a tile of one layer */
    int missed;               /* instants at which that one is edge on */
};

/* `reach` bounds the offsets. */
static bool blur_patch(struct tiler *tiler, struct view *view, vec2 stretch, int taps,
                       struct rect reach)
{
    if (taps == 1 || !view->pixels)
        return true;
    ptrdiff_t offsets[MAX_STRETCH_TAPS];
    float weights[MAX_STRETCH_TAPS];
    for (int i = 0; i < taps; i++) {
        vec2 offset = stretch_offset(stretch, taps, i);
        offsets[i] = (ptrdiff_t)offset[1] * view->stride + 4 * (ptrdiff_t)offset[0];
        weights[i] = stretch_weight(stretch, taps, i);
    }
    struct view from = *view;
    struct rect rect = {{from.rect.x.start - reach.x.start, from.rect.x.end - reach.x.end},
                        {from.rect.y.start - reach.y.start, from.rect.y.end - reach.y.end}};
    if (!tile_allocate_view(tiler, rect, view))
        return false;
    for (int y = rect.y.start; y < rect.y.end; y++)
        tiler->kernels->weigh(view_at(view, rect.x.start, y), view_at(&from, rect.x.start, y),
                              offsets, weights, taps, rect_width(rect), false);
    return true;
}

/* With room for rounding. */
static struct rect footprint(const struct exposure *job, Warp warp)
{
    vec4 bounds = NO_BOUNDS;
    for (int i = 0; i < 4; i++) {
        vec2 at = warped(job->tile, warp,
                         vec2(i & 1 ? job->rect.x.end - 1 : job->rect.x.start,
                              i & 2 ? job->rect.y.end - 1 : job->rect.y.start));
        bounds = bounds_union(bounds, join(at, at));
    }
    float slack = 0.01F + 1e-6F * largest_channel(bounds);
    return (struct rect){{floor_int(bounds[0] - slack), floor_int(bounds[2] + slack) + 2},
                         {floor_int(bounds[1] - slack), floor_int(bounds[3] + slack) + 2}};
}

/* For a whole row whose samples lie at one offset from their pixels, as most do. */
INLINE bool sample_evenly(const struct view *from, vec2 at, vec2 drift, float *to, bool add)
{
    static const float numbers[] = {0, 1, 2, 3};
    /* A fit leaves a motion along an axis a hair off it, to either side. */
    int x = (int)(at[0] + HAIR), y = (int)(at[1] + HAIR);
    vec2 first = at - vec2(x, y), last = first + drift * (TILE_SIDE - 1);
    if (min(last[0], last[1]) < -HAIR || max(last[0], last[1]) > 1 + HAIR)
        return false;
    const float *top = from->pixels + y * from->stride + (ptrdiff_t)4 * x,
                *bottom = top + from->stride;
    vec across = first[0] + drift[0] * vec_spread(numbers),
        down = first[1] + drift[1] * vec_spread(numbers);
    bool level = max(first[1], last[1]) < HAIR;
    UNROLL for (ptrdiff_t i = 0; i < (ptrdiff_t)4 * TILE_SIDE; i += VEC_FLOATS)
    {
        vec left = CONST_VEC(top + i), right = CONST_VEC(top + i + 4);
        if (!level) {
            left += down * (CONST_VEC(bottom + i) - left);
            right += down * (CONST_VEC(bottom + i + 4) - right);
        }
        put_vec(to + i, left + across * (right - left), VEC_PIXELS, add);
        across += VEC_PIXELS * drift[0];
        down += VEC_PIXELS * drift[1];
    }
    return true;
}

INLINE void sample_row(const struct exposure *job, const struct view *from, Warp warp, int y,
                       float *to, bool add)
{
    warp.origin -= vec2(from->rect.x.start, from->rect.y.start);
    vec2 at = warped(job->tile, warp, vec2(job->rect.x.start, y));
    if (rect_width(job->rect) == TILE_SIDE &&
        sample_evenly(from, at, warp.across - vec2(1, 0), to, add))
        return;
    struct warped_tap tap = {at[0], at[1], warp.across[0], warp.across[1], 1};
    bool glides = MIN_GLIDE * (fabsf(tap.step_x - 1) + fabsf(tap.step_y)) <= 1;
    (glides ? job->tiler->kernels->sample_gliding : job->tiler->kernels->sample_warped)(
        to, from->pixels, from->stride, &tap, rect_width(job->rect), add);
}

/* Takes the share of a row of samples that the nearer layers have left open. Their cover is
 * the alpha of `covers`. */
INLINE void composite(float *sum, float *open, const float *colours, const float *covers)
{
    float shares[TILE_SIDE];
    UNROLL for (ptrdiff_t x = 0; x < TILE_SIDE; x += VEC_FLOATS)
    {
        vec planes[4];
        vec_planes(planes, covers + 4 * x);
        vec share = vec_min(vec_all(1), VEC(open + x) / vec_max(planes[3], vec_all(MIN_COVER)));
        VEC(open + x) -= planes[3] * share;
        VEC(shares + x) = share;
    }
    UNROLL for (ptrdiff_t x = 0; x < TILE_SIDE; x += VEC_PIXELS) VEC(sum + 4 * x) +=
        CONST_VEC(colours + 4 * x) * vec_spread(shares + x);
}

static bool any_open(const float *open)
{
    vec largest = {0};
    UNROLL for (int x = 0; x < TILE_SIDE; x += (int)VEC_FLOATS) largest =
        vec_max(largest, CONST_VEC(open + x));
    return vec_bits(largest > CLOSED);
}

static void add_instant(const struct exposure *job, const struct patch *patch, Warp warp,
                        int instant)
{
    float colours[4 * TILE_SIDE] = {0}, covers[4 * TILE_SIDE] = {0};
    int left = job->rect.x.start;
    for (int y = job->rect.y.start; y < job->rect.y.end; y++) {
        float *sum = view_at(&job->sum, left, y);
        float *open =
            job->open ? job->open[instant] + (ptrdiff_t)(y - job->rect.y.start) * TILE_SIDE : NULL;
        if (open && !any_open(open))
            continue;
        sample_row(job, &patch->colours, warp, y, open ? colours : sum, !open);
        if (patch->covers.pixels)
            sample_row(job, &patch->covers, warp, y, covers, false);
        if (open)
            composite(sum, open, colours, patch->covers.pixels ? covers : colours);
    }
}

static bool add_layer(struct exposure *job, int index)
{
    vec2 stretch = stretch_of(job->tile, layers[index]);
    int taps = stretch_taps(stretch), instants = job->tile.instants;
    vec2 first = stretch_offset(stretch, taps, 0), last = stretch_offset(stretch, taps, taps - 1);
    struct rect reach = {{INT(min(first[0], last[0])), INT(max(first[0], last[0]))},
                         {INT(min(first[1], last[1])), INT(max(first[1], last[1]))}};
    Warp warps[MAX_SAMPLINGS];
    for (int i = 0; i < instants; i++) {
        warps[i] = warp_of(job->tile, layers[index], instant_time(i, instants));
        job->missed += !warps[i].seen;
    }
    unsigned char *mark = job->tiler->scratch;
    for (int start = 0, end; start < instants; start = end, job->tiler->scratch = mark) {
        struct rect rect = footprint(job, warps[start]);
        for (end = start + 1; warps[start].seen && end < instants && warps[end].seen; end++) {
            struct rect both = rect_union(rect, footprint(job, warps[end]));
            if (rect_area(both) > PATCH_PIXELS)
                break;
            rect = both;
        }
        if (!warps[start].seen)
            continue;
        struct patch patch;
        rect = (struct rect){{rect.x.start + reach.x.start, rect.x.end + reach.x.end},
                             {rect.y.start + reach.y.start, rect.y.end + reach.y.end}};
        if (!fill_patch(job->tiler, job->camera, job->tile, index, rect, &patch))
            return false;
        if (!patch.has_any)
            continue;
        if (!blur_patch(job->tiler, &patch.colours, stretch, taps, reach) ||
            !blur_patch(job->tiler, &patch.covers, stretch, taps, reach))
            return false;
        for (int i = start; i < end; i++)
            add_instant(job, &patch, warps[i], i);
    }
    return true;
}

static void resolve_row(const struct exposure *job, int y, float *to)
{
    int left = job->rect.x.start, width = rect_width(job->rect), instants = job->tile.instants;
    const float *sum = view_at(&job->sum, left, y);
    float holes[TILE_SIDE], scales[TILE_SIDE];
    unsigned bare = 0;
    UNROLL for (int x = 0; x < TILE_SIDE; x += (int)VEC_FLOATS)
    {
        VEC(holes + x) =
            job->open ? VEC(job->open[0] + (ptrdiff_t)(y - job->rect.y.start) * TILE_SIDE + x)
                      : vec_all((float)job->missed);
        VEC(scales + x) = 1 / vec_max((float)instants - VEC(holes + x), vec_all(OWN_SHARE));
        bare |= vec_bits(VEC(holes + x) > (1 - OWN_SHARE) * (float)instants);
    }
    vec low = vec_all(velocity.bright > 0 ? -ENDLESS : 0),
        high = vec_all(velocity.bright > 0 ? ENDLESS : 1);
    for (ptrdiff_t x = 0; x < width; x += VEC_PIXELS)
        vec_store(to + 4 * x,
                  vec_min(vec_max(CONST_VEC(sum + 4 * x) * vec_spread(scales + x), low), high),
                  min_int(VEC_PIXELS, width - (int)x));
    for (ptrdiff_t x = 0; bare && x < width; x++)
        PIXEL(to + 4 * x) = resolve(CONST_PIXEL(sum + 4 * x), holes[x], instants, left + (int)x, y);
}

static __attribute__((noinline)) bool expose_tile(struct tiler *tiler, Camera camera, Tile tile,
                                                  const struct view *to)
{
    if (is_still(tile))
        return tile_render(tiler, inputs[FRAME].pass, EDGE_CLAMP, to);
    struct exposure job = {tiler, camera, tile, .rect = to->rect};
    struct rect room = {{to->rect.x.start, to->rect.x.start + TILE_SIDE}, to->rect.y};
    bool layered = tile.count > 1;
    if (!tile_allocate_view(tiler, room, &job.sum) ||
        (layered && !(job.open = tile_allocate(tiler, (size_t)tile.instants * sizeof *job.open))))
        return false;
    view_clear(&job.sum);
    for (int i = 0; layered && i < tile.instants; i++) {
        for (int at = 0; at < TILE_AREA; at += (int)VEC_FLOATS)
            VEC(job.open[i] + at) = vec_all(at % TILE_SIDE < rect_width(to->rect) ? 1.0F : 0.0F);
    }
    for (int i = 0; i < tile.count; i++) {
        if (!add_layer(&job, i))
            return false;
    }
    for (int i = 1; layered && i < tile.instants; i++) {
        for (int at = 0; at < TILE_AREA; at += (int)VEC_FLOATS)
            VEC(job.open[0] + at) += VEC(job.open[i] + at);
    }
    for (int y = to->rect.y.start; y < to->rect.y.end; y++)
        resolve_row(&job, y, view_at(to, to->rect.x.start, y));
    return true;
}
