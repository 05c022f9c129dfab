#include "cli/likeness.h"

#include <math.h>
#include <string.h>

/* In squared levels, summed over three channels: the variance of a cell at first, the least that it
 * counts for, and the one past which a cell has half of its say. */
#define FIRST_VARIANCE 600.0F
#define NOISE_VARIANCE 300.0F
#define VAGUE_VARIANCE 2500.0F
/* A cell that is off by this many of its variances is half way to showing something else. */
#define OUTLIER_VARIANCES 4.0F
/* How much the colours at the keyframe go on pulling, against those of each new frame. */
#define FIRST_PULL 0.15F
/* The surroundings reach this share of the box's size to each side. */
#define SURROUNDINGS 0.6
/* Colours change more slowly than their places do. */
#define COLOUR_RATE 0.3F

/* Returns false outside the picture. */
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

/* The mean of four samples, if the cell is larger than a few pixels. */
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

/* The corners of a box are seldom the thing's. */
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

static float square_apart(const float a[3], const float b[3])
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
            (square_apart(colour, own) - likeness->variances[i]) * (float)rate;
        for (int c = 0; c < 3; c++)
            own[c] +=
                (colour[c] + (likeness->first_colours[i][c] - colour[c]) * FIRST_PULL - own[c]) *
                (float)rate;
    }
}

/* A cell with the colour of the surroundings would fit just as well where the thing is not. */
static float say_of(const struct likeness *likeness, int cell)
{
    float share = share_of(likeness, likeness->colours[cell]);
    return centrality(cell) * share * share / (1 + likeness->variances[cell] / VAGUE_VARIANCE);
}

struct fit likeness_fit(const struct likeness *likeness, const struct blurd_buffer *picture,
                        struct box box)
{
    float misfit = 0, says = 1e-6F, share = 0, weights = 1e-6F, visible = 0, colour[3];
    for (int i = 0; i < LIKENESS_CELLS; i++) {
        if (!cell_colour(picture, box, i, colour))
            continue;
        float variance = likeness->variances[i], apart = square_apart(colour, likeness->colours[i]);
        float say = say_of(likeness, i);
        misfit += say * apart / (apart + OUTLIER_VARIANCES * (variance + NOISE_VARIANCE));
        says += say;
        share += centrality(i) * share_of(likeness, colour);
        weights += centrality(i);
        visible++;
    }
    return (struct fit){visible > 0 ? misfit / says : 1, share / weights, visible / LIKENESS_CELLS};
}

double likeness_change(const struct likeness *likeness, const struct blurd_buffer *picture,
                       struct box box, const struct blurd_buffer *other, struct box other_box)
{
    float change = 1e-6F, says = 1e-6F, colour[3], other_colour[3];
    for (int i = 0; i < LIKENESS_CELLS; i++) {
        if (!cell_colour(picture, box, i, colour) ||
            !cell_colour(other, other_box, i, other_colour))
            continue;
        float apart = square_apart(colour, other_colour), say = say_of(likeness, i);
        change += say * apart / (apart + OUTLIER_VARIANCES * NOISE_VARIANCE);
        says += say;
    }
    return change / says;
}

double likeness_share(const struct likeness *likeness, const struct blurd_buffer *picture, double x,
                      double y)
{
    float colour[3];
    return colour_at(picture, x, y, colour) ? share_of(likeness, colour) : 0;
}
