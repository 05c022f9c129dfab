/* The sandbox that blurd-codec enters before it looks at an untrusted file. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* Afterwards the process can compute, start threads, use the fds that it is sent, and answer over
 * `daemon_fd`. Call it before any thread starts. */
bool confine(int daemon_fd, uint64_t most_memory, struct error *error);
