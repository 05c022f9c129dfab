/* Renders a prepared scene, a patch at a time. */
#include "cpu/kernels/simd.h"
#include "cpu/scene.h"
#include "cpu/tile_taps.h"

/* One motion all through the patch, and all along its streaks, is a plain line blur. */
static bool is_even(const struct scene *scene, const struct bounds *bounds, struct rect rect)
{
    const struct exposure *exposure = &scene->pass->exposure;
    if (!bounds_is_uniform(bounds))
        return false;
    struct rect source = rect_union(
        rect, bounds_sweep(bounds, rect, (float)-exposure->open, (float)-exposure->close));
    if (!rect_contains(scene->pass->frame, source))
        return false;
    for (int y = source.y.start & -CELL_SIDE; y < source.y.end; y += CELL_SIDE) {
        for (int x = source.x.start & -CELL_SIDE; x < source.x.end; x += CELL_SIDE) {
            if (!cell_moves_as(scene_cell(scene, CURRENT, x, y), bounds))
                return false;
        }
    }
    return true;
}

static bool blur_evenly(struct tiler *tiler, const struct scene *scene, const struct bounds *bounds,
                        int instants, const struct view *to)
{
    /* Taps that share pixels are merged, so more of them cost little. */
    instants = instants > 1 ? min_int(2 * instants, MOST_SAMPLES) : 1;
    struct tap taps[MOST_SAMPLES];
    for (int i = 0; i < instants; i++) {
        double time = exposure_time(&scene->pass->exposure, i, instants);
        taps[i] = (struct tap){affine_shift(-time * bounds->low[0], -time * bounds->low[1]),
                               1.0F / (float)instants, 0};
    }
    return run_taps(tiler, &(struct group){taps, instants, scene->layers[CURRENT].colour, false},
                    to);
}

static void develop(const struct scene *scene, struct rect rect, const struct film *film,
                    int instants, const struct view *to)
{
    struct rect part = to->rect;
    float all = (float)instants, share = 1 / all;
    for (int y = part.y.start; y < part.y.end; y++) {
        const float *own = view_at(&scene->layers[CURRENT].colour, part.x.start, y);
        float *out = view_at(to, part.x.start, y);
        int i = (y - rect.y.start) * PATCH_WIDTH + part.x.start - rect.x.start;
        for (int x = part.x.start; x < part.x.end; x++, i++, own += 4, out += 4) {
            pixel sum = CONST_PIXEL(film->sums[i]) + (all - film->covered[i]) * CONST_PIXEL(own);
            if (film->bared[i] > 0)
                sum += film->bared[i] * CONST_PIXEL(view_at(&scene->layers[PREVIOUS].colour, x, y));
            float holes = film->holes[0][i] + film->holes[1][i], fill[4];
            if (holes > 0) {
                int side = film->holes[1][i] > film->holes[0][i];
                scene_fill(scene, x, y, film->hole_times[side][i] / film->holes[side][i], fill);
                sum += holes * CONST_PIXEL(fill);
            }
            PIXEL(out) = sum * share;
        }
    }
}

static void blend(const struct scene *scene, struct rect rect, const struct canvas *canvas,
                  const struct view *to)
{
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int x = to->rect.x.start; x < to->rect.x.end; x++) {
            ptrdiff_t i = canvas_index(x - rect.x.start, y - rect.y.start);
            if ((canvas->across[i] != 0 || canvas->down[i] != 0) &&
                !(key_bits(canvas->keys[i]) & RANK_PREVIOUS))
                scene_blend(scene, x, y, canvas->across[i], canvas->down[i], view_at(to, x, y));
        }
    }
}

