/* What an origin allows caches to do with a picture, and how to ask it whether that has changed.
 * The rules are those of RFC 9111. */
#pragma once

#include <curl/curl.h>

#include "http/common.h"

/* Zeroed, it restricts nothing. */
struct cache_policy {
    bool is_given; /* the origin said anything at all */
    bool no_store, no_cache, is_private, must_revalidate, proxy_revalidate;
    /* Seconds that are left, for every cache and for shared ones. */
    bool has_lifetime, has_shared_lifetime;
    int64_t lifetime, shared_lifetime;
};

/* Adds the restrictions of the response that the transfer has got, so a redirect's count too. */
void cache_policy_add(struct cache_policy *policy, CURL *transfer);
/* Whether the response may also answer a request other than the one that it was fetched for. */
bool cache_policy_allows_sharing(const struct cache_policy *policy);

#define CACHE_CONTROL_SIZE 128
/* The Cache-Control of a picture made from that response, with no lifetime past `most_seconds`. */
void cache_policy_print(const struct cache_policy *policy, uint64_t most_seconds,
                        char text[CACHE_CONTROL_SIZE]);

/* The gateway keeps no state, so its ETag for a fetched picture ends with the origin's own
 * validator, as a token: a letter for its kind, and then its value with percent escapes. */
#define VALIDATOR_TOKEN_SIZE 200

/* The token is empty if the response has no validator that can be relied on. */
void validator_to_token(CURL *transfer, const struct cache_policy *policy,
                        char token[VALIDATOR_TOKEN_SIZE]);
/* The header of a conditional request, for the caller to free. The token has come from a client, so
 * this is NULL unless it is a sound one. */
struct curl_slist *validator_to_header(const char *token);
/* Whether the response that the token was made from had a policy. */
bool validator_had_policy(const char *token);
