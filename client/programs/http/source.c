/* Opens files below --root, and fetches them from below --origin. */
#include "http/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_REDIRECTS 3

static bool fail_missing(const char *path, struct blurd_error *error)
{
    return fail(error, ERROR_NOT_FOUND, "there is no picture \"%.200s\"", path);
}

/* Refuses a decoded path with a backslash, or with a part that is empty or starts with a dot, such
 * as "..". */
static bool check_path(const char *path, struct blurd_error *error)
{
    for (const char *part = path; part; part = strchr(part, '/') ? strchr(part, '/') + 1 : NULL) {
        if (strchr("./", *part))
            return fail_missing(path, error);
    }
    return (!strchr(path, '\\') && strlen(path) < PATH_MAX / 2) || fail_missing(path, error);
}

/* The file is pinned with O_PATH before it is checked, so that it cannot be swapped in between. */
int source_open(const char *root, const char *path, struct blurd_error *error)
{
    char name[PATH_MAX], link[32], found[PATH_MAX] = "";
    if (!check_path(path, error))
        return -1;
    snprintf(name, sizeof name, "%s/%s", root, path);
    int held = open(name, O_PATH | O_CLOEXEC);
    bool exhausted = held < 0 && (errno == EMFILE || errno == ENFILE || errno == ENOMEM);
    snprintf(link, sizeof link, "/proc/self/fd/%d", held);
    size_t length = root[1] ? strlen(root) : 0;
    struct stat status;
    bool inside = held >= 0 && readlink(link, found, sizeof found - 1) > 0 &&
                  strncmp(found, root, length) == 0 && found[length] == '/' &&
                  fstat(held, &status) == 0 && S_ISREG(status.st_mode);
    int fd = inside ? open(link, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0 && (inside || exhausted))
        set_error(error, errno == EACCES ? ERROR_FORBIDDEN : BLURD_ERROR_RESOURCES,
                  "cannot read \"%.200s\": %s", path, strerror(errno));
    else if (fd < 0)
        fail_missing(path, error);
    if (held >= 0)
        close(held);
    return fd;
}

static void drop_bytes(struct fetch *fetch)
{
    fetch->gateway->held -= fetch->size;
    fetch->size = 0;
}

static size_t on_bytes(char *bytes, size_t one, size_t size, void *user)
{
    (void)one;
    struct fetch *fetch = user;
    if (!gateway_has_room(fetch->gateway, "origin's file", fetch->size, fetch->size + size,
                          &fetch->error))
        return 0;
    if (pwrite(fetch->file, bytes, size, (off_t)fetch->size) != (ssize_t)size)
        return fail(&fetch->error, BLURD_ERROR_RESOURCES,
                    "there is no memory for the origin's file");
    fetch->size += size;
    fetch->gateway->held += size;
    return size;
}

static bool request(struct fetch *fetch, const char *url, long timeout_ms)
{
    CURL *transfer = fetch->transfer;
    drop_bytes(fetch);
    return (ftruncate(fetch->file, 0) == 0 && !curl_easy_setopt(transfer, CURLOPT_URL, url) &&
            !curl_easy_setopt(transfer, CURLOPT_TIMEOUT_MS, timeout_ms > 0 ? timeout_ms : 1) &&
            !curl_multi_add_handle(fetch->gateway->fetches, transfer)) ||
           fail(&fetch->error, BLURD_ERROR_RESOURCES, "cannot start a fetch");
}

bool fetch_start(struct fetch *fetch, const char *path)
{
    const struct site *site = &fetch->gateway->site;
    if (!check_path(path, &fetch->error))
        return false;
    char url[4 * PATH_MAX];
    size_t used = (size_t)snprintf(url, PATH_MAX, "%.*s", PATH_MAX - 1, site->origin);
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        bool plain = (*at >= '-' && *at <= '9') || ((*at | 32) >= 'a' && (*at | 32) <= 'z') ||
                     strchr("_~", *at);
        used += (size_t)sprintf(url + used, plain ? "%c" : "%%%02X", *at);
    }
    fetch->file = memfd_create("fetch", MFD_CLOEXEC);
    CURL *transfer = fetch->transfer = curl_easy_init();
    fetch->give_up = now_ms() + (int64_t)site->fetch_ms;
    curl_easy_setopt(transfer, CURLOPT_PROTOCOLS_STR, "http,https");
    curl_easy_setopt(transfer, CURLOPT_USERAGENT, "blurd-http/" BLURD_VERSION);
    curl_easy_setopt(transfer, CURLOPT_FAILONERROR, 1L);
    curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, on_bytes);
    curl_easy_setopt(transfer, CURLOPT_WRITEDATA, fetch);
    curl_easy_setopt(transfer, CURLOPT_PRIVATE, fetch);
    /* The empty string has libcurl undo any Content-Encoding, which some origins send whatever is
     * asked for. */
    curl_easy_setopt(transfer, CURLOPT_ACCEPT_ENCODING, "");
    fetch->condition = validator_to_header(fetch->validator);
    curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, fetch->condition);
    return request(fetch, url, (long)site->fetch_ms);
}

