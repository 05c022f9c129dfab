/* Each row of the input is shifted so that the streaks run straight down. A running sum of those
 * rows is the blur, and each row of it is shifted back. Nothing is resampled vertically, and the
 * two horizontal shifts are together about as soft as the bilinear samples that define the blur. */
#include "cpu/passes/shear.h"

#include <math.h>
#include <string.h>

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
/* The rows of the input that are fetched together. They stay in the first-level cache. */
#define FETCHED_ROWS 4

/* The rows of the working memory. The sums are kept doubled and less white, so that they fill the
 * whole range of fixed point, which halves their roundings. Floats are most precise near zero, so
 * for them the row of white holds black. */
enum {
    WHITE_ROW,
    SUM_ROW,
    RING_START /* of a ring of the sheared rows that one streak touches */
};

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

/* What a tile works with. Its two tables have an entry for each row of the input, from `top`. */
struct rows {
    struct tiler *tiler;
    const struct pass *pass;
    struct shear shear;
    struct rect tile;
    struct view work, source; /* the second holds FETCHED_ROWS of the input */
    int top;
    ptrdiff_t *offsets;              /* of the row's place in the ring, in floats */
    double *variances;               /* in all, of the shifts of the rows above that one */
    float sum_weights[MAX_ROWS + 2]; /* of white, and then of each whole row of a streak */
};

