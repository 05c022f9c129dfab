/* What a request's query asks for. Its keys are taken in order: `output` begins one of several
 * results, and the effects and options after it are that result's own. */
#pragma once

#include "http/common.h"
#include "http/metrics.h"

struct query {
    enum route route;
    struct blurd_chain *shared;
    bool listed; /* the query lists its results with `output` */
    size_t count;
    /* On ROUTE_IMAGE, a format of 0 is still to be negotiated. */
    struct blurd_output outputs[BLURD_MAX_OUTPUTS];
    struct blurd_chain *chains[BLURD_MAX_OUTPUTS];
    char backgrounds[BLURD_MAX_OUTPUTS][12];
    char *formats[BLURD_MAX_OUTPUTS]; /* each holds a format's name, a NUL, and its options */
    unsigned given;                   /* a bit for each key that was given and may not repeat */
    bool animated;
    double clock;
    bool has_recipe; /* a recipe listed the outputs, so the order of keys is not ambiguous */
};

/* Makes a query with one output in the route's default format. Returns NULL on failure. */
struct query *query_create(enum route route, struct blurd_error *error);
/* Accepts NULL. */
void query_destroy(struct query *query);

/* Adds one key and its value, both already percent-decoded. Each has a NUL after its size. A key
 * with no value has NULL. */
bool query_add(struct query *query, const char *key, size_t key_size, const char *value,
               size_t value_size, struct blurd_error *error);

/* Call this after the last key. It refuses an ambiguous order of keys, as a URL library makes by
 * grouping equal keys. */
bool query_check(const struct query *query, struct blurd_error *error);

static inline bool format_is_placeholder(enum blurd_format format)
{
    return format == BLURD_FORMAT_BLURHASH || format == BLURD_FORMAT_THUMBHASH;
}
