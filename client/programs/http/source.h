/* Where a picture's bytes come from: a file below the root, or the origin. */
#pragma once

#include <curl/curl.h>

#include "http/caching.h"
#include "http/gateway.h"

/* Refuses a decoded path with an empty or hidden part, which covers the dots. */
bool source_check_path(const char *path, struct blurd_error *error);

/* Returns an fd, or -1. A link is followed only to a file that is below the root too. */
int source_open(const char *root, const char *path, struct blurd_error *error);

struct fetch {
    struct gateway *gateway;
    CURL *transfer; /* NULL unless it is under way */
    int file;       /* a memfd, or -1 */
    uint64_t size;  /* of that, which counts as held */
    /* If it is not empty at the start, the fetch is conditional on it. Afterwards it is the file's.
     */
    char validator[VALIDATOR_TOKEN_SIZE];
    struct curl_slist *condition;
    bool unchanged; /* the origin says that the validator still holds, and sent no file */
    struct cache_policy policy;
    int redirects;
    bool is_raw; /* its Content-Encoding is left as it is */
    int64_t give_up;
    struct blurd_error error;
    void (*done)(struct fetch *fetch);
};

/* The caller has set `gateway` and `done`, which is called once if this succeeds. */
bool fetch_start(struct fetch *fetch, const char *path);
/* Whether it is under way, and nothing so far forbids another request to use its response. */
bool fetch_can_be_shared(const struct fetch *fetch);
/* Cancels it if it is under way, and frees its file. */
void fetch_finish(struct fetch *fetch);
void fetches_run(struct gateway *gateway);
