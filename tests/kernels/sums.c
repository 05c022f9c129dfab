/* Checks of the kernels that weigh and add pixels. Each input is exactly as large as the kernel's
 * callers make it. */
#include "kernels/trial.h"

#include <math.h>

#define MAX_TERMS 24
#define ROWS 3

static ptrdiff_t floats_in(const struct trial *trial, int pixels)
{
    return (ptrdiff_t)trial->kernels->pitch * pixels;
}

/* What a sum is added to has to leave it room in fixed point. */
static float total_for(bool add)
{
    return add ? 0.1F : 1;
}

/* `step` is the input pixels to two outputs. */
static bool check_stencil(struct trial *trial, int step)
{
    const struct kernels *kernels = trial->kernels;
    int terms = 1 + trial_below(trial, MAX_TERMS), count = trial->width;
    bool add = trial_below(trial, 2);
    ptrdiff_t offsets[MAX_TERMS];
    float even[MAX_TERMS], odd[MAX_TERMS];
    trial_weights(trial, even, terms, total_for(add));
    trial_weights(trial, odd, terms, total_for(add));
    /* Sharpening and the shear have negative weights, and sums below zero. */
    if (trial_below(trial, 2)) {
        even[0] = -even[0];
        odd[0] = -odd[0];
    }
    int furthest = 0;
    for (int i = 0; i < terms; i++) {
        int offset = trial_below(trial, 40);
        furthest = max_int(furthest, offset);
        offsets[i] = floats_in(trial, offset);
    }
    float *from = trial_pixels(trial, furthest + (count - 1) * step / 2 + 1),
          *to = trial_pixels(trial, count);
    if (step == 1)
        CALL(trial, kernels->weigh_doubling(to, from, offsets, even, odd, terms, count, add));
    else
        CALL(trial, (step == 2 ? kernels->weigh : kernels->weigh_halving)(to, from, offsets, even,
                                                                          terms, count, add));
    return true;
}

static bool weigh_doubling(struct trial *trial)
{
    return check_stencil(trial, 1);
}

static bool weigh(struct trial *trial)
{
    return check_stencil(trial, 2);
}

static bool weigh_halving(struct trial *trial)
{
    return check_stencil(trial, 4);
}

static int held_weights(struct trial *trial, float weights[MAX_TERMS], float total)
{
    int terms = 1 + trial_below(trial, MAX_TERMS);
    trial_weights(trial, weights, terms, total);
    trial->kernels->hold_weights(weights, weights, terms);
    return terms;
}

static bool convolve_along(struct trial *trial)
{
    float weights[MAX_TERMS];
    int terms = held_weights(trial, weights, 1);
    float *from = trial_pixels(trial, trial->width + terms - 1),
          *to = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->convolve_along(to, from, weights, terms, trial->width));
    return true;
}

/* Tables differ in the rows that they take at once, so each goes through the same rows in bands. */
static void convolve_bands(const struct trial *trial, float *to, const float *from,
                           ptrdiff_t stride, const struct columns *columns, int height, bool down)
{
    const struct kernels *kernels = trial->kernels;
    for (int y = 0; y < height; y += kernels->convolved_rows) {
        int rows = min_int(kernels->convolved_rows, height - y);
        float *band = to + floats_in(trial, y * trial->width);
        if (down)
            kernels->convolve_down(band, floats_in(trial, trial->width), from + y * stride, stride,
                                   columns->list->weights, columns->list->terms, trial->width,
                                   rows);
        else
            kernels->convolve_columns(band, floats_in(trial, trial->width), from + y * stride,
                                      stride, columns, trial->width, rows);
    }
}

static bool check_columns(struct trial *trial, int count, bool down)
{
    float weights[ROWS][MAX_TERMS];
    struct column list[ROWS];
    int height = 1 + trial_below(trial, 24), stride = trial->width + count - 1, tallest = 0;
    for (int i = 0; i < count; i++) {
        list[i] = (struct column){floats_in(trial, i), weights[i],
                                  held_weights(trial, weights[i], 1.0F / (float)count)};
        tallest = max_int(tallest, list[i].terms);
    }
    float *from = trial_pixels(trial, (height + tallest - 1) * stride),
          *to = trial_pixels(trial, height * trial->width);
    const struct columns columns = {list, count, 1};
    CALL(trial, convolve_bands(trial, to, from, floats_in(trial, stride), &columns, height, down));
    trial->pixels = height * trial->width;
    return true;
}

