/* Blur along a velocity map, as passes. shaders/velocity/ has the steps, and docs/velocity.md the
 * method. */
#pragma once

#include "plan/plan.h"
#include "shaders/velocity/layout.h"

/* Blurs a frame by compositing its moving layers. `inputs` is indexed by the roles of layout.h, up
 * to DEPTH; all but FRAME and MAP may be NULL. `layered` gets the pass that composites the
 * layers. */
struct pass *plan_exposure(struct plan *plan, struct pass *const *inputs, Velocity settings,
                           const struct pass **layered);

/* Blurs another picture of the same scene with the layers of `exposure`, a `layered` from above. */
struct pass *plan_exposure_like(struct plan *plan, const struct pass *exposure,
                                struct pass *picture);

/* Scales a map or a depth to the picture's size, following the picture's edges, and subtracts
 * settings.rest. */
struct pass *plan_prepared_map(struct plan *plan, struct pass *map, struct pass *picture,
                               Velocity settings);

/* Averages each pixel along its own vector. */
struct pass *plan_smear(struct plan *plan, struct pass *frame, struct pass *map, Velocity settings);
