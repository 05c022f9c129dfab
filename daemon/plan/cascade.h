/* Long blurs as a few short ones.
 *
 * A blur along a path whose steps compose (shifts, turns about one centre, scalings about one
 * centre) equals k copies of a blur 1/k as long, laid end to end. Repeating that takes a number of
 * samples that grows with the logarithm of the length.
 *
 * The widest pass comes first, so that the images in between extend least past the frame. Each
 * coarse pass has one tap that moves nothing and so adds no bilinear softness. */
#pragma once

#include "plan/plan.h"

/* In pixels: the maximum distance between the taps of the fine pass. */
#define CASCADE_TAP_SPACING 1.6

/* The transform at position t is exp(t · generator), about `centre`. */
struct path {
    struct point shift;
    struct point centre;
    double turn;   /* radians */
    double growth; /* the logarithm of the scale */
};

struct affine path_at(const struct path *path, double t);

/* One pass of evenly spaced taps from `from` to `to`. */
struct pass *cascade_fine(struct plan *plan, struct pass *input, const struct path *path, int count,
                          double from, double to);

/* The mean of `input` along the path from `from` to `to`, where no pixel travels further than
 * `length`. A scaling path is weighted so that the scale, not its logarithm, is uniform. */
struct pass *cascade_sweep(struct plan *plan, struct pass *input, const struct path *path,
                           double length, double from, double to);
