/* Makes jobs wait until there is memory for the images that they will create. Everything here runs
 * on the event loop's thread. */
#pragma once

#include "base/memory.h"

#include <sys/queue.h>
#include <uv.h>

/* One client's part. It starts out zeroed. */
struct admission_share {
    int64_t reserved;
    int64_t promised; /* results of its admitted jobs */
    int64_t
        unread; /* results that were sent, and may not have been read; its connection counts them */
};

struct ticket {
    struct admission_share *owner;
    int64_t bytes, result_bytes; /* the second is part of the first */
    /* Called once if the ticket has to wait. `error` is NULL if it was admitted. */
    void (*called)(struct ticket *ticket, const struct error *error);

    TAILQ_ENTRY(ticket) link;
    enum {
        TICKET_UNUSED,
        TICKET_WAITING,
        TICKET_ADMITTED
    } state;
};

struct admission {
    uv_idle_t caller;
    TAILQ_HEAD(, ticket) waiting;
    int64_t reserved;
};

/* Close `caller` when done with it. */
void admission_init(struct admission *admission, uv_loop_t *loop);
/* Returns false if it is refused. Otherwise the ticket's state says whether it waits. */
bool admission_ask(struct admission *admission, struct ticket *ticket, struct error *error);
/* For a ticket in any state. */
void admission_release(struct admission *admission, struct ticket *ticket);
/* After a client's `unread` has fallen. */
void admission_reconsider(struct admission *admission);