static bool render_patch(struct tiler *tiler, const struct scene *scene, int patch,
                         const struct view *to)
{
    const struct exposure *exposure = &scene->pass->exposure;
    const struct layer *current = &scene->layers[CURRENT];
    struct rect rect = scene_patch_rect(scene, patch);
    int layers = 1 + scene->has_previous;
    struct arrivals arrivals = {.bounds = BOUNDS_EMPTY};
    if (!exposure->smear && !scene_find_arrivals(scene, tiler, layers, rect, (float)exposure->open,
                                                 (float)exposure->close, &arrivals))
        return false;
    bounds_include(&arrivals.bounds, &current->patches[patch]);
    if (bounds_is_empty(&arrivals.bounds))
        return tile_render(tiler, scene->pass->inputs[CURRENT], scene->pass->edge, to);
    int instants = exposure_instants(exposure, &arrivals.bounds);
    instants = (int)fminf((float)instants, ceilf(MOST_WORK / (arrivals.work + 1)));
    bool blends = scene->has_previous && exposure_previous_share(exposure) > 0;
    if (!blends && is_even(scene, &arrivals.bounds, rect))
        return blur_evenly(tiler, scene, &arrivals.bounds, instants, to);

    struct canvas *stills = tile_allocate(tiler, sizeof *stills);
    struct canvas *canvas = tile_allocate(tiler, sizeof *canvas);
    struct film *film = tile_allocate(tiler, sizeof *film);
    if (!stills || !canvas || !film)
        return false;
    if (arrivals.crowded)
        return tile_render(tiler, scene->pass->inputs[CURRENT], scene->pass->edge, to);
    bool smears = exposure->smear;
    scene_start_canvas(scene, smears ? 0 : layers, rect, stills);
    if (!smears && !blends && scene_follow(scene, tiler, &arrivals, rect, instants, stills, film)) {
        develop(scene, rect, film, instants, to);
        return true;
    }

    memset(film, 0, sizeof *film);
    ptrdiff_t first = scene_index(scene, rect.x.start, rect.y.start);
    struct gathering gathering = {
        .colours = {current->colour.pixels, scene->layers[layers - 1].colour.pixels},
        .colour_stride = current->colour.stride,
        .across = current->across + first,
        .down = current->down + first,
        .stride = scene->stride,
        .rect = rect,
        .frame = scene->pass->frame,
        .edge = scene->pass->edge,
        .smears = smears,
    };
    for (int instant = 0; instant < instants; instant++) {
        gathering.time = exposure_time(exposure, instant, instants);
        if (!smears) {
            memcpy(canvas->keys, stills->keys, sizeof canvas->keys);
            memset(canvas->across, 0, sizeof canvas->across);
            memset(canvas->down, 0, sizeof canvas->down);
            scene_scatter(scene, &arrivals, rect, gathering.time, canvas);
        }
        tiler->kernels->scene->gather(film, smears ? stills : canvas, &gathering);
    }
    develop(scene, rect, film, instants, to);
    if (blends && !smears)
        blend(scene, rect, canvas, to);
    return true;
}

bool tile_exposure(struct tiler *tiler, const struct pass *pass, const struct view *to)
{
    const struct scene *scene = tiler->scene;
    unsigned char *mark = tiler->scratch;
    for (int y = to->rect.y.start & -PATCH_HEIGHT; y < to->rect.y.end; y += PATCH_HEIGHT) {
        for (int x = to->rect.x.start & -PATCH_WIDTH; x < to->rect.x.end; tiler->scratch = mark) {
            int patch = scene_patch(scene, x, y);
            struct rect rect = scene_patch_rect(scene, patch);
            /* Neighbours that are both copied are copied as one. */
            for (x += PATCH_WIDTH; !scene->active[patch] && x < to->rect.x.end &&
                                   !scene->active[scene_patch(scene, x, y)];
                 x += PATCH_WIDTH)
                rect.x.end += PATCH_WIDTH;
            struct view part = view_part(to, rect_intersection(rect, to->rect));
            if (!(scene->active[patch]
                      ? render_patch(tiler, scene, patch, &part)
                      : tile_render(tiler, pass->inputs[CURRENT], pass->edge, &part)))
                return false;
        }
    }
    return true;
}
