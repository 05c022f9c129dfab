/* Each effect's definition, by brute force, summed in double precision. It shares no code with the
 * daemon. Layered exposures, estimation and depth of field are judged against true pictures of
 * analytic scenes instead, such as those of pictures/stage.h. */
#pragma once

#include "pictures/picture.h"

#include <blurd.h>

/* A request, as both the reference and the test's client read it. */
struct recipe {
    /* Separated by spaces. An image parameter is a position in `images`, with an f before it if it
     * is to be sent as floats. */
    const char *effects;
    enum blurd_edge edge;
    bool linear;
    const struct picture *images;
};

/* Where the last effect would take too long, it is computed at evenly scattered pixels only. */
struct picture reference_apply(struct picture input, struct recipe recipe);

/* The impact shader that `zoom:amount=0.0563,alpha=keep` stands in for. */
struct picture reference_classic_impact(struct picture input);
/* The sprite and background shaders: `taps` equal taps, each one step further against the motion.
 */
struct picture reference_classic_streak(struct picture input, int taps, double step_x,
                                        double step_y);
