/* A row of a cell is eight numbers. */
#define SIMD_NARROW

#include "cpu/scene_kernels.h"

#include "cpu/kernels/exposure.h"
#include "cpu/kernels/grade.h"

const struct scene_kernels SCENE_KERNELS_SYMBOL = {
    .grade = grade,
    .compare_run = compare_run,
    .sum_up = sum_up,
    .put_stills = put_stills,
    .scatter = scatter,
    .gather = gather,
    .follow = follow,
};
