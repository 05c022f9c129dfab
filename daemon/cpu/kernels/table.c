#include "cpu/kernels/kernels.h"

#include "cpu/kernels/box.h"
#include "cpu/kernels/colour.h"
#include "cpu/kernels/convert.h"
#include "cpu/kernels/data.h"
#include "cpu/kernels/mix.h"
#include "cpu/kernels/recode.h"
#include "cpu/kernels/sample.h"
#include "cpu/kernels/strips.h"

const struct kernels KERNELS_SYMBOL = {
    STRIP_KERNELS,
    .load = load,
    .load_data = load_data,
    .store = store,
    .sample_scaled = sample_scaled,
    .sample_warped = sample_warped,
    .sample_gliding = sample_gliding,
    .box_row = box_row,
    .mix = mix,
    .fade = fade,
    .colour = colour,
    .recode = recode_pixels,
};
