#include "cpu/kernels.h"

#include "cpu/kernels/colour.h"
#include "cpu/kernels/convert.h"
#include "cpu/kernels/exposure.h"
#include "cpu/kernels/filter.h"
#include "cpu/kernels/grade.h"
#include "cpu/kernels/mix.h"
#include "cpu/kernels/sample.h"

const struct kernels KERNELS_SYMBOL = {
    .name = SIMD_NAME,
    .load = load,
    .store = store,
    .weigh = weigh,
    .weigh_halving = weigh_halving,
    .weigh_doubling = weigh_doubling,
    .transpose = transpose,
    .sample_scaled = sample_scaled,
    .sample_warped = sample_warped,
    .filter_rows = filter_rows,
    .box = box,
    .mix = mix,
    .fade = fade,
    .colour = colour,
    .grade = grade,
    .compare_run = compare_run,
    .sum_up = sum_up,
    .put_stills = put_stills,
    .scatter = scatter,
    .gather = gather,
};
