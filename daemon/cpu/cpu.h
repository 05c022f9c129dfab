/* The executor that runs plans with SIMD and threads. */
#pragma once

#include "plan/executor.h"

/* `portable` passes over AVX2 where the processor has it. */
struct executor *cpu_create(int threads, bool portable, struct error *error);
