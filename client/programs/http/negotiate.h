/* Content negotiation: choosing an output's format by the Accept header. */
#pragma once

#include "http/query.h"

/* How much an Accept header wants each format that can be chosen, in thousandths. */
struct preferences {
    int of[5];
    int any; /* the header has a wildcard */
};

struct preferences preferences_read(const char *accept);

/* If the query has no format, chooses the best for the client's preferences and the source `file`.
 * Gives any JPEG with no quality the web's default. Returns whether it dropped options that only
 * other formats have. */
bool negotiate(struct query *query, struct preferences preferences, int file,
               const struct blurd_effect *const *encoders);

/* Whether a comma-separated list has the word, in any case. */
bool list_has(const char *list, const char *word);
