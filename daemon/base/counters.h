/* Process-wide counts of the work that a repeated request must not cause. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

struct counters {
    _Atomic uint64_t image_allocations; /* memory or textures made to hold pixels */
    _Atomic uint64_t shader_compiles, compile_nanoseconds;
    _Atomic uint64_t buffer_mappings; /* mappings of clients' memory */
    /* The GPU's work. */
    _Atomic uint64_t draws, texels_written, texture_bytes;
    /* Faults. */
    _Atomic uint64_t context_losses, codec_failures;
};

extern struct counters counters;
