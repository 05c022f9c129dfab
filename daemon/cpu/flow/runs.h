/* FLOW_STRETCH and FLOW_EXPOSE for runs of pixels that each have their own motion. This is the SIMD
 * version of shaders/flow/blur.h, whose scalar code still does the pixels whose paths reach the
 * picture's edge. */
#pragma once

#include "cpu/flow/pixels.h"
#include "cpu/flow/planes.h"

INLINE struct planes motion_planes(vec2 first_pixel)
{
    return enlarged_planes(FLOW, first_pixel, flow.scale, ZERO4 + flow.scale);
}

INLINE vec stretches_of(vec streak)
{
    return vec_min(vec_max(vec_floorf(vec_sqrt(streak / TAP_SPACING) + 0.5F), vec_all(1)),
                   vec_all(MAX_STRETCHES));
}

/* Does is_overlay for each lane. The places have to be inside the frame. */
INLINE ivec are_overlay(vec x, vec y)
{
    ivec column = TO_INTS(x + 0.5F), row = TO_INTS(y + 0.5F);
    ivec offsets = (row >> 3) * (int)inputs[OVERLAY].stride + (column >> 3) * 4 + (row >> 1 & 3);
    vec bits;
    __asm__("" : "+m"(offsets));
    UNROLL for (int i = 0; i < VEC_FLOATS; i++) bits[i] = inputs[OVERLAY].values[offsets[i]];
    return (TO_INTS(bits) >> ((row & 1) * 8 + (column & 7)) & 1) != 0;
}

/* Weighted samples of ONE, for a run of pixels. */
struct gathering {
    vec4 sums[VEC_FLOATS];
    vec total;
    ivec takes;   /* the pixels that are to be blurred */
    ivec outside; /* those of them that are left to the scalar code */
    int x, y, left, top, right,
        bottom;     /* the run's start, and the picture's bounds relative to it */
    bool is_masked; /* an overlay may lie within reach */
};

INLINE void begin_gathering(struct gathering *run, int x, int y, int count, bool is_masked)
{
    vec4 bounds = frame_bounds();
    *run = (struct gathering){.takes = VEC_INDICES < (float)count,
                              .x = x,
                              .y = y,
                              .left = max_int(floor_int(bounds[0]) + 1, 0) - x,
                              .top = max_int(floor_int(bounds[1]) + 1, 0) - y,
                              .right = min_int(floor_int(bounds[2]), WIDTH_OF(ONE) - 1) - x,
                              .bottom = min_int(floor_int(bounds[3]), HEIGHT_OF(ONE) - 1) - y,
                              .is_masked = is_masked};
    run->outside = (VEC_INDICES < (float)run->left) | (VEC_INDICES > (float)run->right) |
                   -(run->top > 0 || run->bottom < 0);
    if (is_masked)
        run->takes &= ~are_overlay(vec_min(VEC_INDICES, vec_all((float)count - 1)) + (float)x,
                                   vec_all((float)y));
}

/* Adds a weighted sample at that offset from each pixel. */
INLINE void gather(struct gathering *run, vec across, vec down, vec weight)
{
    across += VEC_INDICES;
    ivec column = vec_floor(across), row = vec_floor(down), wanted = run->takes & (weight > 0);
    run->outside |= wanted & ((column < run->left) | (row < run->top) | (column >= run->right) |
                              (row >= run->bottom));
    wanted &= ~run->outside;
    if (run->is_masked)
        wanted &= ~are_overlay(vec_select(wanted, across, (vec){0}) + (float)run->x,
                               vec_select(wanted, down, (vec){0}) + (float)run->y);
    if (!vec_bits(wanted))
        return;
    /* A lane that wants no sample reads the address of the first lane that does, with a weight of
     * 0. */
    int stride = (int)inputs[ONE].stride / 4;
    ivec offsets = (row & wanted) * stride + (column & wanted);
    offsets += ~wanted & offsets[__builtin_ctz(vec_bits(wanted))];
    across -= TO_FLOATS(column);
    weight = vec_select(wanted, weight, (vec){0});
    run->total += weight;
    vec below = weight * (down - TO_FLOATS(row)), above = weight - below;
    vec weights[4] = {above - above * across, above * across, below - below * across,
                      below * across};
    const vec4 *home = &READ(ONE, run->x, run->y);
    __asm__("" : "+m"(weights), "+m"(offsets)); /* loads are cheaper than taking lanes apart */
    UNROLL for (int i = 0; i < VEC_FLOATS; i++)
    {
        const vec4 *at = home + offsets[i];
        run->sums[i] += at[0] * weights[0][i] + at[1] * weights[1][i] +
                        (at[stride] * weights[2][i] + at[stride + 1] * weights[3][i]);
    }
}

/* Writes the run's means. Returns a bit for each pixel that is left to the scalar code. */
INLINE unsigned end_gathering(const struct gathering *run, vec4 *to, int count)
{
    vec each = 1 / vec_max(run->total, vec_all(1e-6F));
    for (int i = 0; i < count; i++)
        to[i] = run->total[i] > 0 ? run->sums[i] * each[i] : READ(ONE, run->x + i, run->y);
    return vec_bits(run->outside);
}

