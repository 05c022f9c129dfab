/* Builds the weights of separable filters. */
#pragma once

#include "plan/plan.h"

/* A symmetric bump that is zero from `radius` outward. It need not be normalised. */
struct kernel {
    double (*weight)(double distance, double parameter);
    double parameter;
    double radius;
    bool has_lobes; /* some weights are negative */
};

/* A gaussian. */
struct kernel bell_kernel(double sigma);

/* A triangle, which at a radius of 1 is linear interpolation. */
struct kernel tent_kernel(double radius);

/* How one axis is filtered. Output pixel i is centred on the input position (i + 0.5) · ratio +
 * offset. Without a kernel the axis is left alone. */
struct filter_spec {
    struct kernel kernel; /* in input pixels */
    double ratio;
    struct span outputs;
    double offset;
    bool clips; /* leaves out what lies past the input, instead of using the edge mode */
};

/* Adds a separable filter. Weights that fall outside the input are folded back by `edge`, so that a
 * kernel much longer than the image costs no more than the image. */
struct pass *plan_filter(struct plan *plan, struct pass *input, const struct filter_spec specs[2],
                         enum edge edge);

/* One of the two axes of a filter pass, applied to `input`. */
struct pass *plan_filter_axis(struct plan *plan, struct pass *input, const struct pass *filter,
                              enum axis axis);

/* Input pixels per output pixel: filter_ratio along one axis of a filter, and pass_density by area,
 * for any pass. */
double filter_ratio(const struct pass *pass, enum axis axis);
double pass_density(const struct pass *pass);
