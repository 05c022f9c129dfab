/* Makes jobs wait until there is room for all that they will hold: plans, decoded images, working
 * images and results. Everything here runs on the event loop's thread. */
#pragma once

#include "base/account.h"

#include <sys/queue.h>
#include <uv.h>

/* A connection's part, or a user's. It starts out zeroed, but for `user`. */
struct admission_share {
    struct admission_share *user; /* NULL for a user's own */
    int64_t reserved;
    int64_t passing; /* the part of that which went ahead of waiting jobs */
    int64_t
        results; /* those of admitted jobs, and those that were sent but may not have been read */
    int waiting;
    uint64_t held_up; /* the last round in which a ticket of this user had to go on waiting */
};

struct ticket {
    struct admission_share *owner;
    struct admission_share *reader; /* the connection that gets the results; often `owner` */
    struct charge charge;           /* with the user's account */
    struct amounts amounts;
    int64_t result_bytes; /* a part of its memory */
    /* Called once if the ticket has to wait. `error` is NULL if it was admitted. */
    void (*called)(struct ticket *ticket, const struct error *error);

    TAILQ_ENTRY(ticket) link;
    bool passed;
    enum {
        TICKET_UNUSED,
        TICKET_WAITING,
        TICKET_ADMITTED
    } state;
};

struct admission {
    uv_idle_t caller;
    TAILQ_HEAD(, ticket) waiting; /* oldest first */
    int64_t reserved;
    uint64_t round;
};

/* Close `caller` when done with it. */
void admission_init(struct admission *admission, uv_loop_t *loop);
/* Returns false if it is refused. Otherwise the ticket's state says whether it waits. */
bool admission_ask(struct admission *admission, struct ticket *ticket, struct error *error);
/* For a ticket in any state. */
void admission_release(struct admission *admission, struct ticket *ticket);
/* Results of this size have been sent to a connection, or if it is negative, read. */
void admission_note_unread(struct admission *admission, struct admission_share *owner,
                           int64_t bytes);
