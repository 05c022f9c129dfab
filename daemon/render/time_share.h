/* Decides whose turn it is: first the user that has had the least time, and then that user's
 * connection that has had the least. Shares form a tree, whose leaves have the tasks. */
#pragma once

#include <stdint.h>
#include <sys/queue.h>

/* Initialise it to zero, except for `parent`. Times are in nanoseconds. */
struct time_share {
    struct time_share *parent; /* NULL for the root */
    LIST_ENTRY(time_share) link;
    LIST_HEAD(, time_share) active; /* the children that have tasks */
    int tasks;
    int64_t used;      /* the time that this share has had, on the parent's clock */
    int64_t clock;     /* the virtual time: `used` of the child whose turn came last */
    int64_t last_took; /* the duration of this share's last task */
    int64_t expected;  /* the estimate for a leaf's next task, which its owner keeps up to date */
};

void time_share_add_task(struct time_share *leaf);
void time_share_remove_task(struct time_share *leaf, int64_t took);
void time_share_spend(struct time_share *leaf, int64_t took);
/* Returns the leaf whose turn it is, or NULL if there is no task. */
struct time_share *time_share_next(struct time_share *root);
