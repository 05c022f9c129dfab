/* Books charges against the limits of connections, users and the daemon. */
#include "base/account.h"

#include <pthread.h>
#include <stdio.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct amounts total;
static int64_t max_fds = INT32_MAX;

/* Each resource's unit and limits. LIMIT_COUNT means no limit, or none that can be set. */
static const struct {
    const char *unit;
    int64_t scale;
    enum limit of_connection, of_daemon;
} resources[RESOURCE_COUNT] = {
    [RESOURCE_CLIENTS] = {"clients", 1, LIMIT_COUNT, LIMIT_CLIENTS},
    [RESOURCE_BUFFERS] = {"buffers", 1, LIMIT_BUFFERS, LIMIT_COUNT},
    [RESOURCE_FDS] = {"file descriptors", 1, LIMIT_FDS, LIMIT_COUNT},
    [RESOURCE_KEPT] = {"MiB", 1 << 20, LIMIT_CLIENT_MEMORY, LIMIT_COUNT},
    [RESOURCE_MEMORY] = {"MiB", 1 << 20, LIMIT_COUNT, LIMIT_MEMORY},
};

void accounts_set_fds(int64_t count)
{
    max_fds = count;
}

static int64_t capacity(enum resource resource)
{
    enum limit limit = resources[resource].of_daemon;
    return limit != LIMIT_COUNT           ? limit_of(limit)
           : resource == RESOURCE_BUFFERS ? MAX_MAPPINGS
           : resource == RESOURCE_FDS     ? max_fds
                                          : INT64_MAX / 200;
}

static int64_t user_share(enum resource resource)
{
    return (capacity(resource) * limit_of(LIMIT_USER_SHARE) + 99) / 100;
}

static int64_t share_now(const struct account *user, enum resource resource)
{
    int64_t share = user_share(resource);
    return user->borrower && resource == RESOURCE_MEMORY ? (share + capacity(resource)) / 2 : share;
}

static bool refuse(enum resource resource, int64_t amount, bool by_share, struct error *error)
{
    const char *unit = resources[resource].unit;
    int64_t scale = resources[resource].scale;
    enum limit limit = resources[resource].of_daemon;
    char share[64] = "", name[40] = "";
    if (by_share)
        snprintf(share, sizeof share, "one user's %d%% (--limit user-share) of ",
                 (int)limit_of(LIMIT_USER_SHARE));
    if (limit != LIMIT_COUNT)
        snprintf(name, sizeof name, " (--limit %s)", limits[limit].name);
    bool ever = amount <= user_share(resource);
    const char *more = ever ? " more" : "";
    return fail(error, ever ? ERROR_BUSY : ERROR_LIMIT,
                "this needs %lld%s %s, past %sthe daemon's limit of %lld %s%s",
                (long long)((amount + scale - 1) / scale), more, unit, share,
                (long long)(capacity(resource) / scale), unit, name);
}

static bool fits(const struct amounts *daemon, const struct account *user, struct amounts amounts,
                 struct error *error)
{
    for (enum resource i = 0; i < RESOURCE_COUNT; i++) {
        int64_t amount = amounts.of[i];
        if (amount && daemon->of[i] + amount > capacity(i))
            return refuse(i, amount, false, error);
        if (amount && user->held.of[i] + amount > share_now(user, i))
            return refuse(i, amount, true, error);
    }
    return true;
}

bool amounts_are_possible(struct amounts amounts, struct error *error)
{
    static const struct account empty;
    return fits(&empty.held, &empty, amounts, error);
}

static bool fits_connection(const struct account *account, struct amounts amounts,
                            struct error *error)
{
    for (enum resource i = 0; i < RESOURCE_COUNT; i++) {
        enum limit limit = resources[i].of_connection;
        if (limit != LIMIT_COUNT && account->held.of[i] + amounts.of[i] > limit_of(limit))
            return fail_limit(error, ERROR_LIMIT, limit, "this would take the connection");
    }
    return true;
}

/* Adds or subtracts amounts in a charge, its accounts and the total. Needs the lock. */
static void book(struct charge *charge, struct amounts amounts, int sign)
{
    for (enum resource i = 0; i < RESOURCE_COUNT; i++) {
        int64_t change = sign * amounts.of[i];
        charge->amounts.of[i] += change;
        total.of[i] += change;
        for (struct account *account = charge->account; account; account = account->user)
            account->held.of[i] += change;
    }
}

bool charge_add(struct charge *charge, struct amounts amounts, struct error *error)
{
    const struct account *account = charge->account, *user = account->user;
    pthread_mutex_lock(&lock);
    bool done = (!user || fits_connection(account, amounts, error)) &&
                fits(&total, user ? user : account, amounts, error);
    if (done)
        book(charge, amounts, 1);
    pthread_mutex_unlock(&lock);
    return done;
}

void charge_force(struct charge *charge, struct amounts amounts)
{
    pthread_mutex_lock(&lock);
    book(charge, amounts, 1);
    pthread_mutex_unlock(&lock);
}

void charge_borrow(struct charge *charge)
{
    pthread_mutex_lock(&lock);
    if (charge->amounts.of[RESOURCE_MEMORY] > user_share(RESOURCE_MEMORY) / 4)
        charge->account->borrower = charge;
    pthread_mutex_unlock(&lock);
}

void charge_release(struct charge *charge)
{
    pthread_mutex_lock(&lock);
    if (charge->account && charge->account->borrower == charge)
        charge->account->borrower = NULL;
    book(charge, charge->amounts, -1);
    pthread_mutex_unlock(&lock);
}

struct room account_room(const struct account *user)
{
    struct room room;
    pthread_mutex_lock(&lock);
    for (enum resource i = 0; i < RESOURCE_COUNT; i++) {
        room.of_user.of[i] = share_now(user, i) - user->held.of[i];
        room.of_daemon.of[i] = capacity(i) - total.of[i];
    }
    pthread_mutex_unlock(&lock);
    return room;
}

int64_t memory_held(void)
{
    pthread_mutex_lock(&lock);
    int64_t held = total.of[RESOURCE_MEMORY];
    pthread_mutex_unlock(&lock);
    return held;
}
