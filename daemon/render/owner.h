/* Each connection's and each user's accounts, and their shares of the queues that jobs wait in.
 * Everything here runs on the event loop's thread. */
#pragma once

#include "codec/pool.h"
#include "render/admission.h"
#include "render/planner.h"
#include "render/runner.h"

struct user {
    LIST_ENTRY(user) link;
    uid_t id;
    int connections;
    int64_t queued; /* bytes in unanswered requests */
    struct account account;
    struct admission_share admission;
    struct time_share time;
};

/* The services that jobs run on. */
struct renderer {
    uv_loop_t *loop;
    struct runner *runner;
    struct codec_pool *codecs;
    struct admission admission;
    struct planner planner;
    LIST_HEAD(, user) users;
};

/* A connection's or an independent job's place in each queue. It must not move in memory. */
struct shares {
    struct admission_share admission;
    struct planner_share planner;
    struct codec_share codec;
    struct runner_share runner;
};

void shares_init(struct shares *shares, struct user *user);

/* A connection, as its jobs see it. It must not move in memory, and outlives its jobs and
 * charges. */
struct owner {
    struct user *user;
    struct account account;
    struct shares shares;
};

/* Fails only for lack of memory. */
bool owner_init(struct owner *owner, struct renderer *renderer, uid_t user);
void owner_finish(struct owner *owner, struct renderer *renderer);
