/* FLOW_WARP and FLOW_SOFTEN in SIMD. The warp first samples each pixel along its own vector, and
 * then mixes in the blocks, each of which moves whole rows of both frames. */
#pragma once

#include "cpu/flow/pixels.h"
#include "cpu/flow/planes.h"

/* A tile is tested for nearby overlays in strips of this many columns. */
#define STRIP_WIDTH 64

/* Cubic samples of one frame, for a run of pixels. */
struct cubic_run {
    int offsets[VEC_FLOATS]; /* the offset of each sample's first tap, in floats */
    vec across[4], down[4];
};

INLINE void cubic_weights_of(vec weights[4], vec t, vec gain)
{
    vec s = 1 - t;
    weights[0] = CUBIC_OUTER(WARP_SHARPNESS, t, s) * gain;
    weights[1] = CUBIC_INNER(WARP_SHARPNESS, t) * gain;
    weights[2] = CUBIC_INNER(WARP_SHARPNESS, s) * gain;
    weights[3] = CUBIC_OUTER(WARP_SHARPNESS, s, t) * gain;
}

/* Sets up a run's cubic samples. Returns a bit for each that lies outside `safe`, where the frame
 * may not have its full weight. */
INLINE unsigned aim_cubics(struct cubic_run *run, int role, vec x, vec y, vec gain, vec4 safe)
{
    vec safe_x = vec_clamp(x, safe[0], safe[2]), safe_y = vec_clamp(y, safe[1], safe[3]);
    ivec column = vec_floor(safe_x), row = vec_floor(safe_y);
    *(ivec *)run->offsets = (row - 1) * (int)inputs[role].stride + (column - 1) * 4;
    cubic_weights_of(run->across, safe_x - TO_FLOATS(column), vec_all(1));
    cubic_weights_of(run->down, safe_y - TO_FLOATS(row), gain);
    return vec_bits((safe_x != x) | (safe_y != y));
}

/* Returns one lane's cubic sample as partial sums, which sum_of_pixels adds up. */
INLINE vec cubic_parts(const struct cubic_run *run, int role, int lane)
{
    const float *from = inputs[role].values + run->offsets[lane];
    float across[4];
    vec sum = {0};
    UNROLL for (int i = 0; i < 4; i++) across[i] = run->across[i][lane];
    UNROLL for (ptrdiff_t x = 0; x < 4; x += VEC_PIXELS)
    {
        vec column = {0};
        UNROLL for (ptrdiff_t y = 0; y < 4; y++) column +=
            CONST_VEC(from + y * inputs[role].stride + 4 * x) * run->down[y][lane];
        sum += column * vec_spread(across + x);
    }
    return sum;
}

/* Writes sharp_colour and the doubt for a run of pixels. `safe` bounds the places at which a frame
 * has its full weight, overlays aside. */
static void sharp_run(vec4 *to, float *doubts, int x, int y, int count, vec4 safe,
                      bool has_overlays)
{
    struct planes through = enlarged_planes(FLOW, vec2(x, y), flow.scale * MIDDLE_SIDE,
                                            vec4(flow.scale, flow.scale, 1, 1));
    vec columns = VEC_INDICES + (float)x;
    vec before_x = columns - through.of[0] * flow.time,
        before_y = (float)y - through.of[1] * flow.time;
    if (HAS(REVERSE)) {
        struct planes lag = enlarged_planes(REVERSE, vec2(x, y), flow.scale * BEND_SIDE, ZERO4 + 1);
        vec share = vec_min(
            BEND_LIMIT * vec_sqrt((through.of[0] * through.of[0] + through.of[1] * through.of[1]) /
                                  (lag.of[0] * lag.of[0] + lag.of[1] * lag.of[1] + 1e-6F)),
            vec_all(1));
        before_x += lag.of[0] * share;
        before_y += lag.of[1] * share;
    }
    struct cubic_run runs[2];
    unsigned left = aim_cubics(&runs[0], ONE, before_x, before_y, vec_all(1 - flow.time), safe) |
                    aim_cubics(&runs[1], OTHER, before_x + through.of[0], before_y + through.of[1],
                               vec_all(flow.time), safe);
    left |= vec_bits((columns < safe[0]) | (columns > safe[2]) |
                     -((float)y < safe[1] || (float)y > safe[3] || safe[0] > safe[2]));
    __asm__("" : "+m"(runs)); /* loads are cheaper than taking lanes apart */
    const vec4 lowest = flow.bright > 0 ? vec4(-ENDLESS, -ENDLESS, -ENDLESS, 0) : ZERO4,
               highest = flow.bright > 0 ? vec4(ENDLESS, ENDLESS, ENDLESS, 1) : ZERO4 + 1;
    VEC(doubts) = through.of[2];
    for (int i = 0; i < count; i++) {
        vec2 at = vec2(x + i, y), before = vec2(before_x[i], before_y[i]),
             vector = vec2(through.of[0][i], through.of[1][i]);
        if (!(left >> i & 1) && !(has_overlays && (is_overlay(at) || is_overlay(before) ||
                                                   is_overlay(before + vector)))) {
            to[i] = min4(
                max4(sum_of_pixels(cubic_parts(&runs[0], ONE, i) + cubic_parts(&runs[1], OTHER, i)),
                     lowest),
                highest);
        } else if (stays(x + i, y)) {
            to[i] = still_colour(x + i, y);
            doubts[i] = 0;
        } else {
            to[i] = sharp_colour(at, before, before + vector);
        }
    }
}

