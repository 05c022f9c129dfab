/* FLOW_STRETCH and FLOW_EXPOSE, block by block. A block whose pixels all move alike is one stencil.
 * Any other is done in runs of pixels, by runs.h. */
#pragma once

#include "cpu/flow/runs.h"

#define BLOCK_WIDTH 16
#define BLOCK_HEIGHT 8
/* A block's pixels move alike if no tap of theirs lies further from the middle one's than this many
 * pixels, plus this share of the streak. */
#define ALIKE_PIXELS 0.15F
#define ALIKE_SHARE 0.04F
#define ALIKE_STRETCH_SHARE \
    0.2F /* the share for FLOW_STRETCH, whose taps span little of the streak */
/* A block whose taps all lie this near to their pixels is still. */
#define STILL_PIXELS 0.1F

/* Returns how far a pixel's taps can lie from it, as a multiple of its motion. */
INLINE float tap_time(bool exposes)
{
    float time = max(fabsf(flow.open), fabsf(flow.close));
    return exposes ? time * max(time, 1) : (flow.close - flow.open) / 2;
}

/* Returns how far a pixel's taps can lie from it, in pixels, for any motion in a range. */
INLINE float tap_reach(struct range range, bool exposes)
{
    float reach = longest_vector(range, 4) * flow.scale * tap_time(exposes);
    return exposes ? reach : min(reach, LONGEST_STRETCH / 2.0F);
}

struct stencil {
    int count;
    struct rect reads; /* the pixels that it reads, relative to its own */
    ptrdiff_t offsets[4 * (int)MAX_STRETCHES];
    float weights[4 * (int)MAX_STRETCHES];
};

/* Adds a bilinear tap to a stencil, merging the pixels that it shares with the tap before. */
INLINE void add_tap(struct stencil *stencil, vec2 at, float weight)
{
    int x = floor_int(at[0]), y = floor_int(at[1]), earlier = stencil->count;
    vec2 share = at - vec2(x, y);
    stencil->reads = rect_union(stencil->reads, (struct rect){{x, x + 2}, {y, y + 2}});
    for (int i = 0; i < 4; i++) {
        ptrdiff_t offset = (y + i / 2) * inputs[ONE].stride + (ptrdiff_t)4 * (x + i % 2);
        float own = weight * (i % 2 ? share[0] : 1 - share[0]) * (i / 2 ? share[1] : 1 - share[1]);
        int n = max_int(earlier - 4, 0);
        while (n < stencil->count && stencil->offsets[n] != offset)
            n++;
        stencil->offsets[n] = offset;
        stencil->weights[n] = own + (n < stencil->count ? stencil->weights[n] : 0);
        stencil->count += n == stencil->count && own > 0;
    }
}

/* Makes the stencil of `stretch` or `expose` for a pixel with that motion. */
INLINE void make_stencil(struct stencil *stencil, vec4 motion, bool exposes)
{
    float streak = streak_of(motion),
          taps = exposes ? count_stretches(streak) : floorf(STRETCH_TAPS(stretch_span(streak)));
    vec2 displacement =
        speed_of(motion) * (stretch_span(streak) / max(norm(speed_of(motion)), 1e-6F));
    stencil->count = 0;
    stencil->reads = rect_of_size(1, 1);
    for (int i = 0; i < (int)taps; i++) {
        float share = ((float)i + 0.5F) / taps;
        add_tap(stencil,
                exposes ? -moved_by(motion, flow.open + (flow.close - flow.open) * share)
                        : displacement * (share - 0.5F),
                1 / taps);
    }
}

INLINE void apply_stencil(const struct view *to, struct rect block, const struct stencil *stencil)
{
    enum {
        SUMS = VEC_PIXELS > 2 ? 4 : 8
    };
    for (int y = block.y.start; y < block.y.end; y++) {
        for (int x = block.x.start; x < block.x.end; x += SUMS * VEC_PIXELS) {
            const float *home = (const float *)&READ(ONE, x, y);
            vec sums[SUMS] = {0};
            for (int n = 0; n < stencil->count; n++) {
                UNROLL for (ptrdiff_t i = 0; i < SUMS; i++) sums[i] +=
                    CONST_VEC(home + stencil->offsets[n] + i * VEC_FLOATS) * stencil->weights[n];
            }
            UNROLL for (ptrdiff_t i = 0; i < SUMS; i++) VEC(view_at(to, x, y) + i * VEC_FLOATS) =
                sums[i];
        }
    }
}