static ptrdiff_t offset_of(const struct rows *rows, int y)
{
    return rows->offsets[y - rows->top];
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

/* The samples of row y of the input that the tile's streaks cross. */
static struct span crossed_samples(const struct rows *rows, int y)
{
    return samples_of(rows, max_int(y - rows->shear.last, rows->tile.y.start),
                      min_int(y - rows->shear.first, rows->tile.y.end - 1));
}

/* The pixels of row y of the input that some of its samples are made from. */
static struct span pixels_under(const struct rows *rows, int y, struct span samples)
{
    int left = (int)floor(samples.start + y * rows->shear.slope - 0.5);
    return (struct span){left, left + span_length(samples) + 2};
}

static bool fetch_rows(struct rows *rows, int top)
{
    struct rect rect = {pixels_under(rows, top, crossed_samples(rows, top)),
                        {top, min_int(top + FETCHED_ROWS, rows->tile.y.end + rows->shear.last)}};
    for (int y = top + 1; y < rect.y.end; y++)
        rect.x = span_union(rect.x, pixels_under(rows, y, crossed_samples(rows, y)));
    rows->source.rect = rect;
    return tile_render(rows->tiler, rows->pass->inputs[0], rows->pass->edge, &rows->source);
}

static void shear_row(const struct rows *rows, int y)
{
    const struct kernels *kernels = rows->tiler->kernels;
    struct span samples = crossed_samples(rows, y);
    int left = pixels_under(rows, y, samples).start;
    const ptrdiff_t offsets[] = {0, kernels->pitch, (ptrdiff_t)2 * kernels->pitch};
    float weights[3];
    double *variance = &rows->variances[y - rows->top];
    variance[1] = *variance + interpolate(weights, samples.start + y * rows->shear.slope - left - 1,
                                          rows->shear.variance - HALFWAY_VARIANCE);
    kernels->weigh(view_at(&rows->work, samples.start, 0) + offset_of(rows, y),
                   view_at(&rows->source, left, y), offsets, weights, 3, span_length(samples),
                   false);
}

/* Sums the whole rows of row y's streaks afresh, for some samples. */
static void start_sums(const struct rows *rows, int y, struct span samples)
{
    if (samples.start >= samples.end)
        return;
    int count = rows->shear.last - rows->shear.first;
    ptrdiff_t offsets[COUNT_OF(rows->sum_weights)];
    memcpy(offsets, &rows->offsets[y + rows->shear.first - rows->top],
           (size_t)count * sizeof *offsets);
    offsets[0] = WHITE_ROW * rows->work.stride;
    rows->tiler->kernels->weigh(view_at(&rows->work, samples.start, SUM_ROW),
                                view_at(&rows->work, samples.start, 0), offsets, rows->sum_weights,
                                count, span_length(samples), false);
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
    float *top = view_at(&rows->work, both.start, 0),
          *sums = view_at(&rows->work, both.start, SUM_ROW);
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
    const double *variances = &rows->variances[y + shear->first - rows->top];
    int crossed = shear->last - shear->first + 1;
    double spent = (variances[crossed] - variances[0]) / crossed, start = start_of(rows, y);
    int middle = samples_of(rows, y, y).start + 1;
    ptrdiff_t pitch = kernels->pitch, sums = SUM_ROW * rows->work.stride,
              before = start < middle ? -pitch : 0,
              first = offset_of(rows, y + shear->first) + before,
              last = offset_of(rows, y + shear->last) + before;
    const ptrdiff_t offsets[] = {sums - pitch,  sums, sums + pitch, first,
                                 first + pitch, last, last + pitch, WHITE_ROW * rows->work.stride};
    float right = (float)(start - floor(start));
    float weights[] = {[3] = shear->first_weight * (1 - right),
                       shear->first_weight * right,
                       shear->last_weight * (1 - right),
                       shear->last_weight * right,
                       0.5F};
    interpolate(weights, start - middle, shear->variance - spent);
    for (int i = 0; i < 3; i++)
        weights[i] /= 2;
    kernels->weigh(to, view_at(&rows->work, middle, 0), offsets, weights, COUNT_OF(weights),
                   rect_width(rows->tile), false);
}

static bool open_rows(struct rows *rows)
{
    struct tiler *tiler = rows->tiler;
    struct span samples = samples_of(rows, rows->tile.y.start, rows->tile.y.end - 1);
    int ring = rows->shear.last - rows->shear.first + 1, count = rect_height(rows->tile) + ring;
    int slant = (int)ceil(FETCHED_ROWS * MAX_SLOPE);
    rows->top = rows->tile.y.start + rows->shear.first;
    rows->offsets = tile_allocate(tiler, (size_t)count * sizeof *rows->offsets);
    rows->variances = tile_allocate(tiler, (size_t)count * sizeof *rows->variances);
    if (!rows->offsets || !rows->variances ||
        !tile_allocate_view(tiler, (struct rect){samples, {0, RING_START + ring}}, &rows->work) ||
        !tile_allocate_view(tiler, rect_of_size(span_length(samples) + 2 + slant, FETCHED_ROWS),
                            &rows->source))
        return false;
    rows->variances[0] = 0;
    for (int i = 0; i < count; i++)
        rows->offsets[i] = (RING_START + i % ring) * rows->work.stride;
    for (int i = 0; i < COUNT_OF(rows->sum_weights); i++)
        rows->sum_weights[i] = i ? 2 * rows->shear.weight : -1;
    float white = tile_is_fixed(tiler) ? 1 : 0;
    for (int x = samples.start; x < samples.end; x++)
        view_write(&rows->work, x, WHITE_ROW, (vec4){white, white, white, white});
    return true;
}

bool render_sheared(struct tiler *tiler, const struct pass *line, const struct view *to)
{
    struct rows rows = {tiler, line, measure(line), .tile = to->rect};
    if (!open_rows(&rows))
        return false;
    for (int entering = rows.top; entering < to->rect.y.end + rows.shear.last; entering++) {
        if ((entering - rows.top) % FETCHED_ROWS == 0 && !fetch_rows(&rows, entering))
            return false;
        shear_row(&rows, entering);
        int y = entering - rows.shear.last;
        if (y < to->rect.y.start)
            continue;
        struct view band = view_band(to, y, 1);
        advance_sums(&rows, y);
        shift_back(&rows, y, band.pixels);
        tile_drain(tiler, &band);
    }
    return true;
}