/* A bilinear tap of one frame, along the vector of one of the 3x3 blocks around a block. */
struct block_tap {
    const float *from; /* the upper left of the four pixels that the block's first pixel reads */
    ptrdiff_t stride;
    vec2 share;
    float weight;
    int column, row; /* which of the 3x3 blocks, each from 0 to 2 */
};

/* Lists a block's taps that have any weight, and returns their number. A block that moves as the
 * middle one does gives no tap, and has its weight in `alike`. */
static int list_taps(struct block_tap taps[18], float alike[3][3], int left, int top)
{
    int count = 0, side = block_side();
    vec2 home = xy(READ(GRID, left / side, top / side));
    for (int i = 0; i < 9; i++) {
        vec4 block = CLAMPED(GRID, left / side + i % 3 - 1, top / side + i / 3 - 1);
        bool is_alike = max_norm(xy(block) - home) < SAME_BLOCK;
        alike[i % 3][i / 3] = is_alike ? block[2] + block[3] : 0;
        for (int n = 0; n < 2 && !is_alike; n++) {
            vec2 at = vec2(left, top) + xy(block) * ((float)n - flow.time);
            int role = n ? OTHER : ONE, x = floor_int(at[0]), y = floor_int(at[1]);
            vec2 share = at - vec2(x, y);
            if (block[2 + n] > 0)
                taps[count++] = (struct block_tap){(const float *)&READ(role, x, y),
                                                   inputs[role].stride,
                                                   share,
                                                   block[2 + n],
                                                   i % 3,
                                                   i / 3};
        }
    }
    return count;
}

/* Mixes the blocks' samples into `area`, which lies in one block, by its pixels' doubts. Four rows
 * go together, since they share most of what they read. */
static void overlap_blocks(const struct view *to, struct rect area, const float *doubts,
                           ptrdiff_t doubt_stride)
{
    struct block_tap taps[18];
    float alike[3][3];
    int side = block_side(), left = area.x.start / side * side, top = area.y.start / side * side;
    int count = list_taps(taps, alike, left, top);
    for (int y = area.y.start; count && y < area.y.end; y += 4) {
        vec4 share = (vec4(0.5F, 1.5F, 2.5F, 3.5F) + (float)(y - top)) / (float)side;
        const vec4 down[] = {OUTER_BLOCK(1 - share), OWN_BLOCK(share), OUTER_BLOCK(share)};
        for (int x = area.x.start; x < area.x.end; x += VEC_PIXELS) {
            vec doubt[4], any = {0}, sums[4] = {0}, weights[4] = {0}, kept[4] = {0};
            UNROLL for (int i = 0; i < 4; i++) any += doubt[i] = vec_spread(
                doubts + (min_int(y + i, area.y.end - 1) - to->rect.y.start) * doubt_stride + x -
                to->rect.x.start);
            if (!vec_bits(any > 0))
                continue;
            vec along = (vec_floorf(VEC_INDICES / 4) + (float)(x - left) + 0.5F) / (float)side;
            const vec across[] = {OUTER_BLOCK(1 - along), OWN_BLOCK(along), OUTER_BLOCK(along)};
            for (const struct block_tap *tap = taps; tap < taps + count; tap++) {
                const float *from = tap->from + (y - top) * tap->stride + (ptrdiff_t)4 * (x - left);
                vec weight = across[tap->column] * tap->weight,
                    above =
                        CONST_VEC(from) + (CONST_VEC(from + 4) - CONST_VEC(from)) * tap->share[0];
                UNROLL for (int i = 0; i < 4; i++)
                {
                    from += tap->stride;
                    vec below = CONST_VEC(from) +
                                (CONST_VEC(from + 4) - CONST_VEC(from)) * tap->share[0],
                        own = weight * down[tap->row][i];
                    sums[i] += own * (above + (below - above) * tap->share[1]);
                    weights[i] += own;
                    above = below;
                }
            }
            UNROLL for (int column = 0; column < 3; column++)
            {
                vec4 rows = down[0] * alike[column][0] + down[1] * alike[column][1] +
                            down[2] * alike[column][2];
                UNROLL for (int i = 0; i < 4; i++) kept[i] += across[column] * rows[i];
            }
            int pixels = min_int(area.x.end - x, VEC_PIXELS);
            for (int i = 0; i < min_int(area.y.end - y, 4); i++) {
                vec sharp = vec_load(view_at(to, x, y + i), pixels);
                vec_store(view_at(to, x, y + i),
                          sharp + (sums[i] - sharp * weights[i]) * doubt[i] /
                                      (1 + (weights[i] + kept[i]) * doubt[i]),
                          pixels);
            }
        }
    }
}

