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
    char *presets_text; /* the presets as text, which is hashed so that ETags change with them */
    bool presets_only, has_page;
    const char *cors;  /* comma-separated origins, or "*" */
    const char *hosts; /* comma-separated host names, or "*" */
    bool is_loopback;  /* the gateway listens on a loopback address */
    FILE *access_log;
    uint64_t max_age, fetch_ms;
};
