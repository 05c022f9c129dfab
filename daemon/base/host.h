/* How much of the machine this process may use. */
#pragma once

#include <stdint.h>

struct host {
    int cores;
    uint64_t memory;
};

/* Measures by the CPU affinity, the RAM, and the limits of the process's cgroup and of those above
 * it. `root` is a prefix for /proc and /sys, and is "" except in tests. */
struct host host_measure(const char *root);
