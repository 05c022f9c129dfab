/* What the operator has chosen to serve, and to whom. */
#pragma once

#include <jansson.h>

#include "http/common.h"

/* A pointer is NULL where its option was not given. */
struct site {
    char *root;   /* a folder's real path */
    char *origin; /* a URL that ends with a slash */
    char *key;
    json_t *presets;
    char *presets_text; /* the same, so that ETags change with them */
    bool presets_only, has_page;
    const char *cors;  /* origins with commas between, or * */
    const char *hosts; /* names with commas between, or * */
    bool is_loopback;  /* the address that it listens on */
    FILE *access_log;
    uint64_t max_age, fetch_ms;
};
