/* Bilinear samples under taps that stretch the picture slightly.
 *
 * A block of a few rows and one vector's width stays in registers through all the taps. Each source
 * row is interpolated along x once, and serves the two or three rows of the block that it lies
 * between. */
#pragma once

#include "cpu/kernels/kernels.h"
#include "cpu/kernels/strip.h"

/* In floats: how far ahead a turning tap asks for its rows. It changes rows as it goes, so the
 * processor sees no pattern to follow. */
#define TURNED_AHEAD 32

/* Shares `whole` among two or three neighbours. The first one's share is `first`, and where that
 * is below 0, the third has as much. */
INLINE void tent(strip weights[3], strip first, strip whole, int terms)
{
    weights[0] = terms == 3 ? strip_positive(first) : first;
    weights[2] = weights[0] - first;
    weights[1] = terms == 3 ? whole - weights[0] - weights[2] : whole - first;
}

/* The weights of a block's rows: the same for all its pixels, or if it turns, a tent for each. */
struct stretched_rows {
    const float *even;
    strip first, step, whole;
};

/* How a strip is interpolated along x. Eight pixels may drift by more than one, and so they pick
 * their own two, where fewer share three columns. */
struct across {
    strip weights[3];
    ivec picks;
    int reads;
};

/* Where a tap reads for each of a few blocks in a row. All its weights are as a strip holds them.
 */
struct stretched_columns {
    strip ramp_x, ramp_y; /* by how much each pixel of a strip has less weight than the first */
    int32_t offsets[VEC_FLOATS]; /* in floats */
    float firsts[VEC_FLOATS];    /* the first pixel's weight of the one at that offset */
    unsigned wide, tall;         /* a bit for each block that drifts past two columns, or rows */
    /* If the tap turns, the same weight for rows. If not, the weights of each row. */
    float rows[3 * STRETCHED_ROWS];
    float weight, step; /* the tap's own, and the change of `rows` from one row to the next */
#if STRIP_PIXELS == WIDEST_STRIP
    float exact_firsts[VEC_FLOATS], drift;
#endif
};

INLINE vec pixel_numbers(void)
{
    static const float numbers[] = {0, 1, 2, 3, 4, 5, 6, 7};
    return strip_spread(numbers);
}

INLINE struct across prepare_across(const struct stretched_columns *columns, int block, bool wide,
                                    int pixels)
{
    struct across across = {.reads = pixels};
#if STRIP_PIXELS == WIDEST_STRIP
    if (wide) {
        vec first = columns->exact_firsts[block] - columns->drift * pixel_numbers();
        ivec past = vec_floor(1 - first);
        across.picks = past + (TO_INTS(VEC_INDICES) >> 1);
        across.reads = across.picks[2 * pixels - 1] + 2;
        tent(across.weights, strip_weights(first + TO_FLOATS(past)), strip_weight(1), 2);
        return across;
    }
#endif
    tent(across.weights,
         strip_weight_difference(strip_held(&columns->firsts[block]), columns->ramp_x),
         strip_weight(1), 2 + wide);
    return across;
}

INLINE strip sample_across(const struct across *across, const float *from, bool wide, int pixels)
{
#if STRIP_PIXELS == WIDEST_STRIP
    if (wide)
        return strip_times(across->weights[0], shorts_pick(from, across->reads, across->picks)) +
               strip_times(across->weights[1], shorts_pick(from, across->reads, across->picks + 1));
#endif
    strip sum = strip_times(across->weights[0], strip_load(from, pixels));
    UNROLL for (int i = 1; i < 2 + wide; i++) sum +=
        strip_times(across->weights[i], strip_load(from + i * PITCH, pixels));
    return sum;
}

INLINE void stretch_tap(strip sums[], struct stretched_rows down, bool turns, const float *from,
                        ptrdiff_t stride, const struct stretched_columns *columns, int block,
                        bool wide, int terms, int rows, int pixels)
{
    /* Or the compiler does the loads that the variants share first, and runs out of registers. */
    __asm__ volatile("" : "+r"(from), "+r"(down.even));
    struct across across = prepare_across(columns, block, wide, pixels);
    strip lines[3];
    UNROLL
    for (int line = 0; line < rows + terms - 1; line++, from += stride) {
        if (turns)
            __builtin_prefetch(from + TURNED_AHEAD);
        lines[line % 3] = sample_across(&across, from, wide, pixels);
        int row = line - (terms - 1);
        if (row < 0)
            continue;
        strip weights[3];
        tent(weights, down.first, down.whole, terms);
        down.first += down.step;
        UNROLL
        for (int i = 0; i < terms; i++)
            sums[row] +=
                strip_times(turns ? weights[i] : strip_held(&down.even[i * STRETCHED_ROWS + row]),
                            lines[(row + i) % 3]);
    }
}

