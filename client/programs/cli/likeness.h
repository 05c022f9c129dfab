/* What a followed thing looks like. Estimated motion drifts, and a thing that passes in front takes
 * it along, so the tracker checks each step against this. Pictures are RGBA8. */
#pragma once

#include "cli/boxes.h"

#define LIKENESS_SIDE 16
#define LIKENESS_CELLS (LIKENESS_SIDE * LIKENESS_SIDE)
#define COLOUR_BINS 512

struct likeness {
    /* A box's cells: their mean colours, and the variance of each. A cell of background soon has a
     * large one, and then hardly counts. */
    float colours[LIKENESS_CELLS][3], variances[LIKENESS_CELLS];
    float first_colours[LIKENESS_CELLS][3]; /* at the keyframe */
    /* How common each colour is inside the box, and around it. */
    float inside[COLOUR_BINS], around[COLOUR_BINS];
};

struct fit {
    double misfit; /* of the cells, from 0 to 1 */
    double share; /* how much the box's colours are the thing's and not its surroundings', from 0 to
                     1 */
    double visible; /* the share of the box that lies in the picture */
};

void likeness_init(struct likeness *likeness, const struct blurd_buffer *picture, struct box box);
/* Moves it that share of the way to what the box holds. */
void likeness_learn(struct likeness *likeness, const struct blurd_buffer *picture, struct box box,
                    double rate);

struct fit likeness_fit(const struct likeness *likeness, const struct blurd_buffer *picture,
                        struct box box);
/* How much the thing's cells in a box differ from those in a box of another picture, from 0 to 1.
 */
double likeness_change(const struct likeness *likeness, const struct blurd_buffer *picture,
                       struct box box, const struct blurd_buffer *other, struct box other_box);
/* How likely a place is to be part of the thing, by its colour alone. */
double likeness_share(const struct likeness *likeness, const struct blurd_buffer *picture, double x,
                      double y);
