/* Each row of the input is shifted so that the streaks run straight down. A running sum of those
 * rows is the blur, and each row of it is shifted back. Nothing is resampled vertically, and the
 * two horizontal shifts are together about as soft as the bilinear samples that define the blur. */
#include "cpu/passes/shear.h"

#include <math.h>

/* The rows that a streak crosses. With fewer, its rounded ends would show, and with more, its sum
 * would not keep its precision in fixed point. */
#define MIN_ROWS 12
#define MAX_ROWS 40
/* An end is rounded over as many pixels as the slope, so a shallower streak needs more rows. */
#define MIN_ROWS_PER_SLOPE 10
/* In pixels across for each row down. A shallower streak has ends that are rounded too far. */
#define MAX_SLOPE 1.8
/* Below this slope the definition is sharper along a row than two shifts can be. */
#define MIN_SLOPE 0.85
/* The variance of the softest shift by linear interpolation, in square pixels. */
#define HALFWAY_VARIANCE 0.25
/* The weights of the shift there, and of the shift back with its two ends. */
#define SHIFT_TERMS 11
/* The rows that one streak touches, and the one that it has just left. */
#define RING_ROWS (MAX_ROWS + 3)
/* Two more rows follow those. The sums are kept doubled and less white, so that they fill the whole
 * range of fixed point, which halves their roundings. Floats are most precise near zero, so for
 * them the row of white holds black. */
#define SUM_ROW RING_ROWS
#define WHITE_ROW (RING_ROWS + 1)

struct shear {
    double slope;    /* pixels to the right for each row down */
    int first, last; /* the rows that it enters and leaves, counted from its pixel */
    float weight, first_weight, last_weight; /* of a row between those two, and of each of them */
    double variance;                         /* that the definition has along a row */
};

static struct shear measure(const struct pass *line)
{
    struct point shift = line->line.shift;
    double top = fmin(line->line.from * shift.y, line->line.to * shift.y),
           rows = fabs(shift.y) * (line->line.to - line->line.from), slope = shift.x / shift.y;
    int first = (int)floor(top + 0.5), last = (int)floor(top + rows + 0.5);
    /* Fixed point holds this weight exactly, so that its rounding is not multiplied by the rows.
     * The two ends share what is left. */
    double weight = floor(2 * INT16_MAX / rows) / (2 * INT16_MAX),
           rest = 1 - (last - first - 1) * weight, first_cover = first + 0.5 - top,
           last_cover = top + rows + 0.5 - last,
           first_weight = rest * first_cover / (first_cover + last_cover);
    return (struct shear){slope,
                          first,
                          last,
                          (float)weight,
                          (float)first_weight,
                          (float)(rest - first_weight),
                          (1 + slope * slope) / 6};
}

bool line_suits_shear(const struct pass *line)
{
    double share = line->line.to - line->line.from, rows = fabs(line->line.shift.y) * share,
           across = fabs(line->line.shift.x) * share;
    return rows >= MIN_ROWS && rows * rows >= MIN_ROWS_PER_SLOPE * across && rows <= MAX_ROWS &&
           across <= MAX_SLOPE * rows && across >= MIN_SLOPE * rows;
}

int shear_roundings(const struct pass *line)
{
    struct shear shear = measure(line);
    /* Weights that stay the same along a row count double, and those of the sums are halved again.
     */
    return shear.last - shear.first - 1 + 2 * SHIFT_TERMS;
}

/* Weights of three neighbouring samples, none negative, whose mean lies `shift` from the middle
 * one. Their variance is the wanted one, or else the least that is possible, and is returned. */
static double interpolate(float weights[3], double shift, double variance)
{
    double square = shift * shift;
    variance = fmin(fmax(variance, fabs(shift) - square), 1 - square);
    weights[0] = (float)((variance + square - shift) / 2);
    weights[1] = (float)(1 - variance - square);
    weights[2] = (float)((variance + square + shift) / 2);
    return variance;
}

/* The sheared rows that the current streaks cross, and after them the sum of the whole ones. */
struct rows {
    struct tiler *tiler;
    const struct pass *pass;
    struct shear shear;
    struct rect tile;
    struct view ring, source; /* the second has room for one row of the input */
    double variances[RING_ROWS];
};

static int slot_of(int y)
{
    return (y % RING_ROWS + RING_ROWS) % RING_ROWS;
}

static ptrdiff_t offset_of(const struct rows *rows, int y)
{
    return slot_of(y) * rows->ring.stride;
}

/* Where row y of the tile starts in the sheared rows. */
static double start_of(const struct rows *rows, int y)
{
    return rows->tile.x.start - y * rows->shear.slope;
}

/* The samples that some rows of the tile read. */
static struct span samples_of(const struct rows *rows, int top, int bottom)
{
    int a = (int)floor(start_of(rows, top) + 0.5), b = (int)floor(start_of(rows, bottom) + 0.5);
    return (struct span){min_int(a, b) - 1, max_int(a, b) + rect_width(rows->tile) + 1};
}

