/* The lens blur without depth: the mean over a disc or a regular polygon. */
#pragma once

#include "plan/plan.h"

struct iris {
    double radius;
    int blades;      /* 0 for a disc */
    double rotation; /* in radians, clockwise from a corner at the top */
};

struct pass *plan_aperture(struct plan *plan, struct pass *input, struct iris iris);
