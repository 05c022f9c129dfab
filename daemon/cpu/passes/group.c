/* Runs a group of taps, each by the kernel that suits it. */
#include "cpu/passes/group.h"

#include <math.h>

/* Keeps the tables of the scaled taps in the first-level cache. */
#define SCALED_GROUP_TAPS 12

/* A tap glides if this many pixels in a row lie at one whole offset from their sources. */
#define MIN_GLIDE 16
#define WARPED_ROWS 4

static bool glides(const struct tap *tap)
{
    return MIN_GLIDE * (fabs(tap->transform.xx - 1) + fabs(tap->transform.yx)) <= 1;
}

/* Where a tap samples for pixel (x, y), counted from the centre of the first fetched pixel. */
static struct point position(const struct group *group, int tap, int x, int y)
{
    struct point at = affine_apply(&group->taps[tap].transform, x + 0.5, y + 0.5);
    return (struct point){at.x - 0.5 - group->from.rect.x.start,
                          at.y - 0.5 - group->from.rect.y.start};
}

/* Every row samples at the same x positions. */
static void run_scaled(const struct tiler *tiler, const struct group *group, const struct view *to)
{
    struct scaled_tap taps[SCALED_GROUP_TAPS];
    int left = to->rect.x.start, width = rect_width(to->rect);
    for (int i = 0; i < group->count; i++) {
        float first = (float)position(group, i, left, 0).x;
        float step = (float)group->taps[i].transform.xx;
        for (int x = 0; x < SAMPLE_RUN; x++) {
            float at = first + (float)x * step;
            taps[i].offsets[x] = 4 * (int32_t)at;
            taps[i].fractions[x] = at - (float)(int32_t)at;
        }
    }
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int i = 0; i < group->count; i++) {
            double at = position(group, i, left, y).y;
            taps[i].top = group->from.pixels + (int)at * group->from.stride;
            taps[i].bottom = taps[i].top + group->from.stride;
            taps[i].bottom_weight = (float)(at - (int)at) * group->taps[i].weight;
            taps[i].top_weight = group->taps[i].weight - taps[i].bottom_weight;
        }
        tiler->kernels->sample_scaled(view_at(to, left, y), taps, group->count, width, group->add);
    }
}

static void run_warped(const struct tiler *tiler, const struct group *group, const struct view *to)
{
    /* A tap's rows are still cached for the next row, but not after the other taps. */
    for (int top = to->rect.y.start; top < to->rect.y.end; top += WARPED_ROWS) {
        struct view band = view_band(to, top, min_int(WARPED_ROWS, to->rect.y.end - top));
        for (int i = 0; i < group->count; i++) {
            const struct tap *tap = &group->taps[i];
            struct point at = position(group, i, to->rect.x.start, top);
            for (int row = 0; row < rect_height(band.rect); row++) {
                struct warped_tap line = {(float)(at.x + row * tap->transform.xy),
                                          (float)(at.y + row * tap->transform.yy),
                                          (float)tap->transform.xx, (float)tap->transform.yx,
                                          tap->weight};
                (glides(tap) ? tiler->kernels->sample_gliding : tiler->kernels->sample_warped)(
                    band.pixels + row * band.stride, group->from.pixels, group->from.stride, &line,
                    rect_width(to->rect), group->add || i > 0);
            }
        }
        tile_drain(tiler, &band);
    }
}

static bool is_scaled(const struct tap *tap)
{
    return affine_keeps_axes(&tap->transform) && !glides(tap);
}

static bool are_alike(const struct tap *a, const struct tap *b)
{
    const struct affine *s = &a->transform, *t = &b->transform;
    if (tap_is_stencil(a) || tap_is_stencil(b))
        return s->xx == t->xx && s->xy == t->xy && s->yx == t->yx && s->yy == t->yy;
    return is_scaled(a) == is_scaled(b) && tap_stretches(a) == tap_stretches(b);
}

/* Runs the taps that start `fetched` and suit one kernel. Returns how many, or 0 on failure. */
static int run_alike(struct tiler *tiler, const struct group *fetched, const struct view *to)
{
    bool stencil = tap_is_stencil(fetched->taps);
    bool scaled = !stencil && is_scaled(fetched->taps) && tiler->kernels->sample_scaled;
    int most = min_int(fetched->count, scaled ? SCALED_GROUP_TAPS : GROUP_TAPS);
    struct group group = *fetched;
    for (group.count = 1; group.count < most && are_alike(group.taps, &group.taps[group.count]);)
        group.count++;

    struct view whole = view_part(to, to->rect);
    if (group.add || group.count < fetched->count)
        to = &whole;
    if (group_stretches(&group)) {
        run_stretched(tiler, &group, to);
        return group.count;
    }
    if (stencil)
        return run_stencil(tiler, &group, to) ? group.count : 0;
    for (int x = to->rect.x.start; x < to->rect.x.end; x += SAMPLE_RUN) {
        struct span columns = {x, min_int(x + SAMPLE_RUN, to->rect.x.end)};
        struct view part = view_part(to, (struct rect){columns, to->rect.y});
        part.drain = to->drain;
        (scaled ? run_scaled : run_warped)(tiler, &group, &part);
    }
    return group.count;
}

bool run_taps(struct tiler *tiler, const struct group *group, const struct view *to)
{
    if (group->count <= GROUP_TAPS && group_stretches(group)) {
        run_stretched(tiler, group, to);
        return true;
    }
    for (struct group rest = *group; rest.count; rest.add = true) {
        int done = run_alike(tiler, &rest, to);
        if (!done)
            return false;
        rest.taps += done;
        rest.count -= done;
    }
    return true;
}
