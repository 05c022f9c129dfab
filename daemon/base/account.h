/* Counts what clients make the daemon hold before it is used, so that running out refuses a request
 * instead of bringing the OOM killer. A connection's account is part of its user's, and a user's is
 * part of the daemon's. Any thread may call these functions. */
#pragma once

#include "base/limits.h"

/* Buffers that the daemon can have mapped at once. */
#define MAX_MAPPINGS 32768

enum resource {
    RESOURCE_CLIENTS,
    RESOURCE_BUFFERS,
    RESOURCE_FDS,
    RESOURCE_KEPT, /* bytes in buffers and streams, dma-bufs included */
    RESOURCE_MEMORY,
    RESOURCE_COUNT
};

struct amounts {
    int64_t of[RESOURCE_COUNT];
};

static inline struct amounts memory_amount(int64_t bytes)
{
    return (struct amounts){{[RESOURCE_MEMORY] = bytes}};
}

/* Initialise it to zero, except for `user`. It must outlive its charges. */
struct account {
    struct account *user; /* NULL in a user's own account */
    struct amounts held;
    const struct charge *borrower; /* only in a user's account: see charge_borrow */
};

/* What one object holds of an account. Initialise it to zero, except for `account`. */
struct charge {
    struct account *account;
    struct amounts amounts;
};

/* Sets how many fds the daemon can spare for its clients. Call it before any thread starts. */
void accounts_set_fds(int64_t count);

/* Adds to a charge. It fails with ERROR_BUSY if waiting can help, and else with ERROR_LIMIT. A
 * failure charges nothing. */
bool charge_add(struct charge *charge, struct amounts amounts, struct error *error);
/* Adds to a charge with no check of the limits, for what is in use already. */
void charge_force(struct charge *charge, struct amounts amounts);
/* If this charge on a user's account holds over a quarter of the user's share of memory, then until
 * it is released the share grows by half of the memory outside the share. So one large job does not
 * keep out the same user's small ones. */
void charge_borrow(struct charge *charge);
/* Gives back all that a charge holds. The charge can be used again. Accepts a zeroed struct. */
void charge_release(struct charge *charge);

/* How much more fits in a user's share, and in the daemon. A charge has to fit in both. */
struct room {
    struct amounts of_user, of_daemon;
};

struct room account_room(const struct account *user);
/* Whether these amounts could be charged to a user in an otherwise empty daemon. */
bool amounts_are_possible(struct amounts amounts, struct error *error);

/* The bytes charged to all users together. */
int64_t memory_held(void);

static inline long long ceil_mib(int64_t bytes)
{
    return (bytes + (1 << 20) - 1) >> 20;
}
