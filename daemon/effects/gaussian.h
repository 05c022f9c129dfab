/* The gaussian blur, for the effects that build on it. */
#pragma once

#include "plan/plan.h"

struct pass *gaussian_blur(struct plan *plan, struct pass *input, double sigma);

/* gaussian_blur and then a change of tone, which is made where the picture has the fewest
 * pixels. */
struct pass *gaussian_blur_toned(struct plan *plan, struct pass *input, double sigma,
                                 const struct toning *toning);

/* The finest detail that a gaussian leaves, in pixels: the width of a box with the same peak. */
static inline double gaussian_grain(double sigma)
{
    return 2.5 * sigma;
}