INLINE void locate_columns(struct stretched_columns *to, const struct stretched_tap *tap, vec x)
{
    vec start = tap->x + x * tap->drift;
    float change = (STRIP_PIXELS - 1) * tap->drift;
    vec least = start + (change < 0 ? change : 0);
    vec column = TO_FLOATS(vec_floor(STRIP_PIXELS == WIDEST_STRIP ? start : least));
    *(ivec *)to->offsets = (int32_t)PITCH * TO_INTS(x + column);
    VEC(to->firsts) = (vec)strip_weights(1 - (start - column));
#if STRIP_PIXELS == WIDEST_STRIP
    VEC(to->exact_firsts) = 1 - (start - column);
    to->drift = tap->drift;
#endif
    to->wide = vec_bits((least < column) | (least - column + fabsf(change) > 1));
}

INLINE void locate_rows(struct stretched_columns *to, const struct stretched_tap *tap, vec x,
                        ptrdiff_t stride, int rows)
{
    vec start = tap->y + x * tap->lean;
    float down = (float)(rows - 1) * tap->drift_y, along = (STRIP_PIXELS - 1) * tap->lean;
    vec least = start + ((down < 0 ? down : 0) + (along < 0 ? along : 0));
    ivec top = vec_floor(least);
    *(ivec *)to->offsets += top * (int32_t)stride;
    to->tall = vec_bits(least - TO_FLOATS(top) + (fabsf(down) + fabsf(along)) > 1);
    VEC(to->rows) = (vec)strip_weights(tap->weight * (1 - (start - TO_FLOATS(top))));
}

INLINE void stretch_block(const struct stretching *job, const struct stretched_columns *columns,
                          int block, int x, int rows, int pixels, bool turns)
{
    strip sums[STRETCHED_ROWS] = {0};
    for (const struct stretched_tap *tap = job->taps; tap < job->taps + job->tap_count;
         tap++, columns++) {
        const float *from = tap->top + columns->offsets[block];
        if (tap->still) {
            UNROLL for (int row = 0; row < rows; row++) sums[row] += strip_times(
                strip_held(&columns->weight), strip_load(from + row * job->stride, pixels));
            continue;
        }
        struct stretched_rows down = {.even = columns->rows};
        if (turns) {
            down.first =
                strip_weight_difference(strip_held(&columns->rows[block]), columns->ramp_y);
            down.step = strip_held(&columns->step);
            down.whole = strip_held(&columns->weight);
        }
        bool wide = STRIP_PIXELS > 1 && columns->wide >> block & 1;
        bool tall = turns ? columns->tall >> block & 1 : rows > 1 && tap->terms == 3;
        if (!wide && !tall)
            stretch_tap(sums, down, turns, from, job->stride, columns, block, false, 2, rows,
                        pixels);
        else if (!wide)
            stretch_tap(sums, down, turns, from, job->stride, columns, block, false, 3, rows,
                        pixels);
        else if (!tall)
            stretch_tap(sums, down, turns, from, job->stride, columns, block, true, 2, rows,
                        pixels);
        else
            stretch_tap(sums, down, turns, from, job->stride, columns, block, true, 3, rows,
                        pixels);
    }
    UNROLL
    for (int row = 0; row < rows; row++)
        strip_put(job->to + row * job->to_stride + PITCH * x, sums[row], pixels, job->add);
}

INLINE void stretch_rows(const struct stretching *job, int count, int rows, bool turns)
{
    struct stretched_columns columns[STRETCHED_TAPS];
    for (int i = 0; i < job->tap_count; i++) {
        const struct stretched_tap *tap = &job->taps[i];
        columns[i].ramp_x = strip_weights(tap->drift * pixel_numbers());
        hold_weights(&columns[i].weight, &tap->weight, 1);
        if (turns) {
            columns[i].ramp_y = strip_weights(tap->weight * tap->lean * pixel_numbers());
            hold_weights(&columns[i].step, &(float){-tap->weight * tap->drift_y}, 1);
        } else {
            hold_weights(columns[i].rows, tap->weights, 3 * STRETCHED_ROWS);
        }
    }
    for (int x = 0; x < count; x += STRIP_PIXELS) {
        int block = x / STRIP_PIXELS % (int)VEC_FLOATS;
        vec starts = (float)x + STRIP_PIXELS * VEC_INDICES;
        for (int i = 0; block == 0 && i < job->tap_count; i++) {
            locate_columns(&columns[i], &job->taps[i], starts);
            if (turns)
                locate_rows(&columns[i], &job->taps[i], starts, job->stride, rows);
        }
        if (x + STRIP_PIXELS <= count)
            stretch_block(job, columns, block, x, rows, STRIP_PIXELS, turns);
        else
            stretch_block(job, columns, block, x, rows, count - x, turns);
    }
}

static void sample_stretched(const struct stretching *job, int count, int rows)
{
    if (job->turns && rows == TURNED_BLOCK)
        stretch_rows(job, count, TURNED_BLOCK, true);
    else if (job->turns)
        stretch_rows(job, count, 1, true);
    else if (rows == STRETCHED_ROWS)
        stretch_rows(job, count, STRETCHED_ROWS, false);
    else if (rows == TURNED_BLOCK)
        stretch_rows(job, count, TURNED_BLOCK, false);
    else
        stretch_rows(job, count, 1, false);
}