/* Whether an occluder matters to a block whose pixels all have that motion. */
INLINE bool is_occluded(struct rect block, vec4 motion)
{
    int side = CELL_SIDE * (int)flow.scale;
    for (int y = block.y.start / side * side; y < block.y.end; y += side) {
        for (int x = block.x.start / side * side; x < block.x.end; x += side) {
            if (occluder_strength(motion, occluder_at(x, y)) > 1)
                return true;
        }
    }
    return false;
}

/* Blurs a block with one stencil. Returns false, having done nothing, if no one stencil suits
 * it. */
INLINE bool blur_alike(const struct view *to, struct rect block, struct range range, vec4 motion,
                       bool exposes)
{
    vec4 spread = range.high - range.low;
    float apart =
        longest_vector((struct range){spread, spread}, 4) * (flow.scale / 2) * tap_time(exposes);
    if (rect_width(block) < BLOCK_WIDTH ||
        apart > ALIKE_PIXELS + (exposes ? ALIKE_SHARE : ALIKE_STRETCH_SHARE) * streak_of(motion))
        return false;
    struct stencil stencil;
    make_stencil(&stencil, motion, exposes);
    vec4 bounds = frame_bounds(),
         reads = vec4(block.x.start + stencil.reads.x.start, block.y.start + stencil.reads.y.start,
                      block.x.end + stencil.reads.x.end - 2, block.y.end + stencil.reads.y.end - 2);
    if (reads[0] < max(bounds[0], 0) || reads[1] < max(bounds[1], 0) ||
        reads[2] > min(bounds[2], (float)WIDTH_OF(ONE) - 1) ||
        reads[3] > min(bounds[3], (float)HEIGHT_OF(ONE) - 1) || has_overlay_within(reads))
        return false;
    apply_stencil(to, block, &stencil);
    return true;
}

/* Whether all of a block is overlay. */
INLINE bool is_covered(struct rect block)
{
    bool covered = true;
    for (int x = block.x.start; x < block.x.end; x += OVERLAY_SIDE) {
        vec4 bits = READ(OVERLAY, x / OVERLAY_SIDE, block.y.start / OVERLAY_SIDE);
        covered &= bits[0] + bits[1] + bits[2] + bits[3] == 4 * UINT16_MAX;
    }
    return covered;
}

static void blur_block(const struct view *to, struct rect block, bool exposes)
{
    struct range range = flow_range(block, flow.scale);
    vec4 motion = (range.low + range.high) * (flow.scale / 2);
    float reach = tap_reach(range, exposes);
    bool is_alone = !exposes || !is_occluded(block, motion);
    if ((is_alone && reach < STILL_PIXELS) || (HAS(OVERLAY) && is_covered(block))) {
        for (int y = block.y.start; y < block.y.end; y++)
            memcpy(view_at(to, block.x.start, y), &READ(ONE, block.x.start, y),
                   view_bytes(to, rect_width(block)));
        return;
    }
    if (is_alone && blur_alike(to, block, range, motion, exposes))
        return;
    bool is_masked = HAS(OVERLAY) && (!is_alone || has_overlay_near(block, reach));
    for (int y = block.y.start; y < block.y.end; y++) {
        for (int x = block.x.start; x < block.x.end; x += (int)VEC_FLOATS) {
            vec4 *row = (vec4 *)(void *)view_at(to, x, y);
            int count = min_int((int)VEC_FLOATS, block.x.end - x);
            unsigned left = (exposes ? expose_run : stretch_run)(row, x, y, count, is_masked);
            for (left &= (1U << count) - 1; left; left &= left - 1)
                row[__builtin_ctz(left)] = exposes ? expose(x + __builtin_ctz(left), y)
                                                   : stretch(x + __builtin_ctz(left), y);
        }
    }
}

static void render_streaks(const struct view *to, bool exposes)
{
    for (int y = to->rect.y.start; y < to->rect.y.end; y += BLOCK_HEIGHT) {
        for (int x = to->rect.x.start; x < to->rect.x.end; x += BLOCK_WIDTH)
            blur_block(to,
                       rect_intersection((struct rect){{x, x + BLOCK_WIDTH}, {y, y + BLOCK_HEIGHT}},
                                         to->rect),
                       exposes);
    }
}
