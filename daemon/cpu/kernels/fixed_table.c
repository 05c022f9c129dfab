#include "cpu/kernels/kernels.h"
#include "cpu/kernels/simd.h"

#ifdef HAS_FIXED_POINT
#define FIXED_POINT
#include "cpu/kernels/fixed_convert.h"
#include "cpu/kernels/fixed_pixels.h"
#include "cpu/kernels/strips.h"

const struct kernels FIXED_KERNELS_SYMBOL = {
    STRIP_KERNELS,        .load = load_fixed,           .store = store_fixed,
    .widen = widen_fixed, .sample_warped = warp_fixed,  .sample_gliding = warp_fixed,
    .mix = blend_fixed,   .fade = fade_fixed,           .colour = colour_fixed,
    .pair = pair,         .blend_chroma = blend_chroma, .unpair = unpair,
};
#endif
