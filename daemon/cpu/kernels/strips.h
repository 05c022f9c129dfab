/* The kernels that both tables compile. */
#pragma once

#include "cpu/kernels/convolve.h"
#include "cpu/kernels/filter.h"
#include "cpu/kernels/refract.h"
#include "cpu/kernels/stretch.h"

extern const struct plane_kernels PLANE_KERNELS_SYMBOL;

#ifdef HAS_FIXED_POINT
extern const struct kernels FIXED_KERNELS_SYMBOL;
#define FIXED_KERNELS (&FIXED_KERNELS_SYMBOL)
#else
#define FIXED_KERNELS NULL
#endif

#define STRIP_KERNELS                                                                           \
    .name = SIMD_NAME, .pitch = PITCH, .fixed = FIXED_KERNELS, .planes = &PLANE_KERNELS_SYMBOL, \
    .hold_weights = hold_weights, .weigh = weigh, .weigh_halving = weigh_halving,               \
    .weigh_doubling = weigh_doubling, .transpose = transpose, .filter_down = filter_down,       \
    .convolve_along = convolve_along, .convolve_columns = convolve_columns,                     \
    .convolve_down = convolve_down, .convolved_rows = WINDOW, .slide = slide,                   \
    .sample_stretched = sample_stretched, .refract = refract
