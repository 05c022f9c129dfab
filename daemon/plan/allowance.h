/* The time and memory that making a job's plans may take. */
#pragma once

#include "base/account.h"

#include <stdatomic.h>

struct allowance {
    struct charge charge; /* has no account if the memory is already reserved */
    int64_t bytes;        /* memory taken so far */
    atomic_bool cancelled;
    bool timed_out;
    uint64_t nanoseconds, thread_start, next_check;
};

/* Starts a budget of the calling thread's CPU time. 0 means no time limit. */
void allowance_start(struct allowance *allowance, uint64_t nanoseconds);
/* Fails once the job is cancelled or the time is spent. */
bool allowance_check(struct allowance *allowance, struct error *error);
bool allowance_take(struct allowance *allowance, int64_t bytes, struct error *error);
/* Call this once the plans have been freed, or their memory has been reserved by other means. */
void allowance_release(struct allowance *allowance);
