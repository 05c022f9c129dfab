/* The inner loops that read and write the planes of YUV, a row of one channel at a time. */
#pragma once

#include "plan/pass.h"

/* Some samples of one channel in memory. */
struct samples {
    unsigned char *first;
    int size; /* in bytes */
    int step; /* from one to the next, in samples */
};

struct plane_kernels {
    /* to[i] = weight · from[i], plus what `to` holds if it `adds`. */
    void (*read)(float *to, struct samples from, int count, float weight, bool adds);
    void (*write)(struct samples to, const float *from, int count,
                  const struct plane_coding *coding);

    /* Two pixels from each sample. It also reads the one before the first, and after the last. */
    void (*enlarge)(float *to, const float *from, int count, const struct chroma_axis *axis);
    /* Adds `weight` times the `count` samples that the pixels from from[-1] on make. */
    void (*reduce)(float *to, const float *from, int count, const struct chroma_axis *axis,
                   float weight);

    /* Between rows of each channel and a row of pixels. The first also premultiplies. */
    void (*join)(float *to, float *const channels[4], int count, const struct plane_coding *coding);
    void (*split)(float *const channels[4], const float *from, int count);
    /* Undoes the premultiplying of one channel, as the image stores it. */
    void (*unpremultiply)(float *values, const float *alphas, int count,
                          const struct plane_coding *coding, int channel);

    /* Between planes of bytes and pairs of four bytes: see tile/planes.h. `step` is the chroma's.
     */
    void (*gather_pairs)(unsigned char *to, unsigned char *const planes[3], int step, int count);
    void (*scatter_luma)(unsigned char *to, const unsigned char *from, int count);
    void (*scatter_chroma)(unsigned char *cb, unsigned char *cr, int step,
                           const unsigned char *from, int count);
};
