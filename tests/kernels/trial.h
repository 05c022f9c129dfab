/* One call of a kernel on random arguments. A check is run twice from one seed, on the plain table
 * and on the one under test, and then every buffer of the two trials is compared. */
#pragma once

#include "cpu/kernels/kernels.h"

#define MAX_BUFFERS 12

enum contents {
    CONTENTS_PIXELS, /* as the trial's table holds them */
    CONTENTS_FLOATS,
    CONTENTS_BYTES,
    CONTENTS_ROUNDED /* bytes that may differ by a rounding, so only those around them are compared
                      */
};

struct trial_buffer {
    enum contents contents;
    unsigned char *start; /* of its margin */
    size_t count, slack;  /* of its own elements, and of those after them */
};

struct trial {
    const struct kernels *kernels;
    bool is_fixed; /* the table under test is in fixed point, so only what that can do is asked for
                    */
    uint64_t seed;
    int width;              /* the count to give the kernel */
    int repeats;            /* of the call */
    double seconds, pixels; /* that the calls took, and that each made if that is not `width` */
    int buffer_count;
    struct trial_buffer buffers[MAX_BUFFERS];
};

struct check {
    const char *name;
    /* Returns false if the table under test lacks the kernel. */
    bool (*run)(struct trial *trial);
    double tolerance; /* beyond that of the table's own arithmetic, where white is 1 */
};

extern const struct check sum_checks[], pixel_checks[], plane_checks[]; /* each ends with zeros */

/* Gives the portable float kernels, with plain twins of those that only fixed point has. */
struct kernels plain_kernels(void);

int trial_below(struct trial *trial, int limit);
float trial_between(struct trial *trial, double low, double high);
/* Weights that are positive, and sum to `total`. */
void trial_weights(struct trial *trial, float *weights, int count, float total);

/* Each gives random contents at a random alignment. About half end at a page that may not be
 * touched. Pixels are premultiplied, and floats go from 0 to 1. */
float *trial_pixels(struct trial *trial, int count);
float *trial_floats(struct trial *trial, int count);
unsigned char *trial_bytes(struct trial *trial, int count, enum contents contents);

double trial_clock(void);

/* Calls a kernel, as often as the trial says. */
#define CALL(trial, call)                             \
    do {                                              \
        (trial)->seconds = -trial_clock();            \
        for (int n_ = 0; n_ < (trial)->repeats; n_++) \
            (call);                                   \
        (trial)->seconds += trial_clock();            \
    } while (0)

/* Returns the largest difference between their buffers, which is infinite for bytes that differ. */
double trials_differ_by(const struct trial *plain, const struct trial *tested);
void trial_finish(struct trial *trial);
