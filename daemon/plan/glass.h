/* Displacements as passes: by a map, and through glass. shaders/rays.h has the arithmetic. */
#pragma once

#include "plan/plan.h"

/* Moves each pixel by its vector times the scale. The map may be smaller than the picture. */
struct pass *plan_displace(struct plan *plan, struct pass *picture, struct pass *map,
                           struct point scale);

/* `picture` as it is seen through panes in the shape of regions, laid over `below`. It works out
 * the glass's reach. */
struct pass *plan_panes(struct plan *plan, struct pass *below, struct pass *picture, Glass glass,
                        const struct region *regions, int count);

/* `picture`, bent where it lies under a rim inside the mask's outline. */
struct pass *plan_rim_of_mask(struct plan *plan, struct pass *picture, Glass glass,
                              struct pass *mask);
