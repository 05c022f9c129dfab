/* Reads an origin's caching headers, and writes the gateway's. */
#include "http/caching.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "http/negotiate.h"

static const char *header_at(CURL *transfer, const char *name, size_t index)
{
    struct curl_header *header;
    return curl_easy_header(transfer, name, index, CURLH_HEADER, -1, &header) ? NULL
                                                                              : header->value;
}

/* Returns whether the list has the directive, and sets `seconds` to its value, or 0 if that cannot
 * be read. */
static bool find_directive(const char *list, const char *name, int64_t *seconds)
{
    size_t length = strlen(name);
    for (const char *at = list; *(at += strspn(at, ", \t")); at += strcspn(at, ",")) {
        if (strncasecmp(at, name, length) == 0 && strchr("=, \t", at[length])) {
            long long number = strtoll(at + length + strspn(at + length, "=\" "), NULL, 10);
            *seconds = number < 0 ? 0 : number > INT32_MAX ? INT32_MAX : number;
            return true;
        }
    }
    return false;
}

static void shorten(bool *has, int64_t *lifetime, int64_t seconds)
{
    seconds = seconds > 0 ? seconds : 0;
    *lifetime = *has && *lifetime < seconds ? *lifetime : seconds;
    *has = true;
}

static time_t date_of(CURL *transfer)
{
    const char *text = header_at(transfer, "Date", 0);
    time_t date = text ? curl_getdate(text, NULL) : -1;
    return date < 0 ? time(NULL) : date;
}

void cache_policy_add(struct cache_policy *policy, CURL *transfer)
{
    const char *text = header_at(transfer, "Age", 0);
    int64_t seconds, age = text ? strtoll(text, NULL, 10) : 0;
    /* Allow a second, since a Date is rounded down. */
    int64_t apparent_age = (int64_t)(time(NULL) - date_of(transfer)) - 1;
    age = age > apparent_age ? age : apparent_age;
    age = age > 0 ? age : 0;
    bool has_max_age = false;
    for (size_t i = 0; (text = header_at(transfer, "Cache-Control", i)); i++) {
        policy->is_given = true;
        policy->no_store |= find_directive(text, "no-store", &seconds);
        policy->no_cache |= find_directive(text, "no-cache", &seconds);
        policy->is_private |= find_directive(text, "private", &seconds);
        policy->must_revalidate |= find_directive(text, "must-revalidate", &seconds);
        policy->proxy_revalidate |= find_directive(text, "proxy-revalidate", &seconds);
        if (find_directive(text, "s-maxage", &seconds))
            shorten(&policy->has_shared_lifetime, &policy->shared_lifetime, seconds - age);
        if (find_directive(text, "max-age", &seconds)) {
            shorten(&policy->has_lifetime, &policy->lifetime, seconds - age);
            has_max_age = true;
        }
    }
    /* A date that cannot be read, such as 0, is in the past. */
    if (!has_max_age && (text = header_at(transfer, "Expires", 0))) {
        policy->is_given = true;
        shorten(&policy->has_lifetime, &policy->lifetime,
                (int64_t)(curl_getdate(text, NULL) - date_of(transfer)) - age);
    }
    for (size_t i = 0; (text = header_at(transfer, "Vary", i)); i++) {
        policy->no_cache |= list_has(text, "*");
        policy->is_given |= policy->no_cache;
    }
}

bool cache_policy_allows_sharing(const struct cache_policy *policy)
{
    return !policy->no_store && !policy->no_cache && !policy->is_private &&
           !(policy->has_shared_lifetime ? policy->shared_lifetime == 0
                                         : policy->has_lifetime && policy->lifetime == 0);
}

static uint64_t capped(bool has, int64_t seconds, uint64_t max)
{
    return has && (uint64_t)seconds < max ? (uint64_t)seconds : max;
}

void cache_policy_print(const struct cache_policy *policy, uint64_t max_seconds,
                        char text[CACHE_CONTROL_SIZE])
{
    if (policy->no_store || policy->no_cache) {
        snprintf(text, CACHE_CONTROL_SIZE, "%s%s", policy->is_private ? "private, " : "",
                 policy->no_store ? "no-store" : "no-cache");
        return;
    }
    char shared[40] = "";
    if (policy->has_shared_lifetime && !policy->is_private)
        snprintf(shared, sizeof shared, ", s-maxage=%" PRIu64,
                 capped(true, policy->shared_lifetime, max_seconds));
    snprintf(text, CACHE_CONTROL_SIZE, "%s, max-age=%" PRIu64 "%s%s%s",
             policy->is_private ? "private" : "public",
             capped(policy->has_lifetime, policy->lifetime, max_seconds), shared,
             policy->must_revalidate ? ", must-revalidate" : "",
             policy->proxy_revalidate ? ", proxy-revalidate" : "");
}

/* A token's letter is e for an ETag or m for a Last-Modified, in upper case if there was a policy.
 */

void validator_to_token(CURL *transfer, const struct cache_policy *policy,
                        char token[VALIDATOR_TOKEN_SIZE])
{
    const char *etag = header_at(transfer, "ETag", 0),
               *modified = header_at(transfer, "Last-Modified", 0);
    /* A Last-Modified in the response's own second is unreliable: the file may change again and
     * keep that date. */
    if (modified && curl_getdate(modified, NULL) >= date_of(transfer))
        modified = NULL;
    char *escaped = etag || modified ? curl_easy_escape(NULL, etag ? etag : modified, 0) : NULL;
    *token = '\0';
    if (escaped && strlen(escaped) + 2 <= VALIDATOR_TOKEN_SIZE)
        snprintf(token, VALIDATOR_TOKEN_SIZE, "%c%s", (policy->is_given ? "EM" : "em")[!etag],
                 escaped);
    curl_free(escaped);
}

struct curl_slist *validator_to_header(const char *token)
{
    int length = 0, kind = tolower((unsigned char)*token);
    char *value =
        kind == 'e' || kind == 'm' ? curl_easy_unescape(NULL, token + 1, 0, &length) : NULL;
    bool sound = value && length > 0;
    for (int i = 0; sound && i < length; i++)
        sound = value[i] >= ' ' && value[i] <= '~';
    char line[VALIDATOR_TOKEN_SIZE + 32];
    snprintf(line, sizeof line, "%s: %s", kind == 'e' ? "If-None-Match" : "If-Modified-Since",
             sound ? value : "");
    curl_free(value);
    return sound ? curl_slist_append(NULL, line) : NULL;
}

bool validator_had_policy(const char *token)
{
    return isupper((unsigned char)*token);
}
