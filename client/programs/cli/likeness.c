/* The appearance model: a template of cells, and histograms of colour. */
#include "cli/likeness.h"

#include <math.h>
#include <string.h>

/* Variances, in squared 8-bit levels summed over three channels. */
#define FIRST_VARIANCE 600.0F  /* a cell's variance at the keyframe */
#define NOISE_VARIANCE 300.0F  /* added to every cell's, for noise in the video */
#define VAGUE_VARIANCE 2500.0F /* a cell with this variance has half of its weight */
/* A cell that is off by this many of its variances has a misfit of a half. */
#define OUTLIER_VARIANCES 4.0F
/* The share of the keyframe's colour in what a cell learns from each frame, which limits drift. */
#define FIRST_PULL 0.15F
/* The surroundings reach this share of the box's size to each side. */
#define SURROUNDINGS 0.6
/* The object's histogram learns at this share of the rate, since its colours change more slowly
 * than their places do. */
#define COLOUR_RATE 0.3F

/* Samples the picture bilinearly. Returns false outside it. */
static bool colour_at(const struct blurd_buffer *picture, double x, double y, float colour[3])
{
    const struct blurd_layout *layout = blurd_buffer_layout(picture);
    if (!(x >= 0 && y >= 0 && x < layout->width && y < layout->height))
        return false;
    x = fmax(x - 0.5, 0);
    y = fmax(y - 0.5, 0);
    size_t column = (size_t)x, row = (size_t)y, right = column + 1 < layout->width ? 4 : 0,
           below = row + 1 < layout->height ? layout->stride : 0;
    const uint8_t *at =
        (const uint8_t *)blurd_buffer_data(picture) + row * layout->stride + 4 * column;
    float across = (float)(x - (double)column), down = (float)(y - (double)row);
    for (int c = 0; c < 3; c++, at++) {
        float upper = (float)at[0] + (float)(at[right] - at[0]) * across,
              lower = (float)at[below] + (float)(at[below + right] - at[below]) * across;
        colour[c] = upper + (lower - upper) * down;
    }
    return true;
}

/* A cell's colour: that at its centre, averaged with four more samples if the cell is larger than a
 * few pixels. Returns false if the centre is outside the picture. */
static bool cell_colour(const struct blurd_buffer *picture, struct box box, int cell,
                        float colour[3])
{
    double width = (box.right - box.left) / LIKENESS_SIDE,
           height = (box.bottom - box.top) / LIKENESS_SIDE;
    int column = cell % LIKENESS_SIDE, row = cell / LIKENESS_SIDE;
    double x = box.left + (column + 0.5) * width, y = box.top + (row + 0.5) * height;
    if (!colour_at(picture, x, y, colour))
        return false;
    for (int i = 0; width * height > 6 && i < 4; i++) {
        float other[3];
        bool is_inside = colour_at(picture, x + (i % 2 ? 0.3 : -0.3) * width,
                                   y + (i < 2 ? 0.3 : -0.3) * height, other);
        for (int c = 0; is_inside && c < 3; c++)
            colour[c] += (other[c] - colour[c]) / (float)(i + 2);
    }
    return true;
}

/* A weight that falls towards the box's corners, which are seldom part of the object. */
static float centrality(int cell)
{
    int column = cell % LIKENESS_SIDE, row = cell / LIKENESS_SIDE;
    float x = ((float)column + 0.5F) * 2 / LIKENESS_SIDE - 1,
          y = ((float)row + 0.5F) * 2 / LIKENESS_SIDE - 1;
    return fmaxf(1 - 0.7F * (x * x + y * y), 0.05F);
}

static int bin_of(const float colour[3])
{
    return (int)colour[0] / 32 * 64 + (int)colour[1] / 32 * 8 + (int)colour[2] / 32;
}

static float share_of(const struct likeness *likeness, const float colour[3])
{
    int bin = bin_of(colour);
    return (likeness->inside[bin] + 2e-4F) /
           (likeness->inside[bin] + likeness->around[bin] + 8e-4F);
}

static float squared_distance(const float a[3], const float b[3])
{
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]) +
           (a[2] - b[2]) * (a[2] - b[2]);
}

