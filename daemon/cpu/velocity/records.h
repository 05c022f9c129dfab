/* The steps whose results are records. */
#pragma once

#include "cpu/velocity/method.h"
#include "shaders/velocity/calibrate.h"

/* The square of the most by which a fit misses any pixel of a cell. */
static float worst_miss(Surface fit, int left, int top)
{
    vec worst = {0};
    for (int y = top; y < top + CELL_SIDE; y++) {
        UNROLL for (int x = left; x < left + CELL_SIDE; x += (int)VEC_FLOATS)
        {
            vec stored[4];
            vec_planes(stored, (const float *)input_at(MAP, x, y));
            vec4 first = surface_motion(fit, vec2(x, y));
            int until = velocity.two_way > 0 ? 2 : 0;
            vec across = (stored[0] + stored[until]) * (velocity.scale_x / 2) - first[0] -
                         fit.per_x[0] * VEC_INDICES;
            vec down = (stored[1] + stored[until + 1]) * (velocity.scale_y / 2) - first[1] -
                       fit.per_x[1] * VEC_INDICES;
            worst = vec_max(worst, across * across + down * down);
        }
    }
    float all = 0;
    for (int i = 0; i < VEC_FLOATS; i++)
        all = max(all, worst[i]);
    return all;
}

/* write_cell for the usual cell: one that lies in the frame, has only plain vectors, and is smooth.
 */
static bool write_smooth_cell(Camera camera, int column, int row)
{
    int left = column * CELL_SIDE, top = row * CELL_SIDE;
    if (left + CELL_SIDE > frame_width() || top + CELL_SIDE > frame_height())
        return false;
    vec4 motions[CELL_POINTS], sizes = ZERO4, with_x = ZERO4, with_y = ZERO4;
    vec4 scale = vec4(velocity.scale_x, velocity.scale_y, velocity.scale_x, velocity.scale_y) / 2;
    Surface fit = no_surface();
    Point origin = {vec2(left, top), motion_at(camera, left, top),
                    .nearness = nearness_at(left, top)};
    float depths = 0, first_depth = origin.nearness * velocity.nearer, low = first_depth,
          high = low;
    UNROLL for (int y = 0; y < CELL_SIDE; y++)
    {
        const vec4 *stored = input_at(MAP, left, top + y);
        const float *depth = HAS(DEPTH) ? depth_at(left, top + y) : NULL;
        UNROLL for (int i = y * CELL_SIDE / 4; i < (y + 1) * CELL_SIDE / 4; i++)
        {
            int x = point_column(i);
            vec4 since = __builtin_shufflevector(stored[x], stored[x], 0, 1, 0, 1);
            vec4 until = velocity.two_way > 0
                             ? __builtin_shufflevector(stored[x], stored[x], 2, 3, 2, 3)
                             : since;
            sizes += since * since + until * until;
            motions[i] = (until + since * vec4(1, 1, -1, -1)) * scale - origin.motion;
            fit.centre += vec2(x, y);
            fit.spread += vec4(x * x, x * y, y * y, 0);
            fit.motion += motions[i];
            with_x += motions[i] * (float)x;
            with_y += motions[i] * (float)y;
            float own = depth ? depth[x] : 0;
            depths += own - first_depth;
            low = min(low, own);
            high = max(high, own);
        }
    }
    float bound = min(UNKNOWN_VECTOR, LONGEST_VECTOR / (2 * largest_channel(scale)));
    fit.range = velocity.nearer > 0 ? vec2(low, high) : vec2(-high, -low);
    if (!(sizes[0] + sizes[1] <= bound * bound) || !(fabsf(depths) < DEEPEST) ||
        (velocity.sky_follows > 0 && is_sky(fit.range[0])))
        return false;
    const int all = CELL_POINTS;
    fit.weight = (float)all;
    fit.nearness = depths * velocity.nearer;
    fit = from_sums(fit, with_x, with_y, origin);
    vec4 start = surface_motion(fit, origin.at) - origin.motion;
    float worst = 0, allowed = noisy_tolerance(camera, xy(fit.motion));
    UNROLL for (int y = 0; y < CELL_SIDE; y++)
    {
        UNROLL for (int i = y * CELL_SIDE / 4; i < (y + 1) * CELL_SIDE / 4; i++) worst =
            max(worst, square(xy(start + fit.per_x * (float)point_column(i) + fit.per_y * (float)y -
                                 motions[i])));
    }
    if (worst > allowed * allowed || max(max_norm(xy(fit.per_x)), max_norm(xy(fit.per_y))) > STEEP)
        return false;
    if (velocity.shrink > 0 &&
        worst_miss(fit, left, top) > THIN_MISS * THIN_MISS * allowed * allowed)
        return false;
    if (bends(camera)) {
        for (int i = 0; i < CELL_POINTS; i++) {
            int down = i / (CELL_SIDE / 4);
            points[i].at = vec2(left + point_column(i), top + down);
            points[i].state = POINT_CHOSEN;
        }
        fit = bend(fit);
    }
    WRITE(column * CELL_TEXELS, row, moves_of(fit));
    UNROLL for (int i = 0; i < CELL_SURFACES; i++)
        write_surface(column, row, i, i ? no_surface() : fit);
    return true;
}

/* The view holds whole records. */
static __attribute__((noinline)) void write_records(int step, const struct view *to)
{
    records = to;
    if (step == STEP_CAMERA) {
        write_camera();
        return;
    }
    Camera camera = step == STEP_BLOCKS ? (Camera){0} : read_camera();
    if (step == STEP_CALIBRATE) {
        write_calibration(camera);
        return;
    }
    int texels = step == STEP_CELLS ? CELL_TEXELS : step == STEP_BLOCKS ? 1 : TILE_TEXELS;
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int x = to->rect.x.start / texels; x * texels < to->rect.x.end; x++) {
            if (step == STEP_CELLS)
                prefetch_motion((struct rect){{(x + 1) * CELL_SIDE, (x + 2) * CELL_SIDE},
                                              {y * CELL_SIDE, (y + 1) * CELL_SIDE}});
            if (step == STEP_BLOCKS)
                write_block(x, y);
            else if (step == STEP_LAYERS)
                write_layers(camera, x, y, PLAIN_INSTANTS);
            else if (!write_smooth_cell(camera, x, y))
                write_cell(camera, x, y);
        }
    }
}