static bool shear_row(struct rows *rows, int y)
{
    const struct shear *shear = &rows->shear;
    const struct kernels *kernels = rows->tiler->kernels;
    struct span samples = samples_of(rows, max_int(y - shear->last, rows->tile.y.start),
                                     min_int(y - shear->first, rows->tile.y.end - 1));
    double at = samples.start + y * shear->slope;
    int left = (int)floor(at - 0.5), count = span_length(samples);
    rows->source.rect = (struct rect){{left, left + count + 2}, {y, y + 1}};
    if (!tile_render(rows->tiler, rows->pass->inputs[0], rows->pass->edge, &rows->source))
        return false;
    const ptrdiff_t offsets[] = {0, kernels->pitch, (ptrdiff_t)2 * kernels->pitch};
    float weights[3];
    rows->variances[slot_of(y)] =
        interpolate(weights, at - left - 1, shear->variance - HALFWAY_VARIANCE);
    kernels->weigh(view_at(&rows->ring, samples.start, slot_of(y)), rows->source.pixels, offsets,
                   weights, 3, count, false);
    return true;
}

/* Sums the whole rows of row y's streaks afresh, for some samples. */
static void start_sums(const struct rows *rows, int y, struct span samples)
{
    ptrdiff_t offsets[RING_ROWS] = {WHITE_ROW * rows->ring.stride};
    float weights[RING_ROWS] = {-1};
    int count = rows->shear.last - rows->shear.first;
    for (int i = 1; i < count; i++) {
        offsets[i] = offset_of(rows, y + rows->shear.first + i);
        weights[i] = 2 * rows->shear.weight;
    }
    if (samples.start < samples.end)
        rows->tiler->kernels->weigh(view_at(&rows->ring, samples.start, SUM_ROW),
                                    view_at(&rows->ring, samples.start, 0), offsets, weights, count,
                                    span_length(samples), false);
}

/* Moves the sums down to row y. Those that the row above did not need are started. */
static void advance_sums(const struct rows *rows, int y)
{
    struct span wanted = samples_of(rows, y, y), above = samples_of(rows, y - 1, y - 1),
                both = {max_int(wanted.start, above.start), min_int(wanted.end, above.end)};
    if (y == rows->tile.y.start || both.start >= both.end) {
        start_sums(rows, y, wanted);
        return;
    }
    float *top = view_at(&rows->ring, both.start, 0),
          *sums = view_at(&rows->ring, both.start, SUM_ROW);
    rows->tiler->kernels->slide(sums, sums, top + offset_of(rows, y + rows->shear.last - 1),
                                top + offset_of(rows, y + rows->shear.first),
                                2 * rows->shear.weight, span_length(both));
    start_sums(rows, y, (struct span){wanted.start, both.start});
    start_sums(rows, y, (struct span){both.end, wanted.end});
}

/* Writes row y from the sums, and from the two rows that its streaks cross only in part. */
static void shift_back(const struct rows *rows, int y, float *to)
{
    const struct shear *shear = &rows->shear;
    const struct kernels *kernels = rows->tiler->kernels;
    double spent = 0, start = start_of(rows, y);
    for (int k = shear->first; k <= shear->last; k++)
        spent += rows->variances[slot_of(y + k)] / (shear->last - shear->first + 1);
    int middle = samples_of(rows, y, y).start + 1;
    ptrdiff_t pitch = kernels->pitch, sums = SUM_ROW * rows->ring.stride,
              before = start < middle ? -pitch : 0,
              first = offset_of(rows, y + shear->first) + before,
              last = offset_of(rows, y + shear->last) + before;
    const ptrdiff_t offsets[] = {sums - pitch,  sums, sums + pitch, first,
                                 first + pitch, last, last + pitch, WHITE_ROW * rows->ring.stride};
    float right = (float)(start - floor(start));
    float weights[] = {[3] = shear->first_weight * (1 - right),
                       shear->first_weight * right,
                       shear->last_weight * (1 - right),
                       shear->last_weight * right,
                       0.5F};
    interpolate(weights, start - middle, shear->variance - spent);
    for (int i = 0; i < 3; i++)
        weights[i] /= 2;
    kernels->weigh(to, view_at(&rows->ring, middle, 0), offsets, weights, COUNT_OF(weights),
                   rect_width(rows->tile), false);
}

bool render_sheared(struct tiler *tiler, const struct pass *line, const struct view *to)
{
    struct rows rows = {tiler, line, measure(line), .tile = to->rect};
    struct span samples = samples_of(&rows, to->rect.y.start, to->rect.y.end - 1);
    if (!tile_allocate_view(tiler, (struct rect){samples, {0, WHITE_ROW + 1}}, &rows.ring) ||
        !tile_allocate_view(tiler, rect_of_size(span_length(samples) + 2, 1), &rows.source))
        return false;
    float white = tile_is_fixed(tiler) ? 1 : 0;
    for (int x = samples.start; x < samples.end; x++)
        view_write(&rows.ring, x, WHITE_ROW, (vec4){white, white, white, white});
    for (int y = to->rect.y.start + rows.shear.first - rows.shear.last; y < to->rect.y.end; y++) {
        if (!shear_row(&rows, y + rows.shear.last))
            return false;
        if (y < to->rect.y.start)
            continue;
        struct view band = view_band(to, y, 1);
        advance_sums(&rows, y);
        shift_back(&rows, y, band.pixels);
        tile_drain(tiler, &band);
    }
    return true;
}
