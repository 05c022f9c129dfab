/* Memory is counted before it is used, so that running out refuses a request and does not bring the
 * kernel's killer. */
#pragma once

#include "base/limits.h"

/* From any thread. Too much for any daemon of this size is ERROR_LIMIT; too much for now is
 * ERROR_BUSY. */
bool memory_take(int64_t bytes, struct error *error);
/* For memory that is in use already. */
void memory_note(int64_t bytes);
void memory_give(int64_t bytes);
int64_t memory_held(void);

/* What one client makes the daemon keep. It is for the event loop's thread alone. */
struct account {
    int64_t buffers, fds, bytes;
};

struct charge {
    struct account *account; /* NULL while nothing is charged */
    struct account amounts;
    int64_t memory; /* those of the bytes that are the daemon's own */
};

bool charge_take(struct charge *charge, struct account *account, struct account amounts,
                 int64_t memory, struct error *error);
/* Accepts a zeroed struct. */
void charge_release(struct charge *charge);

static inline long long whole_mib(int64_t bytes)
{
    return (bytes + (1 << 20) - 1) >> 20;
}
