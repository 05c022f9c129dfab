/* Lowers a call together with the shared keys: regions, corners, the mask and bleed. */
#pragma once

#include "effects/effect.h"

/* A key's image, scaled to the size of the input: a mask, as grey times alpha, or a scalar. NULL if
 * there is none, or after setting plan->error. */
struct pass *call_map(struct plan *plan, struct pass *input, const struct call *call, int parameter,
                      enum pass_type type);

/* Like call_map, but the image keeps its own size. */
struct pass *call_unfitted_map(struct plan *plan, const struct pass *input, const struct call *call,
                               int parameter, enum pass_type type);

/* The bounding box of the call's regions. With none, its `left` is greater than its `right`. */
struct region call_box_of_regions(const struct call *call, struct rect frame);

/* `result` within the shape, and `input` around it. */
struct pass *lay_shape(struct plan *plan, struct pass *input, struct pass *result,
                       const struct shape *shape);

struct pass *call_lower(struct plan *plan, struct pass *input, const struct call *call);

/* Adds the rectangles that a call may change. Returns false if that is the whole picture. */
bool call_changes(const struct call *call, struct rect frame, struct rect_set *rects);

/* The sigma of a blur that the call gives every pixel of the picture, or 0. */
double call_softness(const struct call *call);

/* Whether the call has a region, corners or a mask. */
bool call_is_confined(const struct call *call);
