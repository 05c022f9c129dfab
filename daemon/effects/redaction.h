/* Checks on regions and masks that may be there to hide something, such as a face. */
#pragma once

#include "effects/effect.h"

/* Fails for a region that covers under a pixel of the frame, and warns if the effect is too weak to
 * hide what is in it. `shown` is the region's size within the frame. */
bool redaction_check_region(struct plan *plan, const struct call *call, const struct region *region,
                            struct point shown, struct rect frame);

/* Arranges for the mask's pixels to be inspected when the plan runs. That warns if the mask is too
 * faint to hide anything, or the effect too weak for what the mask covers. `frame` is the picture
 * that the mask spans, or empty where regions say what is covered. */
void redaction_check_mask(struct plan *plan, const struct call *call, const struct image *mask,
                          struct rect frame);
