/* The steps that weigh and expose the residual. */
#pragma once

#include "cpu/kernels/pair.h"
#include "cpu/velocity/matching.h"

#define MAX_FETCHED_PIXELS 65536
/* In pixels of the level: how far ahead of its reads `align` prefetches. */
#define ALIGNED_AHEAD 2

/* All that the open tile's paths read of the frame, unless that is too much. */
static _Thread_local struct view fetched;

INLINE vec4 sum_along(vec2 first, vec2 step, int count)
{
    vec4 total = ZERO4;
    for (int i = 0; !fetched.pixels && i < count; i++)
        total += frame_sample(0, first + step * (float)i);
    if (!fetched.pixels)
        return total;
    struct pair sum = {0};
    const float *pixels = fetched.pixels;
    ptrdiff_t stride = fetched.stride;
    first -= vec2(fetched.rect.x.start, fetched.rect.y.start);
    for (int i = 0; i < count; i++, first += step) {
        int x = (int)first[0], y = (int)first[1];
        const float *top = pixels + y * stride + (ptrdiff_t)4 * x;
        pair_add(&sum, top, top + stride, (float)(y + 1) - first[1], first[1] - (float)y,
                 first[0] - (float)x);
    }
    pair_store((float *)&total, sum, false);
    return total;
}

#include "shaders/velocity/residual.h"

static bool has_residual(struct rect rect)
{
    int shrink = (int)velocity.shrink;
    for (int y = max_int(rect.y.start / shrink - 1, 0);
         y < min_int(rect.y.end / shrink + 2, level_height()); y++) {
        for (int x = max_int(rect.x.start / shrink - 1, 0);
             x < min_int(rect.x.end / shrink + 2, level_width()); x++) {
            if (needs_correction(READ(RESIDUAL, x, y)))
                return true;
        }
    }
    return false;
}

/* `to` is at most a tile. */
static __attribute__((noinline)) bool correct_tile(struct tiler *tiler, Camera camera,
                                                   const struct view *to)
{
    struct rect rect = to->rect;
    if (!tile_render(tiler, inputs[EXPOSED].pass, EDGE_CLAMP, to))
        return false;
    if (!has_residual(rect))
        return true;
    vec4 residuals[TILE_SIDE][TILE_SIDE], bounds = NO_BOUNDS;
    for (int y = rect.y.start; y < rect.y.end; y++) {
        for (int x = rect.x.start; x < rect.x.end; x++) {
            vec4 residual = residuals[y % TILE_SIDE][x % TILE_SIDE] = residual_of(x, y);
            if (!needs_correction(residual))
                continue;
            vec2 speed = speed_of(motion_at(camera, x, y));
            vec4 at = vec4(x, y, x, y), ways = join(speed, speed + xy(residual));
            vec4 open = at - ways * velocity.open, close = at - ways * velocity.close;
            vec4 low = min4(open, close), high = max4(open, close);
            bounds = bounds_union(bounds,
                                  bounds_union(join(xy(low), xy(high)), join(zw(low), zw(high))));
        }
    }
    if (bounds[0] > bounds[2])
        return true;
    struct rect reads = {{floor_int(bounds[0]) - 1, floor_int(bounds[2]) + 3},
                         {floor_int(bounds[1]) - 1, floor_int(bounds[3]) + 3}};
    fetched.pixels = NULL;
    if (rect_area(reads) <= MAX_FETCHED_PIXELS &&
        !(tile_allocate_view(tiler, reads, &fetched) &&
          tile_render(tiler, inputs[FRAME].pass, EDGE_CLAMP, &fetched)))
        return false;
    for (int y = rect.y.start; y < rect.y.end; y++) {
        for (int x = rect.x.start; x < rect.x.end; x++)
            PIXEL(view_at(to, x, y)) = correct(
                camera, x, y, residuals[y % TILE_SIDE][x % TILE_SIDE], PIXEL(view_at(to, x, y)));
    }
    return true;
}

INLINE struct rect pixel_near(vec2 at)
{
    int x = round_int(at[0]), y = round_int(at[1]);
    return (struct rect){{x, x + 1}, {y, y + 1}};
}

/* Asks for the maps that `align` will read a few pixels of the level further on. */
static void prefetch_for_aligning(Camera camera, int column, int row)
{
    int shrink = (int)velocity.shrink, x = (column + ALIGNED_AHEAD) * shrink, top = row * shrink;
    for (int i = 0; i < aligned_points(); i++) {
        int y = round_int((float)top + aligned_point(i));
        prefetch_motion((struct rect){{x, x + shrink}, {y, y + 1}});
    }
    vec4 motion = motion_near(camera, vec2(column * shrink, top) + aligned_point(0));
    for (int i = 0; i < 2; i++) {
        vec2 at = visibility_point(column + ALIGNED_AHEAD, row, i);
        prefetch_motion(pixel_near(at));
        prefetch_map(PREVIOUS_MAP, pixel_near(at + step_to(-1, motion)));
        prefetch_map(NEXT_MAP, pixel_near(at + step_to(1, motion)));
    }
}

static __attribute__((noinline)) bool write_residual(int step, const struct view *to)
{
    Camera camera = HAS(CAMERA) ? read_camera() : (Camera){0};
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int x = to->rect.x.start; x < to->rect.x.end; x++) {
            float *at = view_at(to, x, y);
            if (step == STEP_ALIGN)
                prefetch_for_aligning(camera, x, y);
            PIXEL(at) = step == STEP_ALIGN    ? align(camera, x, y)
                        : step == STEP_SEARCH ? search(x, y)
                        : step == STEP_SETTLE ? settle(x, y)
                                              : residual_at(camera, x, y);
        }
    }
    return !out_of_scratch;
}
