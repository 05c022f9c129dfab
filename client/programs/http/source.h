/* Where a picture's bytes come from: a file below the root, or the origin. */
#pragma once

#include <curl/curl.h>

#include "http/caching.h"
#include "http/gateway.h"

/* Opens a regular file below the root. Returns its fd, or -1. A link is followed only to a file
 * that is below the root too. */
int source_open(const char *root, const char *path, struct blurd_error *error);

struct fetch {
    struct gateway *gateway;
    CURL *transfer; /* NULL unless the fetch is in flight */
    int file;       /* a memfd of the bytes received, or -1 */
    uint64_t size;  /* the file's size, which counts in gateway->held */
    /* A validator that is set at the start makes the fetch conditional. Afterwards this holds the
     * response's. */
    char validator[VALIDATOR_TOKEN_SIZE];
    struct curl_slist *condition;
    bool unchanged; /* the origin says that the validator still holds, and sent no file */
    struct cache_policy policy;
    int redirects;
    bool is_raw;     /* retried without decoding its Content-Encoding */
    int64_t give_up; /* the deadline, by now_ms */
    struct blurd_error error;
    void (*done)(struct fetch *fetch);
};

/* Starts fetching a path below the origin. Set `gateway` and `done` first; if this succeeds, `done`
 * is called once. A failure is in fetch->error. */
bool fetch_start(struct fetch *fetch, const char *path);
/* Whether the fetch is in flight, and nothing so far forbids another request to use its
 * response. */
bool fetch_can_be_shared(const struct fetch *fetch);
/* Cancels the fetch if it is in flight, and frees its file. */
void fetch_finish(struct fetch *fetch);
/* Advances every fetch, and calls `done` for those that have ended. */
void fetches_run(struct gateway *gateway);
