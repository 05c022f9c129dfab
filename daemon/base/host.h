/* How much of the machine this process may use. */
#pragma once

#include <stdint.h>

struct host {
    int cores;
    uint64_t memory;
};

/* By the CPU affinity, the RAM, and the limits of the process's cgroup and of those above it.
 * `root` goes before /proc and /sys, and is "" but in tests. */
struct host host_measure(const char *root);
