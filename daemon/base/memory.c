#include "base/memory.h"

#include <stdatomic.h>

static _Atomic int64_t held;

bool memory_take(int64_t bytes, struct error *error)
{
    int64_t most = limit_of(LIMIT_MEMORY);
    if (bytes > most)
        return fail_limit(error, ERROR_LIMIT, LIMIT_MEMORY, "this needs %lld MiB,",
                          whole_mib(bytes));
    if (atomic_fetch_add(&held, bytes) + bytes <= most || !bytes)
        return true;
    held -= bytes;
    return fail_limit(error, ERROR_BUSY, LIMIT_MEMORY, "%lld MiB more would take the daemon",
                      whole_mib(bytes));
}

void memory_note(int64_t bytes)
{
    held += bytes;
}

void memory_give(int64_t bytes)
{
    held -= bytes;
}

int64_t memory_held(void)
{
    return held;
}

bool charge_take(struct charge *charge, struct account *account, struct account amounts,
                 int64_t memory, struct error *error)
{
    struct account after = {account->buffers + amounts.buffers, account->fds + amounts.fds,
                            account->bytes + amounts.bytes};
    enum limit passed = after.buffers > limit_of(LIMIT_BUFFERS)       ? LIMIT_BUFFERS
                        : after.fds > limit_of(LIMIT_FDS)             ? LIMIT_FDS
                        : after.bytes > limit_of(LIMIT_CLIENT_MEMORY) ? LIMIT_CLIENT_MEMORY
                                                                      : LIMIT_COUNT;
    if (passed != LIMIT_COUNT)
        return fail_limit(error, ERROR_LIMIT, passed, "this would take the connection");
    if (!memory_take(memory, error))
        return false;
    *account = after;
    *charge = (struct charge){account, amounts, memory};
    return true;
}

void charge_release(struct charge *charge)
{
    if (!charge->account)
        return;
    charge->account->buffers -= charge->amounts.buffers;
    charge->account->fds -= charge->amounts.fds;
    charge->account->bytes -= charge->amounts.bytes;
    memory_give(charge->memory);
    *charge = (struct charge){0};
}
