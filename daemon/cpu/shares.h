/* Deals a stage's tiles to threads. Each works through a part of the picture of its own, because
 * the processor prefetches past a tile's rows, and would keep taking a neighbour's lines away. */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

#define MAX_SHARES 16

struct shares {
    int count;
    struct {
        _Atomic uint64_t left; /* the first tile, and in the high half, the end */
        char rest_of_line[56];
    } each[MAX_SHARES];
};

void shares_deal(struct shares *shares, int tiles, int threads);

/* The thread's next tile, or else the last one of the largest share. One must be left. */
int shares_take(struct shares *shares, int thread);
