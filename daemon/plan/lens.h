/* A lens blur with depth, as passes. shaders/lens/ has the steps, and docs/lens.md the method. */
#pragma once

#include "plan/plan.h"

/* What a motion blur has done to a picture of that frame, and so has to do to its radii. */
struct mover {
    struct rect frame;
    struct pass *(*move)(struct plan *plan, struct pass *picture, const void *user);
    const void *user;
};

/* It fills in what `settings` says about the picture. The depth may have another size. */
struct pass *plan_depth_of_field(struct plan *plan, struct pass *picture, struct pass *depth,
                                 bool reads_focus, Lens settings, const struct mover *mover);

/* The picture with its clipped lights restored, for a blur of one radius. */
struct pass *plan_highlights(struct plan *plan, struct pass *picture, Lens settings);

/* A mask or a depth at the size of a picture. With `follows_edges`, a smaller one takes its edges
 * from the picture. */
struct pass *plan_fit_map(struct plan *plan, struct pass *map, struct pass *picture,
                          bool follows_edges);

/* A mask that lies over `box`, in a picture with that frame. */
struct pass *plan_stretch_mask(struct plan *plan, struct pass *mask, struct region box,
                               struct rect frame);

/* For an executor's rewrite of `compose`: the steps that sort the pixels into bands, spread those
 * and add them up. `inputs` goes by role, has what the executor found hidden, and is changed. */
struct pass *plan_lens_bands(struct plan *plan, const struct pass *compose, struct pass **inputs);
