/* A picture made ready to be sampled smaller. As in a mipmap, the level for a scale has lost the
 * detail that would alias at it, and most of its pixels. Only the levels in use are made. */
#pragma once

#include "plan/plan.h"

struct level {
    struct pass *pass;
    struct affine from_picture;
    struct point reach; /* how far the level's filter reads, in the picture's pixels */
};

/* Picture pixels per output pixel under `pose`, along each of the picture's axes. At least 1. */
struct point pyramid_minification(const struct affine *pose);

/* Makes the level for a minification. A bilinear sample of it stands for one of the picture after a
 * gaussian whose variance is (minification² − 1) / 6. With the sample's own 1/6, that is a sixth of
 * an output pixel squared at any scale. `travel` is the length of the blur that reads this level,
 * in output pixels. */
struct level pyramid_level(struct plan *plan, struct pass *picture, struct point minification,
                           double travel);
