/* One render, and the requests that wait for it. Requests for a picture by URL share a render where
 * they would get the same result, and a fetch where the origin allows it. */
#pragma once

#include "http/answers.h"
#include "http/etag.h"
#include "http/form.h"
#include "http/negotiate.h"
#include "http/source.h"

struct waiter {
    LIST_ENTRY(waiter) link;
    struct render *render;     /* or NULL */
    const char *if_none_match; /* may be empty */
    /* Called once, maybe from within the call that joins it. `etag` is empty unless the answer is a
     * picture by URL or a 304. */
    void (*answered)(struct waiter *waiter, struct answer answer, const char *etag);
    struct cache_policy policy; /* of the origin's response to it, if there was one */
    struct query *query;        /* while it waits for another's fetch, in case it cannot use that */
};

/* A picture by URL. */
struct wanted {
    const char *path;   /* decoded, below the root or the origin */
    const char *target; /* the request's path and query, as they were sent, less any signature */
    struct wishes wishes;
};

/* Both take over the query, which is from malloc. */

/* `form` has the images that effects name. It takes over `held` of the bytes that the gateway
 * holds, which are the upload's. */
void render_upload(struct gateway *gateway, struct query *query, int file, const struct form *form,
                   uint64_t held, struct waiter *waiter);
void render_path(struct gateway *gateway, struct query *query, struct wanted wanted,
                 struct waiter *waiter);

/* For one whose client has gone. The render is given up if no other waits for it. */
void render_abandon(struct waiter *waiter);

bool render_has_room(const struct gateway *gateway, struct blurd_error *error);
