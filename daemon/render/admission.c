#include "render/admission.h"

#include "base/util.h"

void admission_init(struct admission *admission, uv_loop_t *loop)
{
    *admission = (struct admission){0};
    TAILQ_INIT(&admission->waiting);
    uv_idle_init(loop, &admission->caller);
}

static bool is_behind_with_reading(const struct ticket *ticket)
{
    return ticket->owner->promised + ticket->owner->unread >= limit_of(LIMIT_UNREAD);
}

/* The other half is for working images, and for what clients keep. */
static bool has_room(const struct admission *admission, const struct ticket *ticket)
{
    int64_t most = limit_of(LIMIT_MEMORY);
    return !admission->reserved || (admission->reserved + ticket->bytes <= most / 2 &&
                                    memory_held() + ticket->bytes <= most);
}

static bool admit(struct admission *admission, struct ticket *ticket, struct error *error)
{
    ticket->state = TICKET_UNUSED;
    if (!memory_take(ticket->bytes, error))
        return false;
    ticket->state = TICKET_ADMITTED;
    admission->reserved += ticket->bytes;
    ticket->owner->reserved += ticket->bytes;
    ticket->owner->promised += ticket->result_bytes;
    return true;
}

/* The oldest of the client that holds least. */
static struct ticket *next_ticket(const struct admission *admission)
{
    struct ticket *ticket, *best = NULL;
    TAILQ_FOREACH (ticket, &admission->waiting, link) {
        if (!is_behind_with_reading(ticket) &&
            (!best || ticket->owner->reserved < best->owner->reserved))
            best = ticket;
    }
    return best;
}

static void call_next(uv_idle_t *caller)
{
    struct admission *admission = container_of(caller, struct admission, caller);
    struct ticket *ticket = next_ticket(admission);
    if (!ticket || !has_room(admission, ticket)) {
        uv_idle_stop(caller);
        return;
    }
    TAILQ_REMOVE(&admission->waiting, ticket, link);
    struct error error;
    ticket->called(ticket, admit(admission, ticket, &error) ? NULL : &error);
}

void admission_reconsider(struct admission *admission)
{
    if (!TAILQ_EMPTY(&admission->waiting))
        uv_idle_start(&admission->caller, call_next);
}

/* A small job of a client that has no other need not wait for large ones. */
static bool may_pass(const struct ticket *ticket)
{
    int64_t most = limit_of(LIMIT_MEMORY);
    return !ticket->owner->reserved && ticket->bytes <= most / 64 &&
           memory_held() + ticket->bytes <= most;
}

bool admission_ask(struct admission *admission, struct ticket *ticket, struct error *error)
{
    if (!ticket->bytes || ticket->bytes > limit_of(LIMIT_MEMORY) ||
        (!is_behind_with_reading(ticket) &&
         (may_pass(ticket) || (TAILQ_EMPTY(&admission->waiting) && has_room(admission, ticket)))))
        return admit(admission, ticket, error);
    ticket->state = TICKET_WAITING;
    TAILQ_INSERT_TAIL(&admission->waiting, ticket, link);
    admission_reconsider(admission);
    return true;
}

void admission_release(struct admission *admission, struct ticket *ticket)
{
    if (ticket->state == TICKET_WAITING)
        TAILQ_REMOVE(&admission->waiting, ticket, link);
    if (ticket->state == TICKET_ADMITTED) {
        memory_give(ticket->bytes);
        admission->reserved -= ticket->bytes;
        ticket->owner->reserved -= ticket->bytes;
        ticket->owner->promised -= ticket->result_bytes;
    }
    ticket->state = TICKET_UNUSED;
    admission_reconsider(admission);
}
