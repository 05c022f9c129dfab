#include "cpu/shares.h"

#include "base/util.h"

#define ONE_AT_END ((uint64_t)1 << 32)

static int first_of(uint64_t left)
{
    return (int)(left % ONE_AT_END);
}

static int size_of(uint64_t left)
{
    return (int)(left / ONE_AT_END) - first_of(left);
}

void shares_deal(struct shares *shares, int tiles, int threads)
{
    uint64_t all = (uint64_t)tiles,
             count = (uint64_t)(shares->count = min_int(threads, MAX_SHARES));
    for (uint64_t i = 0; i < count; i++)
        shares->each[i].left = all * i / count + all * (i + 1) / count * ONE_AT_END;
}

int shares_take(struct shares *shares, int thread)
{
    _Atomic uint64_t *own = &shares->each[thread % shares->count].left;
    for (uint64_t left = *own; size_of(left) > 0;) {
        if (atomic_compare_exchange_weak(own, &left, left + 1))
            return first_of(left);
    }
    for (;;) {
        _Atomic uint64_t *largest = own;
        for (int i = 0; i < shares->count; i++) {
            if (size_of(shares->each[i].left) > size_of(*largest))
                largest = &shares->each[i].left;
        }
        uint64_t left = *largest;
        if (size_of(left) > 0 && atomic_compare_exchange_weak(largest, &left, left - ONE_AT_END))
            return first_of(left) + size_of(left) - 1;
    }
}