static void learn_colours(float learnt[COLOUR_BINS], const struct blurd_buffer *picture,
                          struct box box, bool is_around, float rate)
{
    float counts[COLOUR_BINS] = {0}, total = 0, colour[3];
    struct box outer = is_around ? box_grown(box, SURROUNDINGS * (box.right - box.left),
                                             SURROUNDINGS * (box.bottom - box.top))
                                 : box;
    const int side = 2 * LIKENESS_SIDE;
    for (int row = 0; row < side; row++) {
        for (int column = 0; column < side; column++) {
            double x = outer.left + (column + 0.5) / side * (outer.right - outer.left),
                   y = outer.top + (row + 0.5) / side * (outer.bottom - outer.top);
            float weight = !is_around ? centrality(row / 2 * LIKENESS_SIDE + column / 2)
                                      : (float)(x < box.left || x > box.right || y < box.top ||
                                                y > box.bottom);
            if (colour_at(picture, x, y, colour)) {
                counts[bin_of(colour)] += weight;
                total += weight;
            }
        }
    }
    for (int i = 0; total > 0 && i < COLOUR_BINS; i++)
        learnt[i] += (counts[i] / total - learnt[i]) * rate;
}

void likeness_init(struct likeness *likeness, const struct blurd_buffer *picture, struct box box)
{
    *likeness = (struct likeness){0};
    learn_colours(likeness->inside, picture, box, false, 1);
    learn_colours(likeness->around, picture, box, true, 1);
    for (int i = 0; i < LIKENESS_CELLS; i++)
        likeness->variances[i] = cell_colour(picture, box, i, likeness->colours[i])
                                     ? FIRST_VARIANCE
                                     : 20 * VAGUE_VARIANCE;
    memcpy(likeness->first_colours, likeness->colours, sizeof likeness->colours);
}

void likeness_learn(struct likeness *likeness, const struct blurd_buffer *picture, struct box box,
                    double rate)
{
    learn_colours(likeness->inside, picture, box, false, COLOUR_RATE * (float)rate);
    learn_colours(likeness->around, picture, box, true, (float)rate);
    for (int i = 0; i < LIKENESS_CELLS; i++) {
        float colour[3], *own = likeness->colours[i];
        if (!cell_colour(picture, box, i, colour))
            continue;
        likeness->variances[i] +=
            (squared_distance(colour, own) - likeness->variances[i]) * (float)rate;
        for (int c = 0; c < 3; c++)
            own[c] +=
                (colour[c] + (likeness->first_colours[i][c] - colour[c]) * FIRST_PULL - own[c]) *
                (float)rate;
    }
}

/* A cell's weight in a fit. A cell with the colour of the surroundings counts for little, since it
 * would fit just as well where the object is not. */
static float weight_of(const struct likeness *likeness, int cell)
{
    float share = share_of(likeness, likeness->colours[cell]);
    return centrality(cell) * share * share / (1 + likeness->variances[cell] / VAGUE_VARIANCE);
}

struct fit likeness_fit(const struct likeness *likeness, const struct blurd_buffer *picture,
                        struct box box)
{
    float misfit = 0, total_weight = 1e-6F, share = 0, weights = 1e-6F, visible = 0, colour[3];
    for (int i = 0; i < LIKENESS_CELLS; i++) {
        if (!cell_colour(picture, box, i, colour))
            continue;
        float variance = likeness->variances[i],
              apart = squared_distance(colour, likeness->colours[i]);
        float cell_weight = weight_of(likeness, i);
        misfit += cell_weight * apart / (apart + OUTLIER_VARIANCES * (variance + NOISE_VARIANCE));
        total_weight += cell_weight;
        share += centrality(i) * share_of(likeness, colour);
        weights += centrality(i);
        visible++;
    }
    return (struct fit){visible > 0 ? misfit / total_weight : 1, share / weights,
                        visible / LIKENESS_CELLS};
}

double likeness_change(const struct likeness *likeness, const struct blurd_buffer *picture,
                       struct box box, const struct blurd_buffer *other, struct box other_box)
{
    float change = 1e-6F, total_weight = 1e-6F, colour[3], other_colour[3];
    for (int i = 0; i < LIKENESS_CELLS; i++) {
        if (!cell_colour(picture, box, i, colour) ||
            !cell_colour(other, other_box, i, other_colour))
            continue;
        float apart = squared_distance(colour, other_colour), cell_weight = weight_of(likeness, i);
        change += cell_weight * apart / (apart + OUTLIER_VARIANCES * NOISE_VARIANCE);
        total_weight += cell_weight;
    }
    return change / total_weight;
}

double likeness_share(const struct likeness *likeness, const struct blurd_buffer *picture, double x,
                      double y)
{
    float colour[3];
    return colour_at(picture, x, y, colour) ? share_of(likeness, colour) : 0;
}
