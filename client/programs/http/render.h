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
    struct render *render;     /* what it waits for, or NULL */
    const char *if_none_match; /* the request's header, or empty */
    /* Called once, maybe before render_upload or render_path returns. `etag` is empty unless the
     * answer is a picture by URL or a 304. */
    void (*answered)(struct waiter *waiter, struct answer answer, const char *etag);
    struct cache_policy policy; /* from the origin's response, if there was a fetch */
    struct query *query; /* kept while it shares another's fetch, in case the origin forbids that */
};

/* A request for a picture by URL. */
struct wanted {
    const char *path;   /* decoded, below the root or the origin */
    const char *target; /* the request's path and query, as they were sent, less any signature */
    struct preferences preferences;
};

/* Renders an uploaded `file`, and takes over the query. `form` has the images that effects name.
 * `held` is the upload's part of gateway->held, which the render gives back. */
void render_upload(struct gateway *gateway, struct query *query, int file, const struct form *form,
                   uint64_t held, struct waiter *waiter);
/* Renders a picture by URL, and takes over the query. */
void render_path(struct gateway *gateway, struct query *query, struct wanted wanted,
                 struct waiter *waiter);

/* Takes a waiter whose client has gone off its render. The render is given up if no other waits for
 * it. */
void render_abandon(struct waiter *waiter);

/* Fails if there is no daemon, or --max-renders is reached. */
bool render_has_room(const struct gateway *gateway, struct blurd_error *error);
