/* Decides which waiting job gets memory next. */
#include "render/admission.h"

#include "base/util.h"

/* A job or a result is small, and may overtake others, up to its limit divided by this. */
#define SMALL_DIVISOR 16
/* The memory limit divided by this is kept spare, so that a small job finds room at once. */
#define SPARE_DIVISOR 8

void admission_init(struct admission *admission, uv_loop_t *loop)
{
    *admission = (struct admission){0};
    TAILQ_INIT(&admission->waiting);
    uv_idle_init(loop, &admission->caller);
}

static int64_t bytes_of(const struct ticket *ticket)
{
    return ticket->amounts.of[RESOURCE_MEMORY];
}

static void count(struct admission_share *owner, int64_t reserved, int64_t results, int waiting)
{
    for (; owner; owner = owner->user) {
        owner->reserved += reserved;
        owner->results += results;
        owner->waiting += waiting;
    }
}

/* Whether a job must wait for its client to read earlier results. A connection that has read all of
 * its own is not held up by the user's other connections. */
static bool is_behind_with_reading(const struct ticket *ticket)
{
    const struct admission_share *owner = ticket->reader;
    int64_t limit = limit_of(LIMIT_UNREAD);
    /* An independent job's small result does not wait for the large results of others. */
    bool is_slight =
        ticket->owner != ticket->reader && ticket->result_bytes <= limit / SMALL_DIVISOR;
    if (is_slight)
        limit += limit_of(LIMIT_MEMORY) / 2;
    return ticket->result_bytes && owner->results &&
           (owner->results >= limit || owner->user->results >= 2 * limit);
}

static bool fits(struct amounts amounts, struct amounts room)
{
    for (int i = 0; i < RESOURCE_COUNT; i++) {
        if (amounts.of[i] && amounts.of[i] > room.of[i])
            return false;
    }
    return true;
}

/* A job must leave as much memory free as its connection then holds, and some more, so that there
 * is always room for a smaller job. Only a user's sole job may take all there is. */
static bool must_wait(const struct admission *admission, const struct ticket *ticket)
{
    const struct admission_share *owner = ticket->owner;
    struct room room = account_room(ticket->charge.account);
    struct amounts needed = ticket->amounts;
    if (!owner->user->reserved)
        return admission->reserved && fits(needed, room.of_user) && !fits(needed, room.of_daemon);

    int64_t bytes = bytes_of(ticket), spare = limit_of(LIMIT_MEMORY) / SPARE_DIVISOR;
    /* A connection's only job need leave less: sixteen times its size, up to a quarter of that. */
    if (!owner->reserved)
        spare = 16 * bytes < spare / 4 ? 16 * bytes : spare / 4;
    needed.of[RESOURCE_MEMORY] += owner->reserved + bytes + spare;
    return !fits(needed, room.of_user) || !fits(needed, room.of_daemon);
}

/* A small job of a connection that has no other need not wait behind large ones, for as long as
 * those would be waiting anyway. */
static bool may_pass(const struct ticket *ticket)
{
    const struct admission_share *user = ticket->owner->user;
    return !ticket->owner->reserved && bytes_of(ticket) <= limit_of(LIMIT_MEMORY) / SMALL_DIVISOR &&
           user->reserved > user->passing;
}

static bool admit(struct admission *admission, struct ticket *ticket, struct error *error)
{
    ticket->state = TICKET_UNUSED;
    if (!charge_add(&ticket->charge, ticket->amounts, error))
        return false;
    ticket->state = TICKET_ADMITTED;
    ticket->passed = ticket->owner->user->waiting && may_pass(ticket);
    ticket->owner->user->passing += ticket->passed ? bytes_of(ticket) : 0;
    admission->reserved += bytes_of(ticket);
    count(ticket->owner, bytes_of(ticket), 0, 0);
    count(ticket->reader, 0, ticket->result_bytes, 0);
    charge_borrow(&ticket->charge);
    return true;
}

/* Of the tickets that may go, returns the oldest of the connection that holds the least memory. A
 * connection's first job that has to wait holds up its user's later ones, or it might never fit. */
static struct ticket *next_ticket(struct admission *admission)
{
    struct ticket *ticket, *best = NULL;
    admission->round++;
    TAILQ_FOREACH (ticket, &admission->waiting, link) {
        struct admission_share *owner = ticket->owner;
        if ((best && owner->reserved >= best->owner->reserved) || is_behind_with_reading(ticket) ||
            (owner->user->held_up == admission->round && !may_pass(ticket)))
            continue;
        if (!must_wait(admission, ticket))
            best = ticket;
        else if (!owner->reserved)
            owner->user->held_up = admission->round;
    }
    return best;
}

static void stop_waiting(struct admission *admission, struct ticket *ticket)
{
    TAILQ_REMOVE(&admission->waiting, ticket, link);
    count(ticket->owner, 0, 0, -1);
}

static void call_next(uv_idle_t *caller)
{
    struct admission *admission = container_of(caller, struct admission, caller);
    struct ticket *ticket = next_ticket(admission);
    if (!ticket) {
        uv_idle_stop(caller);
        return;
    }
    stop_waiting(admission, ticket);
    struct error error;
    ticket->called(ticket, admit(admission, ticket, &error) ? NULL : &error);
}

static void reconsider(struct admission *admission)
{
    if (!TAILQ_EMPTY(&admission->waiting))
        uv_idle_start(&admission->caller, call_next);
}

bool admission_ask(struct admission *admission, struct ticket *ticket, struct error *error)
{
    if (!amounts_are_possible(ticket->amounts, error))
        return false;
    if (!is_behind_with_reading(ticket) && (!ticket->owner->user->waiting || may_pass(ticket)) &&
        !must_wait(admission, ticket))
        return admit(admission, ticket, error);
    ticket->state = TICKET_WAITING;
    TAILQ_INSERT_TAIL(&admission->waiting, ticket, link);
    count(ticket->owner, 0, 0, 1);
    reconsider(admission);
    return true;
}

void admission_release(struct admission *admission, struct ticket *ticket)
{
    if (ticket->state == TICKET_WAITING)
        stop_waiting(admission, ticket);
    if (ticket->state == TICKET_ADMITTED) {
        charge_release(&ticket->charge);
        admission->reserved -= bytes_of(ticket);
        ticket->owner->user->passing -= ticket->passed ? bytes_of(ticket) : 0;
        count(ticket->owner, -bytes_of(ticket), 0, 0);
        count(ticket->reader, 0, -ticket->result_bytes, 0);
    }
    ticket->state = TICKET_UNUSED;
    reconsider(admission);
}

void admission_note_unread(struct admission *admission, struct admission_share *owner,
                           int64_t bytes)
{
    count(owner, 0, bytes, 0);
    if (bytes < 0)
        reconsider(admission);
}