bool fetch_can_be_shared(const struct fetch *fetch)
{
    if (!fetch->transfer)
        return false;
    struct cache_policy policy = fetch->policy;
    cache_policy_add(&policy, fetch->transfer);
    return cache_policy_allows_sharing(&policy);
}

static void end_transfer(struct fetch *fetch)
{
    if (!fetch->transfer)
        return;
    curl_multi_remove_handle(fetch->gateway->fetches, fetch->transfer);
    curl_easy_cleanup(fetch->transfer);
    fetch->transfer = NULL;
    curl_slist_free_all(fetch->condition);
}

void fetch_finish(struct fetch *fetch)
{
    end_transfer(fetch);
    drop_bytes(fetch);
    if (fetch->file >= 0)
        close(fetch->file);
    fetch->file = -1;
}

/* Whether a URL lies below the origin. The path is checked decoded, since the origin may decode it
 * before it resolves dots. */
static bool is_below_origin(const char *origin, const char *url)
{
    size_t length = strlen(origin);
    if (strncmp(url, origin, length) != 0)
        return false;
    char *path = curl_easy_unescape(NULL, url + length, (int)strcspn(url + length, "?#"), NULL);
    bool is_below = path && check_path(path, &(struct blurd_error){0});
    curl_free(path);
    return is_below;
}

/* Fetches again without decoding. Object stores send whatever Content-Encoding a file was stored
 * with, such as aws-chunked or UTF-8. */
static bool request_raw(struct fetch *fetch)
{
    fetch->is_raw = true;
    curl_multi_remove_handle(fetch->gateway->fetches, fetch->transfer);
    curl_easy_setopt(fetch->transfer, CURLOPT_ACCEPT_ENCODING, NULL);
    const char *url = "";
    curl_easy_getinfo(fetch->transfer, CURLINFO_EFFECTIVE_URL, &url);
    char *copy = strdup(url);
    bool done = request(fetch, copy ? copy : "", (long)(fetch->give_up - now_ms()));
    free(copy);
    return done;
}

/* Handles a finished transfer. Returns true if it started another, for a redirect or a retry;
 * otherwise fetch->error has the outcome. */
static bool follow(struct fetch *fetch, CURLcode result)
{
    const struct site *site = &fetch->gateway->site;
    struct blurd_error *error = &fetch->error;
    long status = 0;
    const char *next = NULL;
    curl_easy_getinfo(fetch->transfer, CURLINFO_RESPONSE_CODE, &status);
    curl_easy_getinfo(fetch->transfer, CURLINFO_REDIRECT_URL, &next);
    if (status == 404 || status == 410)
        return fail(error, ERROR_NOT_FOUND, "the origin has no such picture");
    if (result == CURLE_OPERATION_TIMEDOUT)
        return fail(error, BLURD_ERROR_DEADLINE,
                    "the origin took more than %" PRIu64 " seconds (--fetch-timeout)",
                    site->fetch_ms / 1000);
    if (result == CURLE_BAD_CONTENT_ENCODING && !fetch->is_raw)
        return request_raw(fetch);
    if (result && status < 400)
        return !error->code &&
               fail(error, ERROR_ORIGIN, "the fetch failed: %s", curl_easy_strerror(result));
    cache_policy_add(&fetch->policy, fetch->transfer);
    fetch->unchanged = status == 304 && fetch->condition;
    /* A 304 has to repeat the policy. If it does not, assume the strictest one that allows an
     * ETag. */
    if (fetch->unchanged && !fetch->policy.is_given && validator_had_policy(fetch->validator))
        fetch->policy = (struct cache_policy){true, .no_cache = true, .is_private = true};
    /* Keep no validator after a redirect: its target can change, and two files can have the same
     * one. */
    *fetch->validator = '\0';
    if (status == 200 && !fetch->redirects)
        validator_to_token(fetch->transfer, &fetch->policy, fetch->validator);
    if (!next)
        return status != 200 && !fetch->unchanged &&
               fail(error, ERROR_ORIGIN, "the origin answered with status %ld", status);
    if (!is_below_origin(site->origin, next))
        return fail(error, ERROR_ORIGIN, "the origin redirects to a place outside --origin");
    if (++fetch->redirects > MAX_REDIRECTS)
        return fail(error, ERROR_ORIGIN, "the origin redirects more than %d times", MAX_REDIRECTS);
    curl_multi_remove_handle(fetch->gateway->fetches, fetch->transfer);
    curl_easy_setopt(fetch->transfer, CURLOPT_HTTPHEADER, NULL);
    return request(fetch, next, (long)(fetch->give_up - now_ms()));
}

void fetches_run(struct gateway *gateway)
{
    int count;
    curl_multi_perform(gateway->fetches, &count);
    for (const CURLMsg *message; (message = curl_multi_info_read(gateway->fetches, &count));) {
        struct fetch *fetch;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &fetch);
        if (follow(fetch, message->data.result))
            continue;
        end_transfer(fetch);
        fetch->done(fetch);
    }
}
