/* What an origin allows caches to do with a picture, and how to ask it whether that has changed.
 * The rules are those of RFC 9111. */
#pragma once

#include <curl/curl.h>

#include "http/common.h"

/* A zeroed policy restricts nothing. */
struct cache_policy {
    bool is_given; /* the origin sent some rule about caching */
    bool no_store, no_cache, is_private, must_revalidate, proxy_revalidate;
    /* The seconds of freshness that are left: for every cache (max-age), and for shared ones
     * (s-maxage). */
    bool has_lifetime, has_shared_lifetime;
    int64_t lifetime, shared_lifetime;
};

/* Adds the restrictions of the transfer's latest response. Call it for each response, so that a
 * redirect's count too. */
void cache_policy_add(struct cache_policy *policy, CURL *transfer);
/* Whether the response may also answer a request other than the one that it was fetched for. */
bool cache_policy_allows_sharing(const struct cache_policy *policy);

#define CACHE_CONTROL_SIZE 128
/* Writes the Cache-Control of a picture made from that response, with no lifetime past
 * `max_seconds`. */
void cache_policy_print(const struct cache_policy *policy, uint64_t max_seconds,
                        char text[CACHE_CONTROL_SIZE]);

/* The gateway keeps no state, so its ETag for a fetched picture ends with the origin's own
 * validator, as a token: a letter for its kind, and then its value with percent escapes. */
#define VALIDATOR_TOKEN_SIZE 200

/* Encodes the response's ETag or Last-Modified. The token is empty if there is none that can be
 * relied on. */
void validator_to_token(CURL *transfer, const struct cache_policy *policy,
                        char token[VALIDATOR_TOKEN_SIZE]);
/* Turns a token into the header of a conditional request, for the caller to free. The token has
 * come from a client, so a malformed one gives NULL. */
struct curl_slist *validator_to_header(const char *token);
/* Whether the response that the token was made from had a policy. */
bool validator_had_policy(const char *token);
