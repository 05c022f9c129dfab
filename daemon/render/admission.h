/* Makes jobs wait until there is room for all that they will hold: plans, decoded images, working
 * images and results. Everything here runs on the event loop's thread. */
#pragma once

#include "base/account.h"

#include <sys/queue.h>
#include <uv.h>

/* What one connection, or one user, holds. Initialise it to zero, except for `user`. */
struct admission_share {
    struct admission_share *user; /* NULL in a user's own share */
    int64_t reserved;             /* bytes of memory, for admitted jobs */
    int64_t passing;              /* the part of `reserved` whose jobs overtook waiting ones */
    int64_t results; /* bytes of results: of admitted jobs, or sent but perhaps not yet read */
    int waiting;
    uint64_t held_up; /* the last round in which a ticket of this user had to go on waiting */
};

/* One job's request for resources. */
struct ticket {
    struct admission_share *owner;
    struct admission_share *reader; /* the connection that gets the results; often `owner` */
    struct charge charge;           /* charged to the user's account */
    struct amounts amounts;
    int64_t result_bytes; /* the part of the memory in `amounts` that is results */
    /* Called once if the ticket has to wait. `error` is NULL if it was admitted. */
    void (*called)(struct ticket *ticket, const struct error *error);

    TAILQ_ENTRY(ticket) link;
    bool passed; /* it overtook waiting tickets */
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

/* The caller closes admission->caller, a libuv handle, when it is done. */
void admission_init(struct admission *admission, uv_loop_t *loop);
/* Returns false if the ticket is refused. Otherwise its state says whether it has to wait. */
bool admission_ask(struct admission *admission, struct ticket *ticket, struct error *error);
/* Gives back what a ticket holds, or takes it out of the queue. Accepts a ticket in any state. */
void admission_release(struct admission *admission, struct ticket *ticket);
/* Records that this many bytes of results were sent to a connection, or if negative, read by it. */
void admission_note_unread(struct admission *admission, struct admission_share *owner,
                           int64_t bytes);
