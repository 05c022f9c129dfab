/* Enforces the time and memory limits of planning. */
#include "plan/allowance.h"

#include "base/clock.h"

/* Only the thread's CPU time counts, since it may be kept waiting. Reading that clock takes a
 * system call, so it is read only this many times per allowance, and not before one such interval
 * has passed. */
#define READINGS 4

void allowance_start(struct allowance *allowance, uint64_t nanoseconds)
{
    allowance->timed_out = false;
    allowance->nanoseconds = nanoseconds;
    allowance->thread_start = 0;
    allowance->next_check = now_nanoseconds() + allowance->nanoseconds / READINGS;
}

bool allowance_check(struct allowance *allowance, struct error *error)
{
    if (allowance->cancelled)
        return fail(error, ERROR_CANCELLED, "the request was cancelled");
    if (!allowance->nanoseconds || now_nanoseconds() < allowance->next_check)
        return true;
    uint64_t now = clock_nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    if (!allowance->thread_start)
        allowance->thread_start = now;
    allowance->next_check = now_nanoseconds() + allowance->nanoseconds / READINGS;
    allowance->timed_out = now - allowance->thread_start > allowance->nanoseconds;
    return !allowance->timed_out || fail(error, ERROR_INTERNAL, "planning ran out of time");
}

bool allowance_take(struct allowance *allowance, int64_t bytes, struct error *error)
{
    if (allowance->bytes + bytes > limit_of(LIMIT_PLAN))
        return fail_limit(error, ERROR_LIMIT, LIMIT_PLAN,
                          "the passes for these effects and regions are");
    if (allowance->charge.account && !charge_add(&allowance->charge, memory_amount(bytes), error))
        return false;
    allowance->bytes += bytes;
    return true;
}

void allowance_release(struct allowance *allowance)
{
    charge_release(&allowance->charge);
    allowance->bytes = 0;
}