static bool convolve_down(struct trial *trial)
{
    return check_columns(trial, 1, true);
}

static bool convolve_columns(struct trial *trial)
{
    return check_columns(trial, 1 + trial_below(trial, ROWS), false);
}

static bool filter_down(struct trial *trial)
{
    struct span windows[ROWS], inputs = {0, 0}, outputs = {0, ROWS};
    float weights[ROWS][MAX_TERMS];
    for (int y = 0; y < ROWS; y++) {
        windows[y] = (struct span){y, y + 1 + trial_below(trial, MAX_TERMS)};
        trial_weights(trial, weights[y], span_length(windows[y]), 1);
        inputs.end = max_int(inputs.end, windows[y].end);
    }
    const struct filter_axis axis = {outputs, .stride = MAX_TERMS, .windows = windows,
                                     .weights = *weights};
    ptrdiff_t stride = floats_in(trial, trial->width);
    float *from = trial_pixels(trial, inputs.end * trial->width),
          *to = trial_pixels(trial, ROWS * trial->width);
    CALL(trial, trial->kernels->filter_down(to, stride, from, stride, inputs, &axis, outputs,
                                            trial->width));
    trial->pixels = ROWS * trial->width;
    return true;
}

static bool box_row(struct trial *trial)
{
    if (trial->is_fixed)
        return false;
    int whole = 1 + 2 * trial_below(trial, 20);
    float cover = trial_below(trial, 2) ? trial_between(trial, 0, 1) : 0,
          each = 1 / ((float)whole + 2 * cover);
    const struct box_run run = {whole, each * (1 - cover), each * cover};
    float *from = trial_pixels(trial, trial->width + whole + 1),
          *to = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->box_row(to, from, &run, trial->width));
    return true;
}

static bool slide(struct trial *trial)
{
    float *rows[4], weight = trial_between(trial, 0, 0.1);
    for (int i = 0; i < 4; i++)
        rows[i] = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->slide(rows[0], rows[1], rows[2], rows[3], weight, trial->width));
    return true;
}

static bool transpose(struct trial *trial)
{
    int width = trial->width, height = 1 + trial_below(trial, 20);
    float *from = trial_pixels(trial, width * height), *to = trial_pixels(trial, width * height);
    CALL(trial, trial->kernels->transpose(to, floats_in(trial, width), from,
                                          floats_in(trial, height), width, height));
    trial->pixels = width * height;
    return true;
}

static bool refract(struct trial *trial)
{
    struct refracted_row rows[MAX_TERMS];
    struct refraction how = {rows, .row_count = 1 + trial_below(trial, MAX_TERMS)};
    how.shine = trial_between(trial, 0, 1);
    how.is_bright = trial_below(trial, 2);
    for (int c = 0; c < 4; c++) {
        float weights[MAX_TERMS];
        trial_weights(trial, weights, how.row_count, 1);
        for (int i = 0; i < how.row_count; i++) {
            rows[i].offset = floats_in(trial, i);
            rows[i].weights[c] = weights[i];
        }
    }
    float *from = trial_pixels(trial, trial->width + how.row_count - 1),
          *to = trial_pixels(trial, trial->width);
    CALL(trial, trial->kernels->refract(to, from, &how, trial->width));
    return true;
}

static bool sample_scaled(struct trial *trial)
{
    if (trial->is_fixed)
        return false;
    struct scaled_tap taps[ROWS];
    int count = 1 + trial_below(trial, ROWS),
        width = trial->width = min_int(trial->width, SAMPLE_RUN);
    bool add = trial_below(trial, 2);
    float *from = trial_pixels(trial, 2 * SAMPLE_RUN), *to = trial_pixels(trial, width);
    for (struct scaled_tap *tap = taps; tap < taps + count; tap++) {
        *tap = (struct scaled_tap){.top = from,
                                   .bottom = from + floats_in(trial, SAMPLE_RUN),
                                   .top_weight = trial_between(trial, 0, 0.2)};
        tap->bottom_weight = trial_between(trial, 0, 0.2);
        for (int x = 0; x < width; x++) {
            tap->offsets[x] = (int32_t)floats_in(trial, trial_below(trial, SAMPLE_RUN - 1));
            tap->fractions[x] = trial_between(trial, 0, 1);
        }
    }
    CALL(trial, trial->kernels->sample_scaled(to, taps, count, width, add));
    return true;
}

