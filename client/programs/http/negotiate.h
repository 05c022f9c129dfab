/* The choices that follow from a request's headers. */
#pragma once

#include "http/query.h"

/* How much an Accept header wants each format that can be chosen, in thousandths. */
struct wishes {
    int of[5];
    int any; /* it has a wildcard */
};

struct wishes wishes_read(const char *accept);

/* Gives a query with no format the best for those wishes and that file, and any JPEG the web's
 * quality. Returns whether it dropped options that only other formats have. */
bool negotiate(struct query *query, struct wishes wishes, int file,
               const struct blurd_effect *const *encoders);

/* Whether a list with commas between has the word. */
bool list_has(const char *list, const char *word);
