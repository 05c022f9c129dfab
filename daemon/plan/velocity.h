/* Blur along a velocity map, as passes. shaders/velocity/ has the steps, and docs/velocity.md the
 * method. */
#pragma once

#include "plan/plan.h"
#include "shaders/velocity/layout.h"

/* `inputs` goes by the roles of layout.h, up to DEPTH. All but FRAME and MAP may be NULL. `layered`
 * gets the pass that composites the layers. */
struct pass *plan_exposure(struct plan *plan, struct pass *const *inputs, Velocity settings,
                           const struct pass **layered);

/* Another picture of the same scene, moved by the layers of that pass. */
struct pass *plan_exposure_like(struct plan *plan, const struct pass *exposure,
                                struct pass *picture);

/* A map or a depth at the size of a picture, whose edges it follows, and less the settings' rest.
 */
struct pass *plan_prepared_map(struct plan *plan, struct pass *map, struct pass *picture,
                               Velocity settings);

/* Averages each pixel along its own vector. */
struct pass *plan_smear(struct plan *plan, struct pass *frame, struct pass *map, Velocity settings);
