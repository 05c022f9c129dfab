/* The tracker's appearance model: what an object looks like. Estimated motion drifts, and follows
 * whatever passes in front, so the tracker checks each step against this. Pictures are RGBA8. */
#pragma once

#include "cli/boxes.h"

#define LIKENESS_SIDE 16 /* a box is divided into this many cells each way */
#define LIKENESS_CELLS (LIKENESS_SIDE * LIKENESS_SIDE)
#define COLOUR_BINS 512 /* 8 levels of each channel */

struct likeness {
    /* The template: the mean colour and the variance of each cell of the box. A cell of background
     * soon has a large variance, and then hardly counts. */
    float colours[LIKENESS_CELLS][3], variances[LIKENESS_CELLS];
    float first_colours[LIKENESS_CELLS][3]; /* the cells' colours at the keyframe */
    /* Normalised histograms of the colours inside the box, and around it. */
    float inside[COLOUR_BINS], around[COLOUR_BINS];
};

struct fit {
    double misfit; /* how much the cells differ from the template, from 0 to 1 */
    /* How far the box's colours are the object's, not its surroundings', from 0 to 1. */
    double share;
    double visible; /* the share of the box that lies in the picture */
};

void likeness_init(struct likeness *likeness, const struct blurd_buffer *picture, struct box box);
/* Blends what the box holds into the model, with a weight of `rate`, from 0 to 1. */
void likeness_learn(struct likeness *likeness, const struct blurd_buffer *picture, struct box box,
                    double rate);

struct fit likeness_fit(const struct likeness *likeness, const struct blurd_buffer *picture,
                        struct box box);
/* How much a box differs from a box in another picture, from 0 to 1. Cells count as they do in a
 * fit. */
double likeness_change(const struct likeness *likeness, const struct blurd_buffer *picture,
                       struct box box, const struct blurd_buffer *other, struct box other_box);
/* How likely a point is to be part of the object, by its colour alone. */
double likeness_share(const struct likeness *likeness, const struct blurd_buffer *picture, double x,
                      double y);