static bool render_warp(struct tiler *tiler, const struct view *to)
{
    struct rect rect = to->rect;
    ptrdiff_t stride = rect_width(rect) + VEC_FLOATS;
    float *doubts = tile_allocate(tiler, (size_t)(stride * rect_height(rect)) * sizeof *doubts);
    if (!doubts)
        return false;
    vec4 bounds = frame_bounds();
    float margin = max(EDGE_FADE, 2) * flow.scale + 1;
    vec4 safe = vec4(max(bounds[0], 0) + margin, max(bounds[1], 0) + margin,
                     min(bounds[2], (float)WIDTH_OF(ONE) - 1) - margin,
                     min(bounds[3], (float)HEIGHT_OF(ONE) - 1) - margin);
    if (is_cut() || safe[1] > safe[3])
        safe = vec4(2, 2, 1, 1);
    for (int left = rect.x.start; left < rect.x.end; left += STRIP_WIDTH) {
        struct rect strip = {{left, min_int(left + STRIP_WIDTH, rect.x.end)}, rect.y};
        bool has_overlays =
            has_overlay_near(strip, longest_vector(flow_range(strip, flow.scale * MIDDLE_SIDE), 2) *
                                        flow.scale * (1 + BEND_LIMIT));
        for (int y = rect.y.start; y < rect.y.end; y++) {
            for (int x = left; x < strip.x.end; x += (int)VEC_FLOATS)
                sharp_run((vec4 *)(void *)view_at(to, x, y),
                          doubts + (y - rect.y.start) * stride + x - rect.x.start, x, y,
                          min_int((int)VEC_FLOATS, rect.x.end - x), safe, has_overlays);
        }
    }
    int side = block_side();
    for (int y = rect.y.start / side * side; y < rect.y.end; y += side) {
        for (int x = rect.x.start / side * side; x < rect.x.end; x += side)
            overlap_blocks(to, rect_intersection((struct rect){{x, x + side}, {y, y + side}}, rect),
                           doubts, stride);
    }
    return true;
}

static void soften_run(vec4 *to, int x, int y, int count)
{
    struct planes lost = enlarged_planes(FLOW, vec2(x, y), flow.scale * MIDDLE_SIDE, ZERO4 + 1);
    if (!vec_bits(lost.of[0] > 0) || x == 0 || x + VEC_FLOATS >= WIDTH_OF(ONE)) {
        for (int i = 0; i < count; i++)
            to[i] = lost.of[0][i] > 0 ? soften(x + i, y) : READ(ONE, x + i, y);
        return;
    }
    vec4 smoothed[VEC_FLOATS];
    UNROLL for (int i = 0; i < VEC_FLOATS; i += VEC_PIXELS)
    {
        vec sum = {0};
        UNROLL for (int down = -1; down <= 1; down++)
        {
            const vec4 *at = &READ(ONE, x + i, clampi(y + down, 0, HEIGHT_OF(ONE) - 1));
            sum += (CONST_VEC(at - 1) + 2 * CONST_VEC(at) + CONST_VEC(at + 1)) *
                   (down ? 0.0625F : 0.125F);
        }
        VEC(smoothed + i) = sum;
    }
    struct planes sharp = planes_of(&READ(ONE, x, y)), fine = planes_of(smoothed),
                  medium = enlarged_planes(OTHER, vec2(x, y), 2, ZERO4 + 1),
                  coarse = enlarged_planes(THIRD, vec2(x, y), 4, ZERO4 + 1);
    UNROLL for (int c = 0; c < 4; c++) sharp.of[c] =
        SOFT_MIX(lost.of, sharp.of[c], fine.of[c], medium.of[c], coarse.of[c]);
    store_planes(to, sharp, count);
}

static void render_soften(const struct view *to)
{
    for (int y = to->rect.y.start; y < to->rect.y.end; y++) {
        for (int x = to->rect.x.start; x < to->rect.x.end; x += (int)VEC_FLOATS)
            soften_run((vec4 *)(void *)view_at(to, x, y), x, y,
                       min_int((int)VEC_FLOATS, to->rect.x.end - x));
    }
}
