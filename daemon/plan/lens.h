/* A lens blur with depth, as passes. shaders/lens/ has the steps, and docs/lens.md the method. */
#pragma once

#include "plan/plan.h"

/* An earlier motion blur of a picture of size `frame`. `move` repeats that blur on the lens radii,
 * so that they still match the picture. */
struct mover {
    struct rect frame;
    struct pass *(*move)(struct plan *plan, struct pass *picture, const void *user);
    const void *user;
};

/* Blurs `picture` by its depth, which may have another size. The fields of `settings` that describe
 * the picture are filled in here. */
struct pass *plan_depth_of_field(struct plan *plan, struct pass *picture, struct pass *depth,
                                 bool reads_focus, Lens settings, const struct mover *mover);

/* The picture with its clipped lights restored, for a blur of one radius. */
struct pass *plan_highlights(struct plan *plan, struct pass *picture, Lens settings);

/* Scales a mask or a depth to the picture's size. With `follows_edges`, a smaller map takes its
 * edges from the picture. */
struct pass *plan_fit_map(struct plan *plan, struct pass *map, struct pass *picture,
                          bool follows_edges);

/* Stretches a mask over `box`, in a picture of size `frame`. */
struct pass *plan_stretch_mask(struct plan *plan, struct pass *mask, struct region box,
                               struct rect frame);

/* For an executor's rewrite of `compose`: adds the steps that sort the pixels into bands of radii,
 * spread each band, and add them up. `inputs` is indexed by role, includes the executor's steps for
 * hidden surfaces, and is modified. */
struct pass *plan_lens_bands(struct plan *plan, const struct pass *compose, struct pass **inputs);
