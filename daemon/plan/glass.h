/* Displacements as passes: by a map, and through glass. shaders/rays.h has the arithmetic. */
#pragma once

#include "plan/plan.h"

/* Moves each pixel by its vector times the scale. The map may be smaller than the picture. */
struct pass *plan_displace(struct plan *plan, struct pass *picture, struct pass *map,
                           struct point scale);

/* Lays over `below` the `picture` as seen through panes in the shape of the regions. It computes
 * glass.reach itself. */
struct pass *plan_panes(struct plan *plan, struct pass *below, struct pass *picture, Glass glass,
                        const struct region *regions, int count);

/* Refracts `picture` through a rim that runs along the inside of the mask's outline. */
struct pass *plan_rim_of_mask(struct plan *plan, struct pass *picture, Glass glass,
                              struct pass *mask);
