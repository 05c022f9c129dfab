/* The inner loops of an exposure.  scene_kernels.c is compiled once for each instruction set.
 */
#pragma once

#include "cpu/canvas.h"

struct scene_kernels {
    void (*grade)(const struct graded_cell *cell);
    /* Compares a cell's width of pixels with bilinear samples of `source`, and sets a bit for each
     * channel that does not match. */
    unsigned (*compare_run)(const float *colours, const float *source, ptrdiff_t stride,
                            float right, float lower);
    /* With no keys, every moving pixel takes part. */
    struct cell_summary (*sum_up)(const struct scattered_cell *cell);
    void (*put_stills)(struct canvas *canvas, const struct scattered_cell *patch, int width,
                       int height);
    void (*scatter)(struct canvas *canvas, const struct scattered_cell *cell);
    void (*gather)(struct film *film, const struct canvas *canvas, const struct gathering *from);
    /* All instants of a whole patch at once. It fills the film, where `gather` adds to it. */
    void (*follow)(struct film *film, const struct canvas *stills, const struct following *from);
};

extern const struct scene_kernels scene_kernels_portable;
extern const struct scene_kernels scene_kernels_avx2;   /* on x86-64 only */
extern const struct scene_kernels scene_kernels_avx512; /* likewise */
