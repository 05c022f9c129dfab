/* The executor that runs plans with SIMD and threads. */
#pragma once

#include "plan/executor.h"

enum simd {
    SIMD_AVX512,
    SIMD_AVX2,
    SIMD_PORTABLE
};

/* It uses the widest instructions that the processor has, up to `widest`. */
struct executor *cpu_create(int threads, enum simd widest, struct error *error);

/* Its `prepare`, which needs no executor. */
bool cpu_prepare(struct plan *plan);

/* The float kernels of the widest instruction set that this processor has, up to that one. */
const struct kernels *cpu_kernels(enum simd widest);
