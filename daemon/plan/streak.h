/* A long line blur, at a cost that does not grow with its length.
 *
 * The picture is resampled so that the streaks run down the columns of a working image: about two
 * columns to a pixel across the streak, and one row to every few pixels along it. A box down the
 * columns is then the blur, and one bilinear sample takes it back. The dense columns keep edges
 * along the streak sharp, which a cascade of bilinear passes does not. The sparse rows only round
 * the streak's two ends. No weight is negative, so nothing rings. */
#pragma once

#include "plan/plan.h"

/* The sine of the shallowest streak whose working rows run along the picture's rows. A shallower
 * one has them run down its columns, which costs the CPU two transpositions. */
#define STREAK_MIN_LEVEL_SINE 0.3
/* In pixels. A streak that strays less than this from an axis needs no working image: it is a box
 * along that axis, and a few taps. */
#define STREAK_MIN_DRIFT 1.6

/* Replaces a PASS_LINE by taps, a box and taps. The working image is slanted. Any box that this
 * adds goes through `rewrite`. */
struct pass *streak_by_box(struct plan *plan, const struct pass *line, plan_rewrite_fn *rewrite);

/* Replaces a PASS_LINE by taps and a PASS_STREAK. Each row of the working image is moved by whole
 * pixels to where it lies in the picture, so that no memory goes to the slant. */
struct pass *streak_by_lattice(struct plan *plan, const struct pass *line,
                               plan_rewrite_fn *rewrite);
