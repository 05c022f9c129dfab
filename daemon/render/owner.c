/* Creates and frees the records of connections and their users. */
#include "render/owner.h"

#include <stdlib.h>

void shares_init(struct shares *shares, struct user *user)
{
    *shares = (struct shares){.admission.user = &user->admission, .codec.user = user->id};
    runner_share_init(&shares->runner, &user->time);
}

bool owner_init(struct owner *owner, struct renderer *renderer, uid_t id)
{
    struct user *user = LIST_FIRST(&renderer->users);
    while (user && user->id != id)
        user = LIST_NEXT(user, link);
    if (!user) {
        user = calloc(1, sizeof *user);
        if (!user)
            return false;
        user->id = id;
        user->time.parent = runner_time(renderer->runner);
        LIST_INSERT_HEAD(&renderer->users, user, link);
    }
    user->connections++;
    *owner = (struct owner){.user = user, .account.user = &user->account};
    shares_init(&owner->shares, user);
    return true;
}

void owner_finish(struct owner *owner, struct renderer *renderer)
{
    runner_forget(renderer->runner, &owner->shares.runner);
    if (--owner->user->connections > 0)
        return;
    LIST_REMOVE(owner->user, link);
    free(owner->user);
}
