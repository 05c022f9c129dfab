/* What a request's query asks for. Its keys are taken in order: `output` begins one of several
 * results, and the effects and options after it are that result's own. */
#pragma once

#include "http/common.h"
#include "http/metrics.h"

struct query {
    enum route route;
    struct blurd_chain *shared;
    bool listed; /* `output` was given */
    size_t count;
    struct blurd_output
        outputs[BLURD_MAX_OUTPUTS]; /* on ROUTE_IMAGE, format 0 is to be negotiated */
    struct blurd_chain *chains[BLURD_MAX_OUTPUTS];
    char backgrounds[BLURD_MAX_OUTPUTS][12];
    char *formats[BLURD_MAX_OUTPUTS]; /* each a name, and after its NUL the options */
    unsigned given;                   /* a bit for each key that may not come again */
    bool animated;
    double clock;
    bool has_recipe; /* which says what belongs to what, whatever the order */
};

/* Returns NULL on failure. */
struct query *query_create(enum route route, struct blurd_error *error);
/* Accepts NULL. */
void query_destroy(struct query *query);

/* Both texts are decoded, and end with a NUL past their size. A key alone has a NULL value. */
bool query_add(struct query *query, const char *key, size_t key_size, const char *value,
               size_t value_size, struct blurd_error *error);

/* After the last key. It refuses an order that a query encoder may have made. */
bool query_check(const struct query *query, struct blurd_error *error);

static inline bool format_is_placeholder(enum blurd_format format)
{
    return format == BLURD_FORMAT_BLURHASH || format == BLURD_FORMAT_THUMBHASH;
}