/* `drift` bounds how far a step may be from one pixel to the right. */
static bool check_warp(struct trial *trial, bool glides, double drift)
{
    int width = trial->width = min_int(trial->width, SAMPLE_RUN), reach = (int)(drift * width) + 1,
        stride = width + 2 * reach + 2;
    bool add = trial_below(trial, 2);
    struct warped_tap tap = {.weight = total_for(add)};
    tap.x = trial_between(trial, reach, reach + 1);
    tap.y = trial_between(trial, reach, reach + 1);
    tap.step_x = trial_between(trial, 1 - drift, 1 + drift);
    tap.step_y = trial_between(trial, -drift, drift);
    float *from = trial_pixels(trial, (2 * reach + 2) * stride), *to = trial_pixels(trial, width);
    CALL(trial, (glides ? trial->kernels->sample_gliding : trial->kernels->sample_warped)(
                    to, from, floats_in(trial, stride), &tap, width, add));
    return true;
}

static bool sample_warped(struct trial *trial)
{
    return check_warp(trial, false, 0.2);
}

static bool sample_gliding(struct trial *trial)
{
    return check_warp(trial, true, 0.03);
}

/* Fills a tap that starts `reach` pixels into the input, along both axes. */
static void draw_stretch(struct trial *trial, struct stretched_tap *tap, int rows, int reach,
                         bool turns)
{
    const double max_drift = 0.12, max_lean = 0.08;
    tap->still = trial_below(trial, 5) == 0;
    tap->x = tap->still ? (float)reach : trial_between(trial, reach, reach + 1);
    tap->y = tap->still ? (float)reach : trial_between(trial, reach, reach + 1);
    tap->drift = tap->still ? 0 : trial_between(trial, -max_drift, max_drift);
    tap->drift_y = tap->still ? 0 : trial_between(trial, -max_drift, max_drift);
    tap->lean = tap->still ? 0 : trial_between(trial, -max_lean, max_lean);
    tap->terms = rows > 1 ? 2 + trial_below(trial, 2) : 2;
    for (int row = 0; !turns && row < rows; row++) {
        float weights[3] = {0};
        trial_weights(trial, weights, tap->terms, tap->weight);
        for (int i = 0; i < 3; i++)
            tap->weights[i * STRETCHED_ROWS + row] = weights[i];
    }
}

static bool check_stretch(struct trial *trial, bool turns)
{
    const int heights[] = {1, TURNED_BLOCK, turns ? TURNED_BLOCK : STRETCHED_ROWS};
    struct stretched_tap taps[ROWS];
    int width = trial->width = min_int(trial->width, 2 * SAMPLE_RUN),
        rows = heights[trial_below(trial, 3)], reach = width / 8 + 3,
        stride = width + 2 * reach + 2;
    struct stretching job = {.to_stride = floats_in(trial, width),
                             .taps = taps,
                             .stride = floats_in(trial, stride),
                             .tap_count = 1 + trial_below(trial, ROWS),
                             .turns = turns};
    job.add = trial_below(trial, 2);
    float *from = trial_pixels(trial, (rows + 2 * reach + 2) * stride);
    job.to = trial_pixels(trial, rows * width);
    for (int i = 0; i < job.tap_count; i++) {
        taps[i] = (struct stretched_tap){.top = from,
                                         .weight = total_for(job.add) / (float)job.tap_count};
        draw_stretch(trial, &taps[i], rows, reach, turns);
    }
    CALL(trial, trial->kernels->sample_stretched(&job, width, rows));
    trial->pixels = rows * width;
    return true;
}

static bool sample_stretched(struct trial *trial)
{
    return check_stretch(trial, false);
}

static bool sample_turned(struct trial *trial)
{
    return check_stretch(trial, true);
}

/* A float that holds a position some hundreds of pixels along is off by about this much. */
#define POSITION 1e-4

const struct check sum_checks[] = {
    {"weigh", weigh},
    {"weigh_halving", weigh_halving},
    {"weigh_doubling", weigh_doubling},
    {"convolve_along", convolve_along},
    {"convolve_down", convolve_down},
    {"convolve_columns", convolve_columns},
    {"filter_down", filter_down},
    {"box_row", box_row},
    {"slide", slide},
    {"transpose", transpose},
    {"refract", refract},
    {"sample_scaled", sample_scaled},
    {"sample_warped", sample_warped, POSITION},
    {"sample_gliding", sample_gliding, POSITION},
    {"sample_stretched", sample_stretched, POSITION},
    {"sample_stretched, turning", sample_turned, POSITION},
    {0},
};