static unsigned stretch_run(vec4 *to, int x, int y, int count, bool is_masked)
{
    struct planes motion = motion_planes(vec2(x, y));
    vec speed_x = (motion.of[0] + motion.of[2]) * 0.5F,
        speed_y = (motion.of[1] + motion.of[3]) * 0.5F;
    vec size = vec_sqrt(speed_x * speed_x + speed_y * speed_y),
        streak = size * (flow.close - flow.open);
    vec span = vec_min(streak / stretches_of(streak), vec_all(LONGEST_STRETCH)),
        taps = vec_floorf(STRETCH_TAPS(span));
    vec step = span / (vec_max(size, vec_all(1e-6F)) * taps);
    struct gathering run;
    begin_gathering(&run, x, y, count, is_masked);
    for (int tap = 0; vec_bits(run.takes & (taps > (float)tap)); tap++) {
        vec t = ((float)tap + 0.5F - 0.5F * taps) * step;
        gather(&run, speed_x * t, speed_y * t, vec_select(taps > (float)tap, vec_all(1), (vec){0}));
    }
    return end_gathering(&run, to, count);
}

/* Returns the squared distance of each pixel's velocity from `speed`. */
INLINE vec square_apart(struct planes motion, vec2 speed)
{
    vec across = (motion.of[0] + motion.of[2]) * 0.5F - speed[0],
        down = (motion.of[1] + motion.of[3]) * 0.5F - speed[1];
    return across * across + down * down;
}

INLINE void gather_own(struct gathering *run, struct planes motion, vec t, vec weight)
{
    vec moved[2];
    UNROLL for (int i = 0; i < 2; i++) moved[i] =
        (motion.of[i] + motion.of[i + 2] + (motion.of[i + 2] - motion.of[i]) * t) * (-0.5F * t);
    gather(run, moved[0], moved[1], weight);
}

/* Gathers for the pixels of a run that share one occluder, which are those whose `belief` is above
 * 0. They all take the same number of taps. */
static void gather_occluded(struct gathering *run, struct planes motion, vec4 occluder, vec belief,
                            vec streak)
{
    float longest = streak_of(occluder);
    for (int i = 0; i < VEC_FLOATS; i++)
        longest = max(longest, belief[i] > 0 ? streak[i] : 0);
    float taps = count_edge_taps(longest);
    vec apart = vec_max(square_apart(motion, speed_of(occluder)), vec_all(1e-6F));
    for (int tap = 0; tap < (int)taps; tap++) {
        float t = flow.open + (flow.close - flow.open) * ((float)tap + 0.5F) / taps;
        vec2 back = -moved_by(occluder, t);
        vec likeness =
            square_apart(motion_planes(vec2(run->x, run->y) + back), speed_of(occluder)) / apart;
        vec cover = belief * vec_clamp(OCCLUDER_COVER(vec_sqrt(likeness)), 0, 1);
        gather(run, vec_all(back[0]), vec_all(back[1]), cover);
        gather_own(run, motion, vec_all(t), vec_select(belief > 0, 1 - cover, (vec){0}));
    }
}

static unsigned expose_run(vec4 *to, int x, int y, int count, bool is_masked)
{
    struct planes motion = motion_planes(vec2(x, y));
    vec2 background = xy(READ(VERDICT, VERDICT_BACKGROUND, 0)) * flow.scale;
    vec streak = vec_sqrt(square_apart(motion, ZERO2)) * (flow.close - flow.open),
        taps = stretches_of(streak);
    struct gathering run;
    begin_gathering(&run, x, y, count, is_masked);
    for (int start = 0, end, side = CELL_SIDE * (int)flow.scale; start < count; start = end) {
        end = min_int(start + side - (x + start) % side, count);
        vec4 occluder = occluder_at(x + start, y);
        vec contrast =
            vec_sqrt(square_apart(motion, speed_of(occluder))) * exposure_reach() / IGNORED(streak);
        ivec is_occluded =
            run.takes & (VEC_INDICES >= (float)start) & (VEC_INDICES < (float)end) &
            (contrast > 1) &
            (square_apart(motion, background) < square(speed_of(occluder) - background));
        if (vec_bits(is_occluded))
            gather_occluded(&run, motion, occluder,
                            vec_select(is_occluded, vec_min(contrast - 1, vec_all(1)), (vec){0}),
                            streak);
        taps = vec_select(is_occluded, (vec){0}, taps);
    }
    vec step = (flow.close - flow.open) / vec_max(taps, vec_all(1));
    for (int tap = 0; vec_bits(run.takes & (taps > (float)tap)); tap++)
        gather_own(&run, motion, flow.open + step * ((float)tap + 0.5F),
                   vec_select(taps > (float)tap, vec_all(1), (vec){0}));
    return end_gathering(&run, to, count);
}
